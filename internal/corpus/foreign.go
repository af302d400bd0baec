package corpus

import (
	"bytes"
	"path/filepath"
	"strings"
)

// A FormatError names a format that holds mail but is not read, and the way to convert it.
type FormatError string

func (e FormatError) Error() string { return string(e) }

// The formats that are refused.
const (
	ErrMdbox FormatError = "this is Dovecot's mdbox format, whose files mix all folders: convert it with " +
		"`doveadm backup -u USER maildir:/var/tmp/mail/USER`, or use train --imap"
	ErrOutlookMessage FormatError = "this is Outlook's .msg format: open it in Outlook on the web or the new Outlook, " +
		"choose Save as, and use the .eml file"
	ErrOutlookStore FormatError = "this is Outlook's .pst or .ost format: convert it to mboxes with `readpst -r FILE`"
	ErrEncrypted    FormatError = "Dovecot's mail_crypt has encrypted this: use train --imap"
	ErrCompression  FormatError = "this is compressed with xz or lz4, and only gzip, bzip2 and zstd are read: " +
		"decompress it, or for Dovecot's files use train --imap"
	ErrArchive FormatError = "this is a zip, tar, 7z or rar archive: unpack it, and name the folder"
)

var signatures = []struct {
	offset int
	magic  string
	format FormatError
}{
	{0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", ErrOutlookMessage},
	{0, "!BDN", ErrOutlookStore},
	{0, "CRYPTED\x03\x07", ErrEncrypted},
	{0, "\xfd7zXZ\x00", ErrCompression},
	{0, "Dovecot-LZ4\x0d\x2a\x9b\xc5", ErrCompression},
	{0, "\x04\x22\x4d\x18", ErrCompression},
	{0, "PK\x03\x04", ErrArchive},
	{0, "7z\xbc\xaf\x27\x1c", ErrArchive},
	{0, "Rar!\x1a\x07", ErrArchive},
	{257, "ustar\x00", ErrArchive},
	{257, "ustar  \x00", ErrArchive},
}

// checkFormat refuses the formats that people take for mail.
func checkFormat(path string, head []byte) error {
	for _, s := range signatures {
		if len(head) > s.offset && bytes.HasPrefix(head[s.offset:], []byte(s.magic)) && !isOfficeDocument(path) {
			return s.format
		}
	}
	return nil
}

// isOfficeDocument knows the files that are built like a .msg or a zip, but hold no mail.
func isOfficeDocument(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".doc", ".xls", ".ppt", ".docx", ".xlsx", ".pptx", ".odt", ".ods", ".db":
		return true
	}
	return false
}

// isBinary tells data from mail, however broken. Mail may hold any byte, but
// not before its header has begun.
func isBinary(head []byte) bool {
	if first, _, _ := bytes.Cut(head, []byte("\n")); countControls(first) == 0 && whyNotMail(head) == "" {
		return false
	}
	if _, _, isField := cutField(head); isField && whyNotMail(head) == "" {
		return false
	}
	const oneIn = 100 // compressed data has one in ten
	return bytes.HasPrefix(head, []byte("%PDF-")) || countControls(head)*oneIn > len(head)
}

// countControls counts the bytes that no text has. ISO-2022 needs ESC, SO and SI.
func countControls(data []byte) (n int) {
	for _, c := range data {
		if c < '\t' || c > 0x0f && c < ' ' && c != 0x1b {
			n++
		}
	}
	return n
}
