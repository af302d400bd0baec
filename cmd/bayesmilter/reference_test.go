package main

import (
	"os"
	"strings"
	"testing"
)

func TestTheCommandReferenceIsUpToDate(t *testing.T) {
	var want strings.Builder
	writeSummary(&want, newRootCommand())
	got, err := os.ReadFile("../../docs/commands.md")
	if err != nil || string(got) != want.String() {
		t.Errorf("docs/commands.md differs from the commands' help: run `make docs` (%v)", err)
	}
}
