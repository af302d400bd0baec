package corpus

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"

	"bayesmilter/mime"
)

// Attached is like [Messages], but yields the messages that are attached to
// each one, as in a forward.
func Attached(ctx context.Context, paths []string, stdin io.Reader, options mime.Options) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		r := reader{options: options, hold: headBytes, stdin: stdin, attached: true}
		for forward, err := range r.entries(findNamed(paths, file{})) {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				yield(Item{}, err)
				return
			}
			if forward.Skip != "" || len(forward.attached) == 0 {
				if !yield(Item{Name: forward.Name, Skip: cmp.Or(forward.Skip, skipInline)}, nil) {
					return
				}
				continue
			}
			for i, doc := range forward.attached {
				if !yield(Item{Name: fmt.Sprintf("%s, attachment %d", forward.Name, i+1), Document: doc}, nil) {
					return
				}
			}
		}
	}
}
