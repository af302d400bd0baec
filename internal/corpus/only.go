package corpus

import (
	"errors"
	"iter"

	"bayesmilter/mime"
)

// The errors of [Only].
var (
	ErrNoMessage = errors.New("found no message")
	ErrSeveral   = errors.New("that is more than one message: explain takes one, and scan any number")
)

// Only returns the one message among the items.
func Only(items iter.Seq2[Item, error]) (doc *mime.Document, _ error) {
	for item, err := range items {
		switch {
		case err != nil:
			return nil, err
		case item.Document == nil:
		case doc != nil:
			return nil, ErrSeveral
		default:
			doc = item.Document
		}
	}
	if doc == nil {
		return nil, ErrNoMessage
	}
	return doc, nil
}
