package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
)

func newListsCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "lists",
		Short: "Show or edit the allow, block and VIP lists",
		Long: `Show the allow, block and VIP lists: the entries of the config file, and those
that were added with this command or the console.`,
		Example: `  bayesmilter lists
  bayesmilter lists add block offers.example
  bayesmilter lists remove offers.example`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			entries, err := ask(a, cmd, site.Read, (*site.Site).Lists, site.None{})
			if err != nil {
				return err
			}
			if asJSON {
				return printJSONLines(cmd.OutOrStdout(), entries)
			}
			return printLists(cmd.OutOrStdout(), entries)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each entry")
	cmd.AddCommand(newListsAddCommand(a), newListsRemoveCommand(a))
	return cmd
}

func printLists(w io.Writer, entries []site.Listed) error {
	if len(entries) == 0 {
		_, err := fmt.Fprintln(w, "The lists are empty. See `bayesmilter lists add --help`.")
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "list\tentry\tfor\tkept in")
	for _, e := range entries {
		list, place := string(e.List), "state"
		if e.Unverified {
			list += ", unverified"
		}
		if e.InConfig {
			place = "config"
		}
		if e.Inactive != "" {
			place += " (no effect: " + e.Inactive + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", plain.Line(list), plain.Line(e.Match), plain.Line(cmp.Or(e.Recipient, "everyone")), plain.Line(place))
	}
	return table.Flush()
}

func newListsAddCommand(a *app) *cobra.Command {
	var edit site.ListEdit
	cmd := &cobra.Command{
		Use:   "add allow|block|vip ENTRY...",
		Short: "Put addresses, domains or client networks on a list",
		Long: `Put addresses, domains (with their subdomains) or client networks on a list.
They count from the next message, and leave any other list that they were on.

A sender can be forged, so an allowed or VIP address or domain counts only if
the verifier named by authserv_id vouches for it, or with --unverified.`,
		Example: `  bayesmilter lists add block offers.example 192.0.2.0/24
  bayesmilter lists add block news.example --recipient ann@example.org
  bayesmilter lists add allow --unverified fax@example.org`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("name a list and an entry, like `bayesmilter lists add block offers.example`")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			edit.List, edit.Text = policy.List(strings.ToLower(args[0])), args[1:]
			edited, err := ask(a, cmd, site.Write, (*site.Site).AddToLists, edit)
			if len(edited.Questions) > 0 {
				if err = confirm(cmd, edited.Questions); err == nil {
					edit.Confirmed = true
					edited, err = ask(a, cmd, site.Write, (*site.Site).AddToLists, edit)
				}
			}
			printListChanges(cmd, "Added", edited.Changes)
			return err
		},
	}
	cmd.Flags().BoolVar(&edit.Unverified, "unverified", false, "mark the entries unverified: anyone who claims to be this sender gets through")
	cmd.Flags().BoolVar(&edit.Confirmed, "yes", false, "do not ask about an entry as wide as com")
	addListRecipientFlag(cmd, &edit)
	return cmd
}

func addListRecipientFlag(cmd *cobra.Command, edit *site.ListEdit) {
	cmd.Flags().StringVar(&edit.Recipient, "recipient", "", "the entries are for mail to this `ADDRESS|DOMAIN` alone")
}

// confirm asks at a terminal, and elsewhere takes the answer to be no.
func confirm(cmd *cobra.Command, questions []*policy.Objection) error {
	for _, q := range questions {
		fmt.Fprintln(cmd.ErrOrStderr(), plain.Line(q.Error()))
	}
	if in, ok := cmd.InOrStdin().(*os.File); ok && isTerminal(in) {
		fmt.Fprintln(cmd.ErrOrStderr(), "Add it all the same? [y/N]")
		keys, err := openKeyboard(cmd)
		if err != nil {
			return err
		}
		defer keys.close()
		if keys.next(cmd.Context(), "ynq\n") == 'y' {
			return nil
		}
	}
	return errors.New("nothing was added; if you mean it, add --yes")
}

func newListsRemoveCommand(a *app) *cobra.Command {
	var edit site.ListEdit
	cmd := &cobra.Command{
		Use:     "remove ENTRY...",
		Short:   "Take addresses, domains or client networks off their list",
		Example: "  bayesmilter lists remove offers.example 192.0.2.0/24",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			edit.Text = args
			edited, err := ask(a, cmd, site.Write, (*site.Site).RemoveFromLists, edit)
			printListChanges(cmd, "Removed", edited.Changes)
			return err
		},
	}
	addListRecipientFlag(cmd, &edit)
	return cmd
}

func printListChanges(cmd *cobra.Command, done string, changes []site.ListChange) {
	for _, c := range changes {
		line := done + ": " + c.Entry.String()
		if c.Before == c.Entry {
			line = "Listed already: " + c.Entry.String()
		} else if c.Before.List != "" {
			line += ", in place of " + c.Before.String()
		}
		fmt.Fprintln(cmd.OutOrStdout(), plain.Line(line))
	}
	if slices.ContainsFunc(changes, func(c site.ListChange) bool { return c.InShadow }) {
		fmt.Fprintln(cmd.ErrOrStderr(), "That mail is in shadow, where a block only shows in the verdict.")
	}
}
