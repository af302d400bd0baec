package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"bayesmilter/internal/control"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/site"
	"bayesmilter/model"
)

func newModelCommand(a *app) *cobra.Command {
	return parentCommand("model", "List, retrain, roll back, back up and inspect the model",
		newModelListCommand(a),
		newRetrainCommand(a),
		newRollbackCommand(a),
		newRestoreCommand(a),
		newPromoteCommand(a),
		newDiscardCommand(a),
		newTrimCommand(a),
		newVerifyCommand(a),
		newExportCommand(a),
		newImportCommand(a),
		newTopCommand(a),
	)
}

func addCandidateFlag(cmd *cobra.Command, candidate *bool) {
	cmd.Flags().BoolVar(candidate, "candidate", false, "keep the result as the candidate, which scores beside the live model and touches no mail")
}

func newModelListCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the versions that a rollback can return to",
		Example: "  bayesmilter model list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := ask(a, cmd, site.Read, (*learner.Learner).Versions, site.None{})
			if err != nil {
				return err
			}
			if asJSON {
				list.Kept = append([]model.Version{}, list.Kept...) // [] and not null
				return printJSON(cmd.OutOrStdout(), list)
			}
			return printVersions(cmd.OutOrStdout(), list)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printVersions(out io.Writer, list learner.Versions) error {
	if len(list.Kept) == 0 && list.Candidate == nil {
		_, err := fmt.Fprintln(out, "There are no versions yet: `train` and `model retrain` make them.")
		return err
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "VERSION\tMADE\tSPAM\tHAM\tBY")
	row := func(name string, v model.Version, note string) {
		fmt.Fprintf(w, "%s\t%s\t%d\t%d\t%s%s\n", name, v.Time().Format("2006-01-02 15:04"), v.Spam, v.Ham, v.Origin, note)
	}
	for _, v := range list.Kept {
		note := ""
		if v.Number == list.Current {
			if note = "  <- live"; list.Changed {
				note += ", with later lessons"
			}
		}
		row("v"+strconv.Itoa(v.Number), v, note)
	}
	if list.Candidate != nil {
		row("candidate", *list.Candidate, "")
	}
	if list.Suspended > 0 {
		fmt.Fprintf(w, "Suspended: %s. See `model restore --help`.\n", counted(list.Suspended, "lesson"))
	}
	return w.Flush()
}

// changeModel makes a call that does bulk work, and prints what came of it.
func changeModel[Part control.Part, Request any](a *app, cmd *cobra.Command, call control.Method[Part, Request, learner.Result], request Request) error {
	return a.withSite(cmd, site.Write, func(client *control.Client) error { return changeModelAt(a, client, cmd, call, request) })
}

func changeModelAt[Part control.Part, Request any](a *app, client *control.Client, cmd *cobra.Command, call control.Method[Part, Request, learner.Result], request Request) error {
	stop := showLearning(cmd, client)
	result, err := control.Call(cmd.Context(), client, call, request)
	stop()
	if err != nil {
		return err
	}
	if err := printResult(cmd, client, result); err != nil || result.Candidate || result.Version.Origin.Event == "" {
		return err
	}
	return printReach(a, cmd, client)
}

// printReach says how many hosts a new version changes, if there are several.
func printReach(a *app, cmd *cobra.Command, client *control.Client) error {
	cfg, err := a.config()
	if err != nil || cfg.Cluster.URL == "" {
		return err
	}
	s, err := control.Call(cmd.Context(), client, (*site.Site).Status, site.None{})
	if err != nil {
		return err
	}
	hosts := "every host of the cluster, once they share with this one"
	if s.Cluster != nil && s.Cluster.Connected && s.Cluster.Hosts() > 1 {
		hosts = "all " + counted(s.Cluster.Hosts(), "host") + " of the cluster"
	}
	fmt.Fprintf(cmd.OutOrStdout(), "This changes the model on %s.\n", hosts)
	return nil
}

func printDamaged(w io.Writer, fate string, names []string) {
	for _, name := range names {
		fmt.Fprintf(w, "%-11s %s: %s\n", "Damaged", plain.Line(name), fate)
	}
}

func printResult(cmd *cobra.Command, client *control.Client, r learner.Result) error {
	w := cmd.OutOrStdout()
	printDamaged(w, "dropped", r.Damaged)
	if r.Suspended > 0 {
		fmt.Fprintf(w, "%-11s %s: `model restore` brings back corrections and reports, and with --all the rest\n", "Suspended", counted(r.Suspended, "lesson"))
	}
	if r.Relabelled > 0 {
		fmt.Fprintf(w, "%-11s %s, as that version had them\n", "Relabelled", counted(r.Relabelled, "lesson"))
	}
	if r.Restored > 0 {
		fmt.Fprintf(w, "%-11s %s\n", "Restored", counted(r.Restored, "lesson"))
	}
	if r.Evicted > 0 {
		fmt.Fprintf(w, "%-11s %s, oldest first, to keep within learning.max_lessons and max_size\n", "Forgot", counted(r.Evicted, "lesson"))
	}
	if r.Candidate {
		fmt.Fprintf(w, "The candidate has %d spam and %d ham. It scores beside the live model until `model promote`.\n", r.Version.Spam, r.Version.Ham)
		return nil
	}
	s, err := control.Call(cmd.Context(), client, (*site.Site).Status, site.None{})
	if err != nil {
		return err
	}
	if r.Version.Origin.Event == "" {
		fmt.Fprint(w, "Nothing changed. ")
	}
	fmt.Fprintf(w, "Model %s has %d spam and %d ham, and is %s.\n", s.Model, s.Lessons.Spam, s.Lessons.Ham, s.Readiness())
	return nil
}

func newRetrainCommand(a *app) *cobra.Command {
	var candidate bool
	cmd := &cobra.Command{
		Use:   "retrain",
		Short: "Compute every lesson's weight afresh",
		Long: `Compute every lesson's weight afresh, as a new version. Lessons older than
learning.max_age_days are suspended first, except those that keep the model ready.`,
		Example: "  bayesmilter model retrain\n  bayesmilter model retrain --candidate",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return changeModel(a, cmd, (*learner.Learner).Retrain, candidate)
		},
	}
	addCandidateFlag(cmd, &candidate)
	return cmd
}

func newRollbackCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "rollback [VERSION]",
		Short: "Return to an earlier version",
		Long: `Return to a version, suspending the lessons that came later. Without VERSION, go
one step back: undo the single lessons since the live version or, if there are
none, whatever made that version. The state that is left becomes a version too,
so rolling back to it undoes the rollback. Forgotten lessons never return.`,
		Example: "  bayesmilter model rollback\n  bayesmilter model rollback 4",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			number := 0
			if len(args) > 0 {
				if number, err = strconv.Atoi(strings.TrimPrefix(args[0], "v")); err != nil || number < 1 {
					return fmt.Errorf("%q is not a version: `model list` shows them", args[0])
				}
			}
			return changeModel(a, cmd, (*learner.Learner).Rollback, number)
		},
	}
}

func newRestoreCommand(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "restore",
		Short: "Make suspended lessons count again",
		Long: `Make suspended corrections and reports count again, and retrain. After rolling
back a bad import, this brings back what people have taught since, without the import.`,
		Example: "  bayesmilter model restore\n  bayesmilter model restore --all",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return changeModel(a, cmd, (*learner.Learner).Restore, all)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "also restore the lessons that came from train")
	return cmd
}

func newPromoteCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "promote",
		Short:   "Make the candidate the live model",
		Long:    "Make the candidate the live model, as a new version and with no restart. It keeps\nthe corrections and reports made while it was the candidate. What `train` has\nadded to the live model since is suspended.",
		Example: "  bayesmilter model promote",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return changeModel(a, cmd, (*learner.Learner).Promote, site.None{})
		},
	}
}

func newDiscardCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "discard",
		Short:   "Drop the candidate",
		Example: "  bayesmilter model discard",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := ask(a, cmd, site.Write, (*learner.Learner).Discard, site.None{})
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "The candidate is gone. The live model has not changed.")
			}
			return err
		},
	}
}

func newVerifyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "verify",
		Short:   "Check that the table is the sum of the stored lessons",
		Example: "  bayesmilter model verify",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			equal, err := ask(a, cmd, site.Write, (*learner.Learner).Verify, site.None{})
			if err == nil && !equal {
				err = errors.New("the table differs from a rebuild: `model retrain` makes a new one from the lessons")
			}
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "The table equals a rebuild from the lessons.")
			}
			return err
		},
	}
}
