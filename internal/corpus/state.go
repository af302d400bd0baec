package corpus

import (
	"bytes"
	stdmime "mime"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"bayesmilter/model"
)

// flags are a message's IMAP system flags. The values are those of Dovecot's index.
type flags uint8

const (
	flagDeleted flags = 0x04
	flagSeen    flags = 0x08
	flagDraft   flags = 0x10
)

// hasJunkKeyword reports whether a client has marked a message as junk. Thunderbird
// and Apple Mail do that without moving it, unless they are set to.
func hasJunkKeyword(keywords []string) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(keywords, func(k string) bool { return slices.Contains(names, nameKey(k)) })
	}
	return has("junk", "phishing") && !has("notjunk", "nonjunk")
}

// maildirKeywords are the keywords for which the small letters in a Maildir file's flags stand.
type maildirKeywords map[rune]string

func readMaildirKeywords(folder string) maildirKeywords {
	const maxSize = 64 << 10
	path, keywords := filepath.Join(folder, "dovecot-keywords"), maildirKeywords{}
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil
	}
	list, _ := os.ReadFile(path) // what cannot be read names none
	for line := range strings.Lines(string(list)) {
		number, keyword, _ := strings.Cut(line, " ")
		if n, err := strconv.ParseUint(number, 10, 8); err == nil {
			keywords['a'+rune(n)] = keyword
		}
	}
	return keywords
}

// of takes the end of a file's name, from its colon on.
func (k maildirKeywords) of(info string) (keywords []string) {
	for _, letter := range info {
		if keyword, ok := k[letter]; ok {
			keywords = append(keywords, keyword)
		}
	}
	return keywords
}

// maildirFlags reads the flags in a Maildir file's name. Where a file system
// takes no colon, programs write another character.
func maildirFlags(name string) (unique string, f flags) {
	at := strings.LastIndex(name, "2,")
	if at < 1 || !strings.ContainsRune(":;!", rune(name[at-1])) {
		return name, 0
	}
	for _, letter := range name[at:] {
		switch letter {
		case 'T':
			f |= flagDeleted
		case 'S':
			f |= flagSeen
		case 'D':
			f |= flagDraft
		}
	}
	return name[:at-1], f
}

// A state is what mail software has noted in the header of a message in an mbox.
type state struct {
	flags
	hasFlags   bool // something says whether it was read
	markedJunk bool
	internal   bool // it is no message, but the mbox's own data

	gmail bool // it is from Google Takeout, which has labels in place of folders
	role  Role // by those labels
}

func stateOf(message []byte) (s state) {
	// The bits of Thunderbird's nsMsgMessageFlags.
	const mozillaRead, mozillaExpunged, mozillaIMAPDeleted = 0x1, 0x8, 0x200000
	set := func(f flags, is bool) {
		if is {
			s.flags |= f
		}
	}
	for name, value := range fields(message) {
		switch string(name) {
		case "X-IMAP":
			s.internal = true
		case "Status":
			s.hasFlags = true
			set(flagSeen, bytes.ContainsRune(value, 'R'))
		case "X-Keywords", "X-Mozilla-Keys":
			s.markedJunk = s.markedJunk || hasJunkKeyword(strings.Fields(string(value)))
		case "X-Status":
			if len(bytes.Trim(value, "ADFT")) == 0 {
				set(flagDeleted, bytes.ContainsRune(value, 'D'))
				set(flagDraft, bytes.ContainsRune(value, 'T'))
			}
		case "X-Mozilla-Status":
			bits, _ := strconv.ParseUint(string(value), 16, 16) // 0 if it is no number
			s.hasFlags = true
			set(flagSeen, bits&mozillaRead != 0)
			set(flagDeleted, bits&mozillaExpunged != 0)
		case "X-Mozilla-Status2":
			bits, _ := strconv.ParseUint(string(value), 16, 32)
			set(flagDeleted, bits&mozillaIMAPDeleted != 0)
		case "X-Gmail-Labels":
			var unread bool
			s.role, unread = readGmailLabels(string(value))
			s.gmail, s.hasFlags = true, true
			set(flagSeen, !unread)
		}
	}
	return s
}

var unreadLabels = indexNames(map[Role]string{Archive: "unread, ungelesen, non lus, no leídos, non letti, não lidas, непрочитанные, 未读, 未讀, 未読"})

// readGmailLabels reads a list of labels, which are in the account's language.
func readGmailLabels(list string) (role Role, unread bool) {
	if decoded, err := new(stdmime.WordDecoder).DecodeHeader(list); err == nil {
		list = decoded
	}
	has := map[Role]bool{}
	for label := range strings.SplitSeq(list, ",") {
		has[roleOf(strings.Split(label, "/"))] = true
		_, is := unreadLabels[nameKey(label)]
		unread = unread || is
	}
	for _, role := range []Role{Junk, Trash, Drafts, Doubtful, Inbox, Sent} {
		if has[role] {
			return role, unread
		}
	}
	return Archive, unread
}

// whyNotEntry finds the entries of an mbox that no mail client shows, or shows
// in another folder. A message that was moved stays behind, flagged, until the
// mbox is compacted; it would be learned with the label that its owner took from it.
func (f file) whyNotEntry(message []byte) string {
	switch s := stateOf(message); {
	case len(bytes.TrimSpace(message)) == 0:
		return skipEmpty
	case s.internal:
		return skipInternal
	case s.flags&flagDeleted != 0:
		return SkipDeleted
	case isBinary(message[:min(len(message), headBytes)]):
		return skipBinary
	case !s.gmail || !f.labelled:
	case f.label == model.Spam && s.role != Junk && s.role != Doubtful:
		return skipGmailHam
	case f.label == model.Ham && (s.role == Junk || s.role == Trash):
		return skipGmailSpam
	}
	return ""
}
