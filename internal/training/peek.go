package training

import (
	"iter"

	"bayesmilter/classify"
	"bayesmilter/internal/corpus"
	"bayesmilter/model"
)

// Peek looks ahead to tell corrections from a whole folder, and returns all the
// items with the label set. So many messages of one class, taught one by one,
// would tilt the model, and have to be taught as a [Batch].
func Peek(next func() (corpus.Item, error, bool), label model.Label) (all iter.Seq2[corpus.Item, error], bulk bool) {
	var ahead []corpus.Item
	item, err, more := next()
	for ; more && err == nil && len(ahead) < classify.ReadyAt; item, err, more = next() {
		ahead = append(ahead, item)
	}
	return func(yield func(corpus.Item, error) bool) {
		for _, item := range ahead {
			if item.Label = label; !yield(item, nil) {
				return
			}
		}
		for ; more; item, err, more = next() {
			if item.Label = label; !yield(item, err) {
				return
			}
		}
	}, len(ahead) == classify.ReadyAt
}
