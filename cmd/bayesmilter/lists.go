package main

import (
	"errors"
	"fmt"
	"io"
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
			if !asJSON {
				return printLists(cmd.OutOrStdout(), entries)
			}
			for _, e := range entries {
				if err := printJSON(cmd.OutOrStdout(), e); err != nil {
					return err
				}
			}
			return nil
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
	fmt.Fprintln(table, "list\tentry\tkept in")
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
		fmt.Fprintf(table, "%s\t%s\t%s\n", plain.Line(list), plain.Line(e.Match), plain.Line(place))
	}
	return table.Flush()
}

func newListsAddCommand(a *app) *cobra.Command {
	var unverified bool
	cmd := &cobra.Command{
		Use:   "add allow|block|vip ENTRY...",
		Short: "Put addresses, domains or client networks on a list",
		Long: `Put addresses, domains (with their subdomains) or client networks on a list.
They count from the next message, and leave any other list that they were on.

A sender can be forged, so an allowed or VIP address or domain counts only if
the verifier named by authserv_id vouches for it, or with --unverified.`,
		Example: `  bayesmilter lists add block offers.example 192.0.2.0/24
  bayesmilter lists add vip director@example.org
  bayesmilter lists add allow --unverified fax@example.org`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("name a list and an entry, like `bayesmilter lists add block offers.example`")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			var entries []policy.Entry
			for _, match := range args[1:] {
				entries = append(entries, policy.Entry{List: policy.List(strings.ToLower(args[0])), Match: match, Unverified: unverified})
			}
			added, err := ask(a, cmd, site.Write, (*site.Site).AddToLists, entries)
			printEntries(cmd.OutOrStdout(), "Added", added)
			return err
		},
	}
	cmd.Flags().BoolVar(&unverified, "unverified", false, "mark the entries unverified: anyone who claims to be this sender gets through")
	return cmd
}

func newListsRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "remove ENTRY...",
		Short:   "Take addresses, domains or client networks off their list",
		Example: "  bayesmilter lists remove offers.example 192.0.2.0/24",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			removed, err := ask(a, cmd, site.Write, (*site.Site).RemoveFromLists, args)
			printEntries(cmd.OutOrStdout(), "Removed", removed)
			return err
		},
	}
}

func printEntries(w io.Writer, done string, entries []policy.Entry) {
	for _, e := range entries {
		fmt.Fprintf(w, "%s: %s\n", done, plain.Line(e.String()))
	}
}
