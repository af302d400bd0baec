package learner

import "context"

// Kept is how much the site's lessons take of their caps. The arrays are indexed by label.
type Kept struct {
	Lessons, Bytes       [2]int64
	MaxLessons, MaxBytes int64 // of each class
}

// Kept lets a caller fit an import under the caps.
func (l *Learner) Kept(context.Context, None) (Kept, error) {
	options, head := l.options.Load(), l.store.Head()
	return Kept{head.Kept, head.Bytes, options.MaxLessons, options.MaxBytes / 2}, nil
}
