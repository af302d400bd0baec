package main

import (
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/training"
)

type items = iter.Seq2[corpus.Item, error]

// addSourceFlags adds the flags that name labelled mail.
func addSourceFlags(cmd *cobra.Command, s *corpus.Sources) {
	f := cmd.Flags()
	f.StringArrayVar(&s.Spam, "spam", nil, "`PATH` of spam: a Maildir, mbox, folder or message (repeatable)")
	f.StringArrayVar(&s.Ham, "ham", nil, "`PATH` of good mail, likewise (repeatable)")
	f.StringArrayVar(&s.Index, "index", nil, "`FILE` of \"spam|ham PATH\" lines, oldest first (repeatable)")
	f.StringArrayVar(&s.CSV, "csv", nil, "CSV or TSV `FILE` of text and label (repeatable)")
	f.StringVar(&s.Encoding, "encoding", "", "`CHARSET` of the CSV files, such as GBK (default UTF-8)")
}

// readMessages yields the messages that a command was given.
func readMessages(cmd *cobra.Command, client *control.Client, input training.Input) items {
	if input.Stdin = cmd.InOrStdin(); len(input.Args) == 0 && isTerminal(input.Stdin) {
		return func(yield func(corpus.Item, error) bool) {
			yield(corpus.Item{}, errors.New("name a file, or pipe a message in"))
		}
	}
	return withoutSkipped(cmd, input.Items(cmd.Context(), client))
}

// withoutSkipped reports what could not be read on stderr, and ends with an
// error if nothing could.
func withoutSkipped(cmd *cobra.Command, all items) items {
	return func(yield func(corpus.Item, error) bool) {
		found := false
		for item, err := range all {
			if err == nil && item.Document == nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "skipped %s: %s\n", plain.Line(item.Name), item.Skip)
				continue
			}
			if found = true; !yield(item, err) || err != nil {
				return
			}
		}
		if !found {
			yield(corpus.Item{}, errors.New("found no message"))
		}
	}
}

// readTexts yields each argument, or stdin, as plain text. An argument that
// names a file stands for the file's content.
func readTexts(cmd *cobra.Command, args []string) items {
	if len(args) == 0 {
		args = []string{"-"}
	}
	return func(yield func(corpus.Item, error) bool) {
		for _, arg := range args {
			item, err := corpus.Text(arg, cmd.InOrStdin())
			if !yield(item, err) || err != nil {
				return
			}
		}
	}
}

func isTerminal[T any](stream T) bool {
	f, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
