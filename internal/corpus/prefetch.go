package corpus

import (
	"iter"
	"os"
)

// prefetchFiles is how far ahead files are opened.
const prefetchFiles = 8

// prefetched yields files that are open already, and that the system has begun
// to read, so that the disk works while the earlier ones are parsed.
func (r reader) prefetched(files []file) iter.Seq[file] {
	return func(yield func(file) bool) {
		var ahead []*os.File
		defer func() {
			for _, opened := range ahead {
				_ = opened.Close()
			}
		}()
		for i, f := range files {
			for _, next := range files[i+len(ahead) : min(i+prefetchFiles, len(files))] {
				ahead = append(ahead, next.prefetch(r.hold))
			}
			f.opened, ahead = ahead[0], ahead[1:]
			if !yield(f) {
				return
			}
		}
	}
}

// prefetch returns nil for a file that cannot be opened, which its reader finds out again.
func (f file) prefetch(bytes int64) *os.File {
	if f.err != nil || f.skip != "" {
		return nil
	}
	opened, err := f.open()
	if err == nil {
		willNeed(opened, bytes)
	}
	return opened
}
