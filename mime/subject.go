package mime

import (
	"regexp"
	"strings"

	"bayesmilter/mime/internal/textbuf"
)

var (
	// The usual tags of other filters, with or without a score.
	commonTag = regexp.MustCompile(`^(?i)(?:\*+ ?` + tagWords + ` ?\*+|[\[{(【] ?` + tagWords + ` ?[\]})】]|spam:)`)

	// What replies, forwards and mailing lists put before a subject.
	subjectPrefix = regexp.MustCompile(`^(?:\pL{1,4}(?:\[\d+\])? ?[:：]|\[[^\]]{1,40}\]) ?`)
)

const tagWords = `(?:(?:possible |probable |suspected )?(?:spam|junk)|垃圾邮件|垃圾郵件)\??(?:[ :]*\(?\d[\d.]*\)?)?`

// stripTags takes spam tags off a subject, also from behind "Re:".
func stripTags(subject, tag string) string {
	tag = strings.Join(strings.Fields(tag), " ")
	if !mayBeTagged(subject, tag) {
		return subject
	}
	var kept strings.Builder
	for {
		n := len(commonTag.FindString(subject))
		if hasTag(subject, tag) {
			n = len(tag)
		}
		if n > 0 {
			subject = textbuf.TrimLeft(subject[n:])
			continue
		}
		prefix := subjectPrefix.FindString(subject)
		if prefix == "" {
			return textbuf.TrimRight(kept.String() + subject)
		}
		kept.WriteString(prefix)
		subject = subject[len(prefix):]
	}
}

// mayBeTagged spares most subjects the regular expressions.
func mayBeTagged(subject, tag string) bool {
	for i := range len(subject) - 3 {
		if c := lower(subject[i]); c == 's' && strings.EqualFold(subject[i:i+4], "spam") || c == 'j' && strings.EqualFold(subject[i:i+4], "junk") {
			return true
		}
	}
	return tag != "" && strings.Contains(subject, tag) || strings.Contains(subject, "垃圾")
}

// hasTag does not take the tag "SPAM" for the start of "SPAMMERS".
func hasTag(subject, tag string) bool {
	rest, ok := strings.CutPrefix(subject, tag)
	return ok && tag != "" && (rest == "" || !isLetter(tag[len(tag)-1]) || !isLetter(rest[0]))
}

func lower(c byte) byte {
	if c-'A' <= 'Z'-'A' {
		return c + 'a' - 'A'
	}
	return c
}

func isLetter(c byte) bool { return lower(c)-'a' <= 'z'-'a' }
