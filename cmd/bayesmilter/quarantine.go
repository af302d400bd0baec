package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"bayesmilter/internal/daemon"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/quarantine"
	"bayesmilter/internal/site"
	"bayesmilter/mime"
	"bayesmilter/model"
)

func newQuarantineCommand(a *app) *cobra.Command {
	cmd := parentCommand("quarantine", "List, show, release or delete held mail",
		newQuarantineListCommand(a),
		newQuarantineShowCommand(a),
		newQuarantineReleaseCommand(a),
		newQuarantineDeleteCommand(a),
		newQuarantineDigestCommand(a),
		newQuarantineHelperCommand(a),
	)
	cmd.Long = `Work on the mail that bayesmilter put in Postfix's hold queue. Mail that
anything else held is left alone. An ID is a queue ID, or the ID of the verdict.`
	return cmd
}

// withQuarantine works in this process, and not in the daemon, so that root
// needs no helper.
func (a *app) withQuarantine(use func(*cobra.Command, *quarantine.Quarantine, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cfg, err := a.config()
		if err != nil {
			return err
		}
		return use(cmd, quarantine.New(cfg), args)
	}
}

// heldMail is for commands that only mention the quarantine. It returns nil
// where that cannot be read, and says why if mail may be waiting there unseen.
func (a *app) heldMail(cmd *cobra.Command) *quarantine.Summary {
	cfg, err := a.config()
	if err != nil || cfg.ReportsOnly() {
		return nil
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), 10*time.Second)
	defer cancel()
	summary, err := quarantine.New(cfg).Summary(ctx)
	if err != nil {
		if cfg.Policy.Holding() {
			fmt.Fprintf(cmd.ErrOrStderr(), "Held mail is not counted: %s\n", plain.Line(err.Error()))
		}
		return nil
	}
	return &summary
}

func newQuarantineListCommand(a *app) *cobra.Command {
	var asJSON bool
	var filter quarantine.Filter
	cmd := &cobra.Command{
		Use:   "list [WORD...]",
		Short: "List held mail, newest first",
		Long:  "List held mail, newest first. Each word must be in a name, an address, the subject or an ID.",
		Example: `  bayesmilter quarantine list --recipient ann@example.org invoice
  bayesmilter quarantine list --json | jq -r 'select(.score > 20).id'`,
		RunE: a.withQuarantine(func(cmd *cobra.Command, q *quarantine.Quarantine, words []string) error {
			mails, err := q.List(cmd.Context())
			if err != nil {
				return err
			}
			total := len(mails)
			filter.Text = strings.Join(words, " ")
			if mails = filter.Apply(mails); asJSON {
				return printJSONLines(cmd.OutOrStdout(), mails)
			}
			printHeld(cmd.OutOrStdout(), mails, total)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each mail")
	cmd.Flags().StringVar(&filter.Recipient, "recipient", "", "only mail to this `ADDRESS` or domain")
	return cmd
}

func printHeld(w io.Writer, mails []quarantine.Mail, total int) {
	if total == 0 {
		fmt.Fprintln(w, "The quarantine is empty.")
		return
	}
	if len(mails) == 0 {
		fmt.Fprintf(w, "Nothing matches, of %d held.\n", total)
		return
	}
	const row = "%-16s %-16s %6s  %-40.40s %-28.28s %.60s\n"
	fmt.Fprintf(w, row, "id", "arrived", "score", "from", "recipients", "subject")
	for _, m := range mails {
		to := strings.Join(m.Recipients, ",")
		if len(m.Recipients) > 1 {
			to = fmt.Sprintf("(%d) %s", len(m.Recipients), to)
		}
		fmt.Fprintf(w, row, m.ID, m.Arrived.Local().Format("2006-01-02 15:04"), policy.FormatScore(m.Score),
			plain.Line(cmp.Or(m.From, m.Sender, "<>")), plain.Line(to), plain.Line(m.Subject))
	}
}

func newQuarantineShowCommand(a *app) *cobra.Command {
	var raw bool
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show a held mail as text",
		Example: `  bayesmilter quarantine show 4dQm1x0Zk9z5Wq
  bayesmilter quarantine show --raw 4dQm1x0Zk9z5Wq | bayesmilter explain`,
		Args: cobra.ExactArgs(1),
		RunE: a.withQuarantine(func(cmd *cobra.Command, q *quarantine.Quarantine, args []string) error {
			mails, err := q.Find(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			if raw {
				if term.IsTerminal(int(os.Stdout.Fd())) {
					out = &terminalWriter{out: out}
				}
				return q.WriteRaw(cmd.Context(), out, mails[0].ID)
			}
			c, err := q.Show(cmd.Context(), mails[0].ID)
			if err == nil {
				printContent(out, c)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&raw, "raw", false, "print the message as Postfix holds it")
	return cmd
}

func printContent(w io.Writer, c quarantine.Content) {
	row := func(name, value string) { fmt.Fprintf(w, "%-11s %s\n", name, plain.Line(value)) }
	row("id", c.ID)
	row("arrived", c.Arrived.Local().Format(time.DateTime)+", "+humanize.Time(c.Arrived))
	row("score", policy.FormatScore(c.Score)+", verdict "+c.VerdictID)
	if c.List != "" {
		row("list", string(c.List))
	}
	row("sender", cmp.Or(c.Sender, "<>"))
	row("recipients", strings.Join(c.Recipients, ", "))
	row("from", c.From)
	row("subject", c.Subject)
	row("size", humanize.Bytes(uint64(c.Size)))
	for _, attachment := range c.Document.Attachments {
		row("attachment", attachment.Name+" ("+attachment.Type+")")
	}
	fmt.Fprintf(w, "\n%s\n", plain.Text(strings.TrimSpace(c.Document.WholeText())))
}

func newQuarantineReleaseCommand(a *app) *cobra.Command {
	var ham bool
	var release quarantine.Release
	cmd := &cobra.Command{
		Use:   "release ID...",
		Short: "Deliver held mail at once",
		Long: `Deliver held mail at once. Nothing is learned unless you add --ham, which says
that you have read the mail and that it is good.`,
		Example: "  bayesmilter quarantine release 4dQm1x0Zk9z5Wq\n  bayesmilter quarantine release --ham 4dQm1x0Zk9z5Wq",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withQuarantine(func(cmd *cobra.Command, q *quarantine.Quarantine, ids []string) error {
			if cmd.Flags().Changed("recipient") && release.Mailbox == "" {
				return errors.New("--recipient is empty; leave it out to deliver to all")
			}
			done := "released"
			if ham {
				done += ", and learned as ham"
				release.TeachHam = func(ctx context.Context, doc *mime.Document) error {
					cmd.SetContext(ctx)
					_, err := ask(a, cmd, site.Write, (*site.Site).Learn, site.Teaching{Label: model.Ham, Document: doc})
					return err
				}
			}
			return q.ReleaseEach(cmd.Context(), ids, release, func(id string) { fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", id, done) })
		}),
	}
	cmd.Flags().BoolVar(&ham, "ham", false, "also learn it as ham, as an administrator's correction")
	cmd.Flags().StringVar(&release.Mailbox, "recipient", "", "deliver to this `ADDRESS` alone, and keep it held for the others")
	return cmd
}

func newQuarantineDeleteCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "delete ID...",
		Short:   "Delete held mail for good",
		Long:    "Delete held mail for good. Nothing is learned, and nobody is told.",
		Example: "  bayesmilter quarantine delete 4dQm1x0Zk9z5Wq",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withQuarantine(func(cmd *cobra.Command, q *quarantine.Quarantine, ids []string) error {
			mails, unknown := q.Find(cmd.Context(), ids...)
			deleted, err := q.DeleteEach(cmd.Context(), quarantine.IDs(mails)...)
			for _, id := range deleted {
				fmt.Fprintf(cmd.OutOrStdout(), "%s: deleted\n", id)
			}
			return errors.Join(unknown, err)
		}),
	}
}

func newQuarantineHelperCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "helper",
		Short: "Serve the quarantine, as root, to a daemon that is not",
		Long: `Serve the quarantine on postfix.helper_socket to the owner of the state folder.
The console needs this unless the daemon is root. systemd starts it on demand.`,
		Example: "  sudo bayesmilter quarantine helper",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return daemon.RunHelper(cmd.Context(), a.configPath, commandLog(cmd))
		},
	}
}
