package main

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"bayesmilter/internal/control"
	"bayesmilter/internal/history"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/quarantine"
	"bayesmilter/internal/report"
	"bayesmilter/internal/site"
)

type fullReport struct {
	report.Report
	Mode       string              `json:"mode"`
	Alarms     []string            `json:"alarms"`
	History    history.Health      `json:"history"`
	Quarantine *quarantine.Summary `json:"quarantine,omitempty"`
}

func newReportCommand(a *app) *cobra.Command {
	var scope report.Scope
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Show what the thresholds did, whether to leave shadow, and drift",
		Long: `Show what each threshold did or would have done in a period, the ham known to be
lost, and whether the evidence is enough to leave shadow; how a candidate model
differs; and whether the period's last day has drifted from the weeks before.
The exit status is 1 if there is an alarm.`,
		Example: "  bayesmilter report\n  bayesmilter report --since 30d --json\n  bayesmilter report --recipient example.org",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			scope.Until = cmp.Or(scope.Until, time.Now())
			scope.Since = cmp.Or(scope.Since, report.LastDays(report.DefaultDays, scope.Until).Since)
			if cfg, err := a.config(); err == nil && cfg.ReportsOnly() && !asJSON {
				fmt.Fprintln(cmd.OutOrStdout(), "This node filters no mail, since listen is empty. Run this on an MX.")
				return nil
			}
			var r fullReport
			err := a.withSite(cmd, site.Read, func(client *control.Client) error {
				status, err := control.Call(cmd.Context(), client, (*site.Site).Status, site.None{})
				if err == nil {
					r.Mode, r.History = status.Mode, status.History
					r.Report, err = control.Call(cmd.Context(), client, (*site.Site).Assess, scope)
				}
				return err
			})
			if err != nil {
				return err
			}
			r.Quarantine, r.Alarms = a.heldMail(cmd), append([]string{}, r.Drift.Alarms()...)
			if r.History.Problem != "" {
				r.Alarms = append(r.Alarms, "history")
			}
			if asJSON {
				err = printJSON(cmd.OutOrStdout(), r)
			} else {
				err = printReport(cmd.OutOrStdout(), &r)
			}
			if err == nil && len(r.Alarms) > 0 {
				err = fmt.Errorf("alarm: %s", strings.Join(r.Alarms, ", "))
			}
			return err
		},
	}
	addPeriodFlags(cmd, &scope.Since, &scope.Until, " (default a week before the end)")
	cmd.Flags().StringVar(&scope.Recipient, "recipient", "", "count only the mail to this `ADDRESS` or domain, at its own thresholds")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printReport(out io.Writer, r *fullReport) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	const minute = "2006-01-02 15:04"
	fmt.Fprintf(w, "period\t%s to %s\n", r.Since.Local().Format(minute), r.Until.Local().Format(minute))
	if r.Recipient != "" {
		fmt.Fprintf(w, "recipient\t%s; the quarantine and drift are those of all mail\n", plain.Line(r.Recipient))
	}
	fmt.Fprintf(w, "mode\t%s\n", r.Mode)
	fmt.Fprintf(w, "mail\t%s; people labelled %d as ham and %d as spam\n", counted(r.Messages, "message"), r.KnownHam, r.KnownSpam)
	fmt.Fprintf(w, "actions\t%s\n", doneOrNot(r.Done, r.InShadow))
	fmt.Fprintf(w, "ham lost\t%s\n", doneOrNot(r.HamLost, r.HamLostInShadow))
	if r.Quarantine != nil {
		fmt.Fprintf(w, "quarantine\t%s\n", r.Quarantine)
	}
	if trouble := r.History.String(); trouble != "" {
		fmt.Fprintf(w, "history\t%s\n", trouble)
	}
	printThresholds(w, r)
	if r.Candidate != nil {
		printComparison(w, r.Candidate)
	}
	printDrift(w, &r.Drift)
	return w.Flush()
}

func doneOrNot(done, inShadow report.Actions) string {
	list := func(a report.Actions) string {
		return fmt.Sprintf("%d tagged, %d held, %d refused", a.Tag, a.Quarantine, a.Reject)
	}
	var parts []string
	if done != (report.Actions{}) {
		parts = append(parts, list(done))
	}
	if inShadow != (report.Actions{}) {
		parts = append(parts, "would have been, but for shadow: "+list(inShadow))
	}
	return cmp.Or(strings.Join(parts, "; "), "none on record")
}

func printThresholds(w io.Writer, r *fullReport) {
	if r.Judged > 0 {
		fmt.Fprintln(w, "\nTHRESHOLD\tREACHED BY\tKNOWN HAM\tSPAM MISSED\tHAM LOSS\tALLOWED")
		for _, t := range r.Thresholds {
			name := t.Name()
			if !t.On {
				name += " (off)"
			}
			loss := "≤ " + report.Percent(t.HamLossAtMost)
			if t.Unsafe {
				loss = "≥ " + report.Percent(t.HamLossAtLeast) + ", unsafe"
			}
			fmt.Fprintf(w, "%s\t%d (%s)\t%d\t%d\t%s\t%s\n", name, t.Reached, report.Percent(float64(t.Reached)/float64(r.Judged)),
				t.HamReached, t.SpamMissed, loss, report.Percent(t.HamLossAllowed))
		}
	}
	answer := "NO"
	if r.Evidence.Enough {
		answer = "YES"
	}
	fmt.Fprintf(w, "\nEnough evidence to leave shadow: %s\n%s", answer, paragraph(r.Evidence.Why+" "+r.Evidence.Next))
}

// unbreakable matches a word, or a command in backquotes, which must stay fit to copy.
var unbreakable = regexp.MustCompile("(`[^`]*`|\\S)+")

// paragraph indents text and breaks it to fit a terminal or a mail from cron.
func paragraph(text string) string {
	var b strings.Builder
	line := " "
	for _, word := range unbreakable.FindAllString(text, -1) {
		if len(line)+len(word) >= 78 {
			b.WriteString(line + "\n")
			line = " "
		}
		line += " " + word
	}
	return b.String() + line + "\n"
}

func printComparison(w io.Writer, c *report.Comparison) {
	if c.Messages == 0 {
		fmt.Fprintln(w, "\nThe candidate has scored no mail in this period.")
		return
	}
	fmt.Fprintf(w, "\nThe candidate differs on %d of %s.\n", c.Differ, counted(c.Messages, "message"))
	fmt.Fprintf(w, "  Of %d known ham it loses %d, and the live model %d.\n", c.KnownHam, c.HamLost.Candidate, c.HamLost.Live)
	fmt.Fprintf(w, "  Of %d known spam it misses %d, and the live model %d.\n", c.KnownSpam, c.SpamMissed.Candidate, c.SpamMissed.Live)
	if c.Differ == 0 {
		return
	}
	fmt.Fprintln(w, "\nLIVE\tCANDIDATE\tMESSAGES\tKNOWN HAM\tKNOWN SPAM")
	for _, n := range c.Changes {
		fmt.Fprintf(w, "%s\t%s\t%d\t%d\t%d\n", n.Live, n.Candidate, n.Messages, n.KnownHam, n.KnownSpam)
	}
	fmt.Fprintln(w, "\nLIVE\tCANDIDATE\tID\tSUBJECT")
	for _, e := range c.Examples {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", policy.FormatScore(e.Score), policy.FormatScore(e.Candidate.Score), e.ID, shorten(e.Subject, 40))
	}
}

func printDrift(w io.Writer, d *report.Drift) {
	fmt.Fprintln(w, "\nDRIFT\tLAST DAY\tUSUAL\tLIMIT\tSTATE")
	row := func(name string, m report.Measure, note string) {
		usual, limit, state := report.Percent(m.Usual), report.Percent(m.Limit), string(m.State)
		switch m.State {
		case report.TooLittle:
			usual, limit, state = "-", "-", "too little mail"
		case report.Alarm:
			state = "ALARM"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s%s\n", name, report.Percent(m.Value), usual, limit, state, note)
	}
	row("shift in scores", d.Scores, "")
	row("unknown features", d.Unknown, "")
	row("features seen once", d.SeenOnce, "")
	note := fmt.Sprintf(" (%d of %d", d.Missed.Missed, d.Missed.Reported)
	if d.Missed.Days > 1 {
		note += fmt.Sprintf(" in %d days", d.Missed.Days)
	}
	if d.Missed.State != report.TooLittle && d.Missed.Value > d.Missed.Limit {
		note += "; " + report.Percent(d.Missed.OfAllSpam) + " of all spam"
	}
	row("reported spam missed", d.Missed.Measure, note+")")
	if d.Scores.State == report.TooLittle {
		fmt.Fprintf(w, "  Drift needs %d messages in the last day, and mail on %d days before it.\n", report.MinMessages, report.MinBaselineDays)
	}
	if len(d.Alarms()) > 0 {
		fmt.Fprint(w, paragraph("The mail has changed. Look at `history --since 1d`, and teach the model with `review`."))
	}
}
