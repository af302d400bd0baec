package postfix

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// The shortest queue ID is five digits of time and one of inode number. That
// leaves out what postsuper reads as more than one mail: "ALL" and "-".
var queueID = regexp.MustCompile(`^[0-9A-Za-z]{6,32}$`)

// CheckID returns an error unless id has the form of a queue ID.
func CheckID(id string) error {
	if !queueID.MatchString(id) {
		return fmt.Errorf("%.40q is not a queue ID", id)
	}
	return nil
}

// An ID is a time and then the inode number of its file; see
// enable_long_queue_ids in postconf(5). A short one has five hexadecimal digits
// of microseconds. A long one has seconds and four digits of microseconds in
// base 52, a "z", and the inode number in base 51.
const (
	longDigits       = "0123456789BCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz"
	shortTimeLength  = 5
	longMicrosLength = 4
	longTimeLength   = 10 // at least
)

// longTime returns the time of a long ID, or false for a short one.
func longTime(id string) (string, bool) {
	z := strings.LastIndexByte(id, 'z')
	return id[:max(z, 0)], z >= longTimeLength
}

// withInode returns the ID of another file that was made at the same time.
func withInode(id string, inode uint64) string {
	prefix, long := longTime(id)
	if !long {
		return fmt.Sprintf("%s%X", id[:shortTimeLength], inode)
	}
	const base = uint64(len(longDigits) - 1)
	var digits string
	for ; inode > 0; inode /= base {
		digits = string(longDigits[inode%base]) + digits
	}
	return prefix + "z" + digits
}

// hashDir returns the subdirectories of a hashed queue in which an ID lies: the
// first digits of its microseconds in hexadecimal, and "_" once they run out.
func hashDir(id string, depth int) string {
	if prefix, long := longTime(id); long {
		micros := 0
		for _, digit := range prefix[len(prefix)-longMicrosLength:] {
			micros = micros*len(longDigits) + strings.IndexRune(longDigits, digit)
		}
		id = fmt.Sprintf("%05X", micros)
	}
	return filepath.Join(strings.Split((id + strings.Repeat("_", depth))[:depth], "")...)
}
