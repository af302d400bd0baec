package training

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"regexp"

	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/history"
	"bayesmilter/internal/site"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// An Input is the messages that a command's arguments name.
type Input struct {
	Args  []string
	Stdin io.Reader // read if there are none, or for "-"

	Attached bool         // the messages attached to each one are meant
	Verdicts bool         // an argument may be a verdict's ID or a queue ID
	Label    *model.Label // if they are to be taught, which takes their text
}

// Items yields the messages, read the way that the site reads mail. Verdicts
// are all looked up first, so that a wrong one changes nothing.
func (in Input) Items(ctx context.Context, client *control.Client) iter.Seq2[corpus.Item, error] {
	return func(yield func(corpus.Item, error) bool) {
		recorded, paths, err := in.lookUp(ctx, client)
		var reading mime.Options
		if err == nil {
			reading, err = control.Call(ctx, client, (*site.Site).Reading, site.None{})
		}
		if err != nil {
			yield(corpus.Item{}, err)
			return
		}
		for _, item := range recorded {
			if !yield(item, nil) {
				return
			}
		}
		switch {
		case len(paths) == 0 && len(recorded) > 0:
		case in.Attached:
			corpus.Attached(ctx, paths, in.Stdin, reading)(yield)
		case in.Label != nil:
			corpus.MessagesAs(ctx, *in.Label, paths, in.Stdin, reading)(yield)
		default:
			corpus.Messages(ctx, paths, in.Stdin, reading)(yield)
		}
	}
}

func (in Input) lookUp(ctx context.Context, client *control.Client) (recorded []corpus.Item, paths []string, _ error) {
	for _, arg := range in.Args {
		if !in.Verdicts || in.Attached || !NamesVerdict(arg) {
			paths = append(paths, arg)
			continue
		}
		r, err := LookUp(ctx, client, arg)
		switch {
		case err != nil:
			return nil, nil, err
		case r.Document == nil && in.Label != nil:
			return nil, nil, fmt.Errorf("%s: %w", arg, history.ErrNoText)
		case r.Document == nil: // the text only keeps it from being taken for no mail at all
			r.Document = &mime.Document{Identity: r.Identity, Text: arg}
		}
		recorded = append(recorded, corpus.Item{Name: arg, Document: r.Document})
	}
	return recorded, paths, nil
}

var verdictName = regexp.MustCompile(`^(id=)?[0-9A-Za-z]{5,20}[;:*!]?$`)

// NamesVerdict reports whether an argument is no file, and could be a verdict's
// ID or a queue ID as copied from a header, a log or mailq.
func NamesVerdict(arg string) bool {
	_, err := os.Lstat(arg)
	return errors.Is(err, fs.ErrNotExist) && verdictName.MatchString(arg)
}

// LookUp returns the verdict that an argument names.
func LookUp(ctx context.Context, client *control.Client, name string) (site.Recorded, error) {
	r, err := control.Call(ctx, client, (*site.Site).Verdict, name)
	if err != nil {
		err = fmt.Errorf("%s: no such file; %w", name, err)
	}
	return r, err
}
