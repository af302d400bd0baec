package corpus

import (
	"bytes"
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
		for forward, err := range RawMessages(ctx, paths, stdin) {
			var docs []*mime.Document
			if err == nil {
				docs, err = mime.ParseAttached(bytes.NewReader(forward.Data), options)
			}
			if err != nil {
				yield(Item{}, err)
				return
			}
			if len(docs) == 0 && !yield(Item{Name: forward.Name, Skip: "no message is attached: forward it as an attachment, not inline"}, nil) {
				return
			}
			for i, doc := range docs {
				if !yield(Item{Name: fmt.Sprintf("%s, attachment %d", forward.Name, i+1), Document: doc}, nil) {
					return
				}
			}
		}
	}
}
