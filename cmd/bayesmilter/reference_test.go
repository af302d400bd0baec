package main

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestTheCommandReferenceIsUpToDate(t *testing.T) {
	var want strings.Builder
	writeSummary(&want, newRootCommand())
	got, err := os.ReadFile("../../docs/commands.md")
	if err != nil || string(got) != want.String() {
		t.Errorf("docs/commands.md differs from the commands' help: run `make docs` (%v)", err)
	}
}

func TestWhatTheHelpHidesIsInTheManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/evaluating.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## For research")
	for _, cmd := range researchCommands() {
		if !cmd.Hidden || !strings.Contains(section, "`bayesmilter "+cmd.Name()+"`") {
			t.Errorf("%s is in the help, or not in the manual", cmd.Name())
		}
	}
	newEvalCommand(new(app)).Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden && !strings.Contains(section, "`--"+flag.Name) {
			t.Errorf("eval --%s is neither in the help nor in the manual", flag.Name)
		}
	})
}
