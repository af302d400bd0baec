package model

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages spares scoring, which reads all over the table, most of its
// misses in the processor's page cache. It is only advice, and may go unheeded.
func preferHugePages(cells []Counts) {
	_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&cells[0])), len(cells)*int(unsafe.Sizeof(cells[0]))), unix.MADV_HUGEPAGE)
}
