package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"bayesmilter/internal/learner"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
)

func newReportersCommand(a *app) *cobra.Command {
	var asJSON, bar, unbar bool
	cmd := &cobra.Command{
		Use:   "reporters [NAME]",
		Short: "Show who reported what, or bar a user",
		Long: `List the users who have reported mail, or one user's reports. AGAINST counts
the reports on mail that the site was sure is the opposite, and OVERRULED those
that an administrator or train has given the other label. A user is flagged if
most of their reports are one or the other.

The reports of a flagged or barred user count for that user's own mail alone.`,
		Example: `  bayesmilter reporters
  bayesmilter reporters user@example.org
  bayesmilter reporters --bar user@example.org`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			w := cmd.OutOrStdout()
			switch {
			case (bar || unbar) && len(args) == 0:
				return errors.New("say which user: `reporters` lists them")
			case bar || unbar:
				r, err := ask(a, cmd, site.Write, (*learner.Learner).Bar, learner.Barring{Name: args[0], Barred: bar})
				return show(w, r, err, asJSON, printBar)
			case len(args) == 1:
				r, err := ask(a, cmd, site.Read, (*learner.Learner).ReportsBy, args[0])
				r.Reports = append([]learner.Report{}, r.Reports...) // [] and not null
				return show(w, r, err, asJSON, printReports)
			}
			all, err := ask(a, cmd, site.Read, (*learner.Learner).Reporters, site.None{})
			return show(w, append([]learner.Reporter{}, all...), err, asJSON, printReporters)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&bar, "bar", false, "let the user's reports, past and future, count for nobody else")
	cmd.Flags().BoolVar(&unbar, "unbar", false, "lift the bar")
	cmd.MarkFlagsMutuallyExclusive("bar", "unbar")
	return cmd
}

func show[T any](w io.Writer, reply T, err error, asJSON bool, printText func(io.Writer, T) error) error {
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(w, reply)
	}
	return printText(w, reply)
}

func printBar(w io.Writer, r learner.Reporter) error {
	state := "no longer barred"
	if r.Barred {
		state = "barred: what they report counts for their own mail alone"
	}
	_, err := fmt.Fprintf(w, "%s, who has %s, is %s.\n", plain.Line(r.Name), counted(r.Spam+r.Ham, "report"), state)
	return err
}

func printReporters(out io.Writer, all []learner.Reporter) error {
	if len(all) == 0 {
		_, err := fmt.Fprintln(out, "Nobody has reported any mail.")
		return err
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "USER\tSPAM\tHAM\tAGAINST\tOVERRULED\tNOTE")
	for _, r := range all {
		var notes []string
		if r.Flagged {
			notes = append(notes, "flagged")
		}
		if r.Barred {
			notes = append(notes, "barred")
		}
		for _, a := range r.Addresses {
			notes = append(notes, "gets "+plain.Line(a.Address))
		}
		fmt.Fprintf(w, "%s\t%d\t%d\t%d\t%d\t%s\n", plain.Line(r.Name), r.Spam, r.Ham, r.Against, r.Overruled, strings.Join(notes, ", "))
	}
	return w.Flush()
}

func printReports(out io.Writer, r learner.Reported) error {
	if len(r.Reports) == 0 && !r.Barred {
		_, err := fmt.Fprintf(out, "%s has no reports: `reporters` lists the users who have.\n", plain.Line(r.Name))
		return err
	}
	if err := printReporters(out, []learner.Reporter{r.Reporter}); err != nil {
		return err
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\nREPORTED\tAS\tFOR OTHERS\tSTANDING\tFROM\tSUBJECT")
	for _, report := range r.Reports {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\n", report.Time.Format("2006-01-02 15:04"), report.Label,
			policy.FormatScore(report.Score), report.Standing, shorten(report.From, 40), shorten(report.Subject, 60))
	}
	return w.Flush()
}
