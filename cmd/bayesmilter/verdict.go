package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/history"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
	"bayesmilter/mime"
)

// namesVerdict reports whether an argument is no file, and could be a verdict's
// ID or a queue ID as copied from a header, a log or mailq.
func namesVerdict(arg string) bool {
	_, err := os.Lstat(arg)
	return errors.Is(err, fs.ErrNotExist) && regexp.MustCompile(`^(id=)?[0-9A-Za-z]{5,20}[;:*!]?$`).MatchString(arg)
}

func lookUp(cmd *cobra.Command, client *control.Client, name string) (site.Recorded, error) {
	r, err := control.Call(cmd.Context(), client, (*site.Site).Verdict, name)
	if err != nil {
		err = fmt.Errorf("%s: no such file; %w", name, err)
	}
	return r, err
}

// readNamed is readMessages for arguments that may also name verdicts. Those
// are all looked up first, so that a wrong one changes nothing.
func readNamed(cmd *cobra.Command, client *control.Client, args []string, attached, needText bool) items {
	return func(yield func(corpus.Item, error) bool) {
		var paths []string
		var recorded []corpus.Item
		for _, arg := range args {
			if attached || !namesVerdict(arg) {
				paths = append(paths, arg)
				continue
			}
			r, err := lookUp(cmd, client, arg)
			if err == nil && r.Document == nil {
				if needText {
					err = fmt.Errorf("%s: %w", arg, history.ErrNoText)
				}
				// The text only keeps it from being taken for no mail at all.
				r.Document = &mime.Document{Identity: r.Record.Identity, Text: arg}
			}
			if err != nil {
				yield(corpus.Item{}, err)
				return
			}
			recorded = append(recorded, corpus.Item{Name: arg, Document: r.Document})
		}
		for _, item := range recorded {
			if !yield(item, nil) {
				return
			}
		}
		if len(paths) > 0 || len(recorded) == 0 {
			readMessages(cmd, client, paths, attached)(yield)
		}
	}
}

// verdictJSON is the model's explanation of today, and the verdict of then.
type verdictJSON struct {
	explanationJSON
	Verdict history.Record `json:"verdict"`
}

func explainVerdict(cmd *cobra.Command, client *control.Client, name string, recipients []string, asJSON bool, top int) error {
	r, err := lookUp(cmd, client, name)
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
	now, err := control.Call(cmd.Context(), client, (*site.Site).ExplainFor, site.Explaining{Document: r.Document, Recipients: recipients})
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(w, verdictJSON{explanationOf(r.Document, now), r.Record})
	}
	if policy.Round(now.Score) != r.Record.Score {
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
