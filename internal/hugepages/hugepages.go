// Package hugepages makes large tables that are read all over.
package hugepages

import "unsafe"

// Make returns a slice of n zero values, and asks the system to keep it in huge
// pages, which spares its readers most of their misses in the processor's TLB.
// That is only advice, and may go unheeded.
func Make[T any](n int) []T {
	s := make([]T, n)
	advise(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), n*int(unsafe.Sizeof(s[0]))))
	return s
}
