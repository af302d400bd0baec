package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"bayesmilter/internal/plain"
	"bayesmilter/internal/quarantine"
	"bayesmilter/internal/site"
)

type fullStatus struct {
	site.Status
	Quarantine *quarantine.Summary `json:"quarantine,omitempty"`
}

func newStatusCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show the mode, the lessons and whether the model is ready",
		Example: "  bayesmilter status\n  bayesmilter status --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := ask(a, cmd, site.Read, (*site.Site).Status, site.None{})
			if err != nil {
				return err
			}
			full := fullStatus{status, a.heldMail(cmd)}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), full)
			}
			printStatus(cmd.OutOrStdout(), full)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printStatus(w io.Writer, s fullStatus) {
	row := func(name, value string) { fmt.Fprintf(w, "%-11s %s\n", name, value) }
	switch {
	case s.Running && s.Listen == "":
		row("daemon", "running, for users' reports only")
	case s.Running:
		row("daemon", "running on "+s.Listen)
	case s.CutOff:
		row("daemon", "a milter answers on "+s.Listen+", but commands cannot reach it")
	default:
		row("daemon", "not running")
	}
	if s.Listen != "" {
		row("mode", s.Mode)
		row("actions", s.Thresholds.Summary())
	}
	row("model", s.Model+", "+s.Readiness())
	lessons := fmt.Sprintf("%d spam, %d ham", s.Lessons.Spam, s.Lessons.Ham)
	if n := s.Reports.Spam + s.Reports.Ham; n > 0 {
		lessons += fmt.Sprintf("; %d of them reported by users", n)
	}
	if s.Suspended > 0 {
		lessons += fmt.Sprintf("; %d suspended", s.Suspended)
	}
	row("lessons", lessons)
	if s.Candidate {
		row("candidate", "scoring beside the live model; see `model list`")
	}
	if s.Quarantine != nil {
		row("quarantine", s.Quarantine.String())
	}
	if c := s.Cluster; c != nil {
		row("cluster", plain.Line(c.Server+": "+cmp.Or(c.Problem, "connected")))
		for _, node := range c.Nodes {
			row("node", plain.Line(fmt.Sprintf("%s: %s, %s", node.Name, counted(node.Lessons, "lesson"), node.Condition())))
		}
	}
	row("config", cmp.Or(s.Config, "none: the defaults apply"))
	row("state", s.StateDir)
	if trouble := s.History.String(); trouble != "" {
		row("history", trouble)
	}
	for _, problem := range []string{s.Problem(), s.DiskFull, s.LostLessons, s.OverCap} {
		if problem != "" {
			row("problem", problem)
		}
	}
}
