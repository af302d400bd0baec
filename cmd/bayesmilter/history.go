package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"bayesmilter/internal/control"
	"bayesmilter/internal/history"
	"bayesmilter/internal/moment"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
	"bayesmilter/model"
)

func newHistoryCommand(a *app) *cobra.Command {
	var q history.Query
	var asJSON bool
	var limit uint
	cmd := &cobra.Command{
		Use:   "history",
		Short: "Search the verdicts",
		Long: `List the verdicts that meet all the given conditions, newest first. Text is
matched anywhere in its field, in any letter case. An action in brackets was
not carried out, because the mail came in shadow.`,
		Example: `  bayesmilter history --since 2d --action quarantine,reject
  bayesmilter history --recipient user@example.org --subject 发票
  bayesmilter history --label ham --min-score 5`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withSite(cmd, site.Read, func(client *control.Client) error {
				return listHistory(cmd, client, q, int(cmp.Or(min(limit, math.MaxInt), math.MaxInt)), asJSON)
			})
		},
	}
	f := cmd.Flags()
	addPeriodFlags(cmd, &q.Since, &q.Until, "")
	f.StringVar(&q.Sender, "sender", "", "`TEXT` in the envelope's sender or the From address or name")
	f.StringVar(&q.Client, "client", "", "the client's `ADDRESS`, or its start, such as 192.0.2.")
	f.StringVar(&q.Recipient, "recipient", "", "`TEXT` in a recipient")
	f.StringVar(&q.Subject, "subject", "", "`TEXT` in the subject")
	f.StringVar(&q.QueueID, "queue-id", "", "Postfix's queue `ID`")
	f.Func("action", "any of the `ACTIONS` none, tag, quarantine and reject, with commas between", appendEach(&q.Actions, policy.ParseAction))
	f.Func("label", "taught by a person as `spam|ham`", appendEach(&q.Labels, model.ParseLabel))
	f.Func("min-score", "the lowest `SCORE`", setScore(&q.MinScore))
	f.Func("max-score", "the highest `SCORE`", setScore(&q.MaxScore))
	f.Func("before", "go on from the verdict with this `ID`", func(s string) error { return q.Before.UnmarshalText([]byte(s)) })
	f.UintVar(&limit, "limit", 50, "show at most `N`; 0 for all")
	f.BoolVar(&asJSON, "json", false, "print JSON, a line a verdict")
	return cmd
}

func addPeriodFlags(cmd *cobra.Command, since, until *time.Time, sinceNote string) {
	setter := func(t *time.Time, end bool) func(string) error {
		return func(s string) (err error) {
			*t, err = moment.Parse(s, time.Now(), end)
			return err
		}
	}
	cmd.Flags().Func("since", "from this `TIME`: 12h, 7d, 2027-01-31 or \"2027-01-31 09:00\""+sinceNote, setter(since, false))
	cmd.Flags().Func("until", "up to this `TIME`; a date includes its day", setter(until, true))
}

func appendEach[T any](list *[]T, parse func(string) (T, error)) func(string) error {
	return func(s string) error {
		for word := range strings.SplitSeq(strings.ToLower(s), ",") {
			value, err := parse(strings.TrimSpace(word))
			if err != nil {
				return err
			}
			*list = append(*list, value)
		}
		return nil
	}
}

func setScore(t *policy.Threshold) func(string) error {
	return func(s string) (err error) {
		*t, err = history.ParseScore(s)
		return err
	}
}

func listHistory(cmd *cobra.Command, client *control.Client, q history.Query, limit int, asJSON bool) error {
	show := printVerdicts
	if asJSON {
		show = printJSONLines
	}
	for shown := 0; shown < limit; {
		q.Limit = min(limit-shown, history.MaxPage)
		page, err := control.Call(cmd.Context(), client, (*history.History).Search, q)
		if err != nil {
			return err
		}
		if len(page.Records) == 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "No verdict matches.")
			return nil
		}
		if err := show(cmd.OutOrStdout(), page.Records); err != nil || page.Next.IsZero() {
			return err
		}
		shown, q.Before = shown+len(page.Records), page.Next
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "There are more: add --before %s, or raise --limit.\n", q.Before)
	return nil
}

func printVerdicts(out io.Writer, entries []history.Record) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "TIME\tID\tSCORE\tACTION\tLABEL\tFROM\tTO\tSUBJECT")
	for _, e := range entries {
		label, to := "-", "-"
		if e.Mark.Known() {
			label = e.Mark.Label.String()
		}
		if len(e.Recipients) > 0 {
			if to = shorten(e.Recipients[0], 28); len(e.Recipients) > 1 {
				to += fmt.Sprintf(" +%d", len(e.Recipients)-1)
			}
		}
		fmt.Fprintf(w, "%s\t%s\t%5s\t%s\t%s\t%s\t%s\t%s\n", e.Time.Format("01-02 15:04"), e.ID, policy.FormatScore(e.Score),
			actionCell(e.Verdict), label, shorten(cmp.Or(e.From, e.Sender, "-"), 28), to, shorten(e.Subject, 60))
	}
	return w.Flush()
}

func actionCell(v policy.Verdict) string {
	switch {
	case v.VIP:
		return "vip"
	case v.Applied() != v.Action:
		return "(" + v.Action.String() + ")"
	}
	return v.Action.String()
}

// shorten makes text from mail one safe line of at most n characters.
func shorten(s string, n int) string {
	if runes := []rune(s); len(runes) > n {
		s = string(runes[:n-1]) + "…"
	}
	return plain.Line(s)
}
