// Package seeded makes a package's property tests the same in every run.
package seeded

import (
	"flag"
	"testing"
)

// Main runs the tests with a fixed seed. -rapid.seed gives another.
func Main(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
