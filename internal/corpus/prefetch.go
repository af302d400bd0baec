package corpus

import (
	"iter"
	"os"
)

const (
	// prefetchFiles is how far ahead files are opened.
	prefetchFiles = 8
	// maxOpenFiles holds for the whole process, however many cores it has. It is
	// well under the usual limit of 1024, past which mail is skipped as unreadable.
	maxOpenFiles = 256
)

var prefetching = make(chan struct{}, maxOpenFiles/prefetchFiles)

// prefetched yields files that are open already, and that the system has begun
// to read, so that the disk works while the earlier ones are parsed.
func (r reader) prefetched(files []file) iter.Seq[file] {
	return func(yield func(file) bool) {
		if len(files) == 0 {
			return
		}
		prefetching <- struct{}{}
		var ahead []*os.File
		defer func() {
			for _, opened := range ahead {
				_ = opened.Close()
			}
			<-prefetching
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
