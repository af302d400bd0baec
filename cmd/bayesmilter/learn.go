package main

import (
	"errors"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/site"
	"bayesmilter/internal/training"
	"bayesmilter/model"
)

func newLearnCommand(a *app) *cobra.Command {
	var user, socket string
	var attached bool
	cmd := &cobra.Command{
		Use:   "learn spam|ham [FILE|ID...]",
		Short: "Correct the filter on a message",
		Long: `Teach the messages in the files, or the one on stdin. A lesson is durable when
the command returns, and counts for the next message. A message counts once,
and teaching it the other label flips it. A verdict's ID or a queue ID stands
for the message, if history has kept its text.

Without --user this is an administrator's correction, which changes the
message's verdict. A user's report counts at once for that user's mail, and for
everyone else's once other users or an administrator bear it out.`,
		Example: `  bayesmilter learn spam missed.eml
  bayesmilter learn ham 06gk3d8r1e5u7c2vq9h0
  bayesmilter learn ham --user user@example.org < message.eml
  bayesmilter learn spam --attached forward.eml`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("say what the mail is: `learn spam` or `learn ham`")
			}
			return nil
		},
		ValidArgs: []string{"spam", "ham"},
		RunE: func(cmd *cobra.Command, args []string) error {
			label, err := model.ParseLabel(args[0])
			if err != nil {
				return err
			}
			// A script's unset variable must not make an administrator of a user.
			if user == "" && (cmd.Flags().Changed("user") || socket != "") {
				return errors.New("a report needs --user with a name")
			}
			teach := func(client *control.Client) error {
				// A report socket gives no access to history.
				input := readMessages(cmd, client, training.Input{Args: args[1:], Attached: attached, Verdicts: socket == "", Label: &label})
				return learn(cmd, input, training.Teacher{
					Client: client, Label: label, User: user, Reporting: socket != "", AllowForwards: cmd.Flags().Changed("attached"),
				})
			}
			if socket == "" {
				return a.withSite(cmd, site.Write, teach)
			}
			client, err := control.Dial(socket)
			if err != nil {
				return err
			}
			return errors.Join(teach(client), client.Close())
		},
	}
	cmd.Flags().StringVar(&user, "user", "", "report as the user whose address or login is `NAME`")
	cmd.Flags().StringVar(&socket, "socket", "", "report through the daemon's report socket at `PATH`, without reading the config")
	cmd.Flags().BoolVar(&attached, "attached", false, "learn the messages attached to each message, and not the forward itself")
	return cmd
}

func learn(cmd *cobra.Command, input items, teacher training.Teacher) error {
	next, stop := iter.Pull2(input)
	defer stop()
	input, bulk, err := teacher.Peek(cmd.Context(), next)
	switch {
	case err != nil:
		return err
	case bulk:
		return train(cmd, teacher.Client, input, func() (done, total int64) { return 0, 0 }, model.ByAdmin, false)
	}
	return eachOutcome(cmd, input, teacher.Label, func(item corpus.Item) (learner.Outcome, error) {
		outcome, obstacle, err := teacher.Teach(cmd.Context(), item)
		if obstacle.Cause != "" {
			fmt.Fprintln(cmd.ErrOrStderr(), plain.Line(item.Name+": "+obstacle.String()))
		}
		return outcome, err
	})
}

// eachOutcome teaches or forgets each item, and prints what came of it.
func eachOutcome(cmd *cobra.Command, input items, label model.Label, do func(corpus.Item) (learner.Outcome, error)) error {
	phrases := map[learner.Outcome]string{
		learner.Learned:    "learned as " + label.String(),
		learner.Relabelled: "relabelled as " + label.String(),
		learner.Duplicate:  "already learned as " + label.String(),
		learner.Overruled:  "not learned: an administrator has taught it as " + label.Other().String(),
		learner.Forgotten:  "forgotten",
		learner.Reverted:   "the correction is forgotten, and what others had taught counts again; `forget` once more removes that too",
		learner.Unknown:    "nothing to forget: it was not learned",
	}
	for item, err := range input {
		if err != nil {
			return err
		}
		outcome, err := do(item)
		if err != nil {
			return fmt.Errorf("%s: %w", item.Name, err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", plain.Line(item.Name), phrases[outcome])
	}
	return nil
}

func newForgetCommand(a *app) *cobra.Command {
	var user string
	var attached bool
	cmd := &cobra.Command{
		Use:   "forget [FILE|ID...]",
		Short: "Take back a lesson, or all of a user's reports",
		Long:  "Forget the messages in the files, or the one on stdin: their lessons are\nsubtracted exactly, and their text is deleted. No rollback brings them back.\nWhere an administrator corrected what others had taught, only the correction goes.",
		Example: `  bayesmilter forget message.eml
  bayesmilter forget --user user@example.org`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("user") {
				return a.withSite(cmd, site.Write, func(client *control.Client) error {
					input := readMessages(cmd, client, training.Input{Args: args, Attached: attached, Verdicts: true})
					return eachOutcome(cmd, input, model.Ham, func(item corpus.Item) (learner.Outcome, error) {
						return training.Forget(cmd.Context(), client, item)
					})
				})
			}
			if len(args) > 0 || user == "" {
				return errors.New("--user takes a name and forgets all of that user's reports: give it no files")
			}
			n, err := ask(a, cmd, site.Write, (*learner.Learner).ForgetUser, user)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Forgot %s by %s.\n", counted(n, "report"), plain.Line(user))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&user, "user", "", "forget every report by the user `NAME`")
	cmd.Flags().BoolVar(&attached, "attached", false, "forget the messages attached to each message")
	cmd.MarkFlagsMutuallyExclusive("user", "attached")
	return cmd
}
