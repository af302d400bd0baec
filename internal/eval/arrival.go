package eval

import (
	"net/mail"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"bayesmilter/mime"
)

// arrival estimates when a message came in, or returns the zero time. The
// sender writes Date, and spam often lies in it, so what the receiving side
// wrote comes first: the top Received line, and then a Maildir file's name,
// which a move between servers resets.
func arrival(name string, doc *mime.Document, now time.Time) time.Time {
	earliest := time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, t := range []time.Time{receivedAt(doc), deliveredAt(name), doc.Date()} {
		if t.After(earliest) && t.Before(now.AddDate(0, 0, 1)) {
			return t
		}
	}
	return time.Time{}
}

// receivedAt reads the date that ends a Received line (RFC 5321 §4.4).
func receivedAt(doc *mime.Document) time.Time {
	line := doc.Header("received")
	t, _ := mail.ParseDate(strings.TrimSpace(line[strings.LastIndexByte(line, ';')+1:]))
	return t
}

// deliveredAt reads the Unix time that starts the name of a file in a Maildir.
func deliveredAt(path string) time.Time {
	if folder := filepath.Base(filepath.Dir(path)); folder != "cur" && folder != "new" {
		return time.Time{}
	}
	digits, _, _ := strings.Cut(filepath.Base(path), ".")
	seconds, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}
