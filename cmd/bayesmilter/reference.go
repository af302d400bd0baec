package main

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// newReferenceCommand gives the body of the man page, and docs/commands.md.
func newReferenceCommand() *cobra.Command {
	var summary bool
	cmd := &cobra.Command{
		Use:    "reference",
		Short:  "Print the help of every command as Markdown",
		Hidden: true,
		Args:   cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			if summary {
				writeSummary(cmd.OutOrStdout(), cmd.Root())
			} else {
				writeReference(cmd.OutOrStdout(), cmd.Root())
			}
		},
	}
	cmd.Flags().BoolVar(&summary, "summary", false, "print only a row for each command")
	return cmd
}

const synopsis = "    bayesmilter [--config FILE] COMMAND\n\n" +
	"Errors go to stderr, with exit status 1. A spam verdict is not an error.\n" +
	"`bayesmilter completion bash|zsh|fish` prints a completion script.\n\n"

func writeReference(w io.Writer, root *cobra.Command) {
	fmt.Fprint(w, synopsis)
	writeFlags(w, root.PersistentFlags())
	writeGroups(w, root, "\n", writeCommand)
}

func writeSummary(w io.Writer, root *cobra.Command) {
	fmt.Fprint(w, "# Commands\n\n<!-- Made from the commands' own help by `make docs`. -->\n\n", synopsis,
		"`bayesmilter COMMAND --help` and `man bayesmilter` explain every flag, with examples. `SOURCES` are the flags that\n",
		"name [sorted mail](sources.md). The commands and flags [for research](evaluating.md#for-research) are not listed.\n")
	writeGroups(w, root, "\n| command | does | flags |\n|---|---|---|\n", writeRow)
}

// writeGroups writes each group's heading, then intro, then its commands.
func writeGroups(w io.Writer, root *cobra.Command, intro string, write func(io.Writer, *cobra.Command)) {
	for _, group := range root.Groups() {
		fmt.Fprintf(w, "\n## %s\n%s", strings.TrimSuffix(group.Title, ":"), intro)
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				writeTree(w, cmd, write)
			}
		}
	}
}

func writeTree(w io.Writer, cmd *cobra.Command, write func(io.Writer, *cobra.Command)) {
	if cmd.Hidden {
		return
	}
	write(w, cmd)
	for _, child := range cmd.Commands() {
		writeTree(w, child, write)
	}
}

func writeRow(w io.Writer, cmd *cobra.Command) {
	var flags []string
	visitShown(cmd.NonInheritedFlags(), func(flag *pflag.Flag) { flags = append(flags, "`"+flagWithValue(flag)+"`") })
	if cmd.HasSubCommands() && flags == nil {
		return // it only holds others
	}
	use := strings.TrimPrefix(cmd.Parent().CommandPath()+" "+cmd.Use, cmd.Root().Name()+" ")
	inCell := strings.NewReplacer("|", `\|`).Replace
	fmt.Fprintf(w, "| `%s` | %s | %s |\n", inCell(use), inCell(markdown(cmd.Short)), inCell(strings.Join(flags, ", ")))
}

func writeCommand(w io.Writer, cmd *cobra.Command) {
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
}

func writeFlags(w io.Writer, flags *pflag.FlagSet) {
	visitShown(flags, func(flag *pflag.Flag) {
		_, usage := pflag.UnquoteUsage(flag)
		if !zeroDefault.MatchString(flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		fmt.Fprintf(w, "- `%s`: %s\n", flagWithValue(flag), markdown(usage))
	})
	if flags.HasAvailableFlags() {
		fmt.Fprintln(w)
	}
}

func visitShown(flags *pflag.FlagSet, visit func(*pflag.Flag)) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden && flag.Name != "help" {
			visit(flag)
		}
	})
}

// flagWithValue returns such as "--limit N".
func flagWithValue(flag *pflag.Flag) string {
	value, _ := pflag.UnquoteUsage(flag)
	return strings.TrimSpace("--" + flag.Name + " " + value)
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
