package eval

import (
	"testing"

	"bayesmilter/internal/testenv/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }
