package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/site"
	"bayesmilter/internal/training"
	"bayesmilter/model"
)

func newTrainCommand(a *app) *cobra.Command {
	var sources corpus.Sources
	var imap imapFlags
	var store mailboxFlags
	var candidate bool
	cmd := &cobra.Command{
		Use:   "train SOURCES",
		Short: "Learn mail that is already sorted",
		Long: `Learn mail that is already sorted, as a new version of the model. The order of
the sources does not matter, a message that is known counts once, and
"model rollback" undoes the whole run.

With --mailboxes, junk folders are spam, other mail that has been read is ham,
and Sent folders give the correspondents. A later run reads only what is new.`,
		Example: `  bayesmilter train --mailboxes /var/vmail --dry-run
  bayesmilter train --mailboxes /home/*/Maildir
  bayesmilter train --ham ~/Maildir --spam ~/Maildir/.Junk
  bayesmilter train --ham inbox.mbox --ham archive.mbox --spam junk.mbox
  bayesmilter train --csv messages.csv --encoding GBK
  bayesmilter train --imap imaps://user@mail.example.org --imap-password-file imap.password \
      --imap-spam Junk --imap-ham Archive`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(store.roots) > 0 {
				if !sources.Empty() || imap.given() {
					return errors.New("--mailboxes finds the spam and the ham by itself: give other sources in a run of their own")
				}
				store.roots = append(store.roots, args...) // a shell's * leaves them there
				return store.run(cmd, a, candidate)
			}
			switch err := noBareSources(cmd, args); {
			case err != nil:
				return err
			case store.dryRun || store.fromStart:
				return errors.New("--dry-run and --from-start go with --mailboxes")
			case sources.Empty() && !imap.given():
				return fmt.Errorf("%w, or a server's whole store with --mailboxes", errNoSources)
			case !sources.Empty() && imap.given():
				return errIMAPAndFiles
			}
			return a.withSite(cmd, site.Write, func(client *control.Client) error {
				reading, err := control.Call(cmd.Context(), client, (*site.Site).Reading, site.None{})
				if err != nil {
					return err
				}
				if imap.given() {
					return imap.train(cmd, client, reading, candidate)
				}
				mail, err := corpus.Open(sources, reading)
				if err != nil {
					return err
				}
				return train(cmd, client, mail.Items(cmd.Context()), mail.Progress, model.ByImport, candidate)
			})
		},
	}
	store.add(cmd)
	addSourceFlags(cmd, &sources)
	imap.add(cmd)
	addCandidateFlag(cmd, &candidate)
	return cmd
}

var errNoSources = errors.New("name some mail with --spam, --ham, --index or --csv")

// noBareSources catches a path without its flag, as a shell's * leaves them.
func noBareSources(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("is %s spam or ham? Each path needs its own --spam or --ham. "+
			"To learn from many users' mailboxes, use `train --mailboxes ROOT`", args[0])
	}
	return nil
}

func train(cmd *cobra.Command, client *control.Client, input items, progress func() (done, total int64), role model.Role, candidate bool) error {
	stop := showProgress(cmd, "Reading", progress)
	batch, err := training.Gather(cmd.Context(), client, input)
	stop()
	if err != nil {
		return fmt.Errorf("%w\nNothing was learned", err)
	}
	stop = showLearning(cmd, client)
	result, err := batch.Teach(cmd.Context(), role, candidate)
	stop()
	out := cmd.OutOrStdout()
	if err == nil {
		printOutcomes(out, result, batch.Repeats)
	}
	printSkipped(out, batch.Skipped)
	if err != nil {
		return err
	}
	if err := printResult(cmd, client, result); err != nil {
		return err
	}
	if scarce, is := training.Scarce(result.Version.Ham, result.Version.Spam); is {
		fmt.Fprintf(out, "The classes are very unequal: more %s would help the model most.\n", scarce)
	}
	return nil
}

// allowNothingNew is for sources that go on where the last run stopped: no news
// is no fault in a nightly run.
func allowNothingNew(cmd *cobra.Command, err error) error {
	if errors.Is(err, training.ErrNothing) {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), "There is no new mail to learn.")
	}
	return err
}

func printOutcomes(w io.Writer, result learner.Result, repeats [2]int) {
	row := func(name string, n [2]int, note string) {
		if n != [2]int{} || note == "" {
			fmt.Fprintf(w, "%-11s %d spam, %d ham%s\n", name, n[model.Spam], n[model.Ham], note)
		}
	}
	row("Learned", result.Outcomes[learner.Learned], "")
	row("Relabelled", result.Outcomes[learner.Relabelled], ": known before with the other label")
	row("Duplicates", result.Outcomes[learner.Duplicate], ": already learned")
	row("Duplicates", repeats, ": given more than once")
	row("Skipped", result.Outcomes[learner.Overruled], ": an administrator's `learn` gave the other label")
	row("Skipped", result.Outcomes[learner.Forgotten], ": forgotten while this run was reading")
}

func printSkipped(w io.Writer, skipped map[string]training.Skipped) {
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		s := skipped[reason]
		list := strings.Join(s.First, ", ")
		if s.Count > len(s.First) {
			list += ", ..."
		}
		fmt.Fprintf(w, "%-11s %d: %s (%s)\n", "Skipped", s.Count, reason, plain.Line(list))
	}
}
