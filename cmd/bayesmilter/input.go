package main

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/site"
	"bayesmilter/mime"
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

// readMessages yields the messages in the named files, or on stdin, read the
// way that the site reads mail.
func readMessages(cmd *cobra.Command, client *control.Client, paths []string, attached bool) items {
	return func(yield func(corpus.Item, error) bool) {
		reading, err := control.Call(cmd.Context(), client, (*site.Site).Reading, site.None{})
		if err == nil && len(paths) == 0 && isTerminal(cmd.InOrStdin()) {
			err = errors.New("name a file, or pipe a message in")
		}
		if err != nil {
			yield(corpus.Item{}, err)
			return
		}
		read := corpus.Messages
		if attached {
			read = corpus.Attached
		}
		withoutSkipped(cmd, read(cmd.Context(), paths, cmd.InOrStdin(), reading))(yield)
	}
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
			item, err := readText(cmd, arg)
			if !yield(item, err) || err != nil {
				return
			}
		}
	}
}

func readText(cmd *cobra.Command, arg string) (corpus.Item, error) {
	name, source := arg, cmd.InOrStdin()
	if info, err := os.Stat(arg); arg != "-" && (err != nil || info.IsDir()) {
		name, source = "text", strings.NewReader(arg)
	} else if arg != "-" {
		f, err := os.Open(arg)
		if err != nil {
			return corpus.Item{}, err
		}
		defer f.Close()
		source = f
	}
	text, err := io.ReadAll(source)
	if err == nil && !utf8.Valid(text) {
		err = fmt.Errorf("%s is not UTF-8: convert it with iconv", name)
	}
	return corpus.Item{Name: name, Document: mime.FromText(string(text))}, err
}

func isTerminal[T any](stream T) bool {
	f, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
