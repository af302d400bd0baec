package htmltext

// An arena hands out zero values from memory that the next page uses again.
type arena[T any] struct {
	block []T
}

func (a *arena[T]) next() *T {
	if len(a.block) == cap(a.block) { // the full block lives on through its values
		a.block = make([]T, 0, min(max(64, 2*len(a.block)), 512))
	}
	a.block = a.block[:len(a.block)+1]
	return &a.block[len(a.block)-1]
}

func (a *arena[T]) emptied() arena[T] {
	clear(a.block)
	return arena[T]{a.block[:0]}
}
