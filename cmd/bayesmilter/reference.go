package main

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// newReferenceCommand gives docs/commands.md, and through it the man page.
func newReferenceCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "reference",
		Short:  "Print the help of every command as Markdown",
		Hidden: true,
		Args:   cobra.NoArgs,
		Run:    func(cmd *cobra.Command, _ []string) { writeReference(cmd.OutOrStdout(), cmd.Root()) },
	}
}

func writeReference(w io.Writer, root *cobra.Command) {
	fmt.Fprint(w, "# Commands\n\n<!-- Made from the commands' own help by `make docs`. -->\n\n",
		"    bayesmilter [--config FILE] COMMAND\n\n",
		"Errors go to stderr, with exit status 1. A spam verdict is not an error.\n",
		"`bayesmilter completion bash|zsh|fish` prints a completion script.\n\n")
	writeFlags(w, root.PersistentFlags())
	for _, group := range root.Groups() {
		fmt.Fprintf(w, "## %s\n\n", strings.TrimSuffix(group.Title, ":"))
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				writeCommand(w, cmd)
			}
		}
	}
}

func writeCommand(w io.Writer, cmd *cobra.Command) {
	if cmd.Hidden {
		return
	}
	fmt.Fprintf(w, "### %s\n\n", strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" "))
	if !cmd.HasSubCommands() {
		fmt.Fprintf(w, "    %s %s\n\n", cmd.Parent().CommandPath(), cmd.Use)
	}
	if cmd.Long == "" {
		fmt.Fprintf(w, "%s.\n\n", markdown(cmd.Short))
	}
	for paragraph := range strings.SplitSeq(cmd.Long, "\n\n") {
		if strings.Contains("\n"+paragraph, "\n ") {
			fmt.Fprintf(w, "```\n%s\n```\n\n", paragraph) // laid out by hand
		} else if paragraph != "" {
			fmt.Fprintf(w, "%s\n\n", markdown(paragraph))
		}
	}
	writeFlags(w, cmd.NonInheritedFlags())
	if cmd.Example != "" {
		fmt.Fprintf(w, "For example:\n\n```sh%s\n```\n\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
	}
	for _, child := range cmd.Commands() {
		writeCommand(w, child)
	}
}

func writeFlags(w io.Writer, flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "help" {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		if !zeroDefault.MatchString(flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		fmt.Fprintf(w, "- `--%s`: %s\n", strings.TrimSpace(flag.Name+" "+value), markdown(usage))
	})
	if flags.HasAvailableFlags() {
		fmt.Fprintln(w)
	}
}

var (
	zeroDefault = regexp.MustCompile(`^(|0|0s|false|\[\])$`)
	codeOrMark  = regexp.MustCompile("`[^`]*`|[*<]")
)

// markdown escapes what would be read as markup, outside code spans.
func markdown(text string) string {
	return codeOrMark.ReplaceAllStringFunc(text, func(found string) string {
		if len(found) > 1 {
			return found
		}
		return `\` + found
	})
}
