package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bayesmilter/internal/control"
	"bayesmilter/internal/history"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
	"bayesmilter/internal/training"
)

// verdictJSON is the model's explanation of today, and the verdict of then.
type verdictJSON struct {
	explanationJSON
	Verdict history.Record `json:"verdict"`
}

func explainVerdict(cmd *cobra.Command, client *control.Client, name string, recipients []string, asJSON bool, top int) error {
	r, err := training.LookUp(cmd.Context(), client, name)
	if err != nil {
		return err
	}
	w := cmd.OutOrStdout()
	if !asJSON {
		printVerdict(w, &r.Record)
	}
	if r.Document == nil {
		return fmt.Errorf("%s: there is no evidence to show, because %w", name, history.ErrNoText)
	}
	if len(recipients) == 0 {
		recipients = r.Recipients
	}
	now, err := control.Call(cmd.Context(), client, (*site.Site).Explain, site.Explaining{Document: r.Document, Recipients: recipients})
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(w, verdictJSON{explanationOf(r.Document, now), r.Record})
	}
	if policy.Round(now.Score) != r.Score {
		fmt.Fprintf(w, "\nThe model has changed since. It now scores this mail %s, on this evidence:\n", policy.FormatScore(now.Score))
	}
	printEvidence(w, now, top)
	return nil
}

func printVerdict(w io.Writer, e *history.Record) {
	row := func(name, value string) {
		if value != "" {
			fmt.Fprintf(w, "%-11s %s\n", name, plain.Line(value))
		}
	}
	row("id", e.ID.String())
	row("time", e.Time.Format(time.DateTime))
	row("queue ID", e.QueueID)
	row("client", e.Client)
	row("sender", e.Sender)
	row("recipients", strings.Join(e.Recipients, ", "))
	row("from", e.From)
	row("subject", e.Subject)
	row("score", describeScore(e.Verdict))
	for _, s := range e.Signals {
		row("signal", fmt.Sprintf("%+.1f  %s", s.Weight, s))
	}
	if e.Candidate.Key != 0 {
		row("candidate", policy.FormatScore(e.Candidate.Score))
	}
	row("thresholds", e.Thresholds.Summary())
	row("action", fmt.Sprintf("%s (%s): %s", e.Action, e.Mode, e.Why()))
	row("limits", strings.Join(e.Limits, ", "))
	if e.Mark.Known() {
		row("lesson", fmt.Sprintf("%s (%s, %s)", e.Mark.Label, strings.TrimSpace(e.Mark.Source.String()+" "+e.Mark.User), e.Mark.Time.Format(time.DateTime)))
	}
}
