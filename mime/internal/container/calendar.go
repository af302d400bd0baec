// Package container finds what a mail client shows inside the files that mail
// carries: calendars, signed messages, TNEF and zip. Libraries for these formats
// want a whole, valid file. These readers stream, take what is there, and stop
// without an error at the first thing that they cannot read.
package container

import (
	"bytes"
	"strings"
)

// IsCalendar reports whether a file starts as iCalendar does.
func IsCalendar(head []byte) bool {
	const begin = "BEGIN:VCALENDAR"
	head = bytes.TrimLeft(head, "\uFEFF \t\r\n")
	return len(head) >= len(begin) && bytes.EqualFold(head[:len(begin)], []byte(begin))
}

var (
	unfold   = strings.NewReplacer("\r\n ", "", "\r\n\t", "", "\n ", "", "\n\t", "")
	unescape = strings.NewReplacer(`\n`, "\n", `\N`, "\n", `\,`, ",", `\;`, ";", `\\`, `\`)
)

// Unfold joins a calendar's folded lines. It comes before decoding, since many
// programs fold in the middle of a character.
func Unfold(calendar string) string { return unfold.Replace(calendar) }

// CalendarText returns what an unfolded invitation shows (RFC 5545): its plain
// text with its addresses, and the HTML that Outlook and Google Calendar show as well.
func CalendarText(calendar string) (text, markup string) {
	var plain, html strings.Builder
	for line := range strings.Lines(calendar) {
		name, value := cutProperty(strings.TrimRight(line, "\r\n"))
		to := &plain
		switch name {
		case "SUMMARY", "LOCATION", "COMMENT", "CONTACT", "URL", "CONFERENCE", "X-WR-CALNAME", "X-WR-CALDESC":
		case "DESCRIPTION":
			if strings.Contains(value, "</") || strings.Contains(value, "<br") {
				to = &html
			}
		case "X-ALT-DESC":
			to = &html
		case "ATTACH":
			if !strings.Contains(value, "://") {
				continue
			}
		default:
			continue
		}
		to.WriteString(unescape.Replace(value))
		to.WriteByte('\n')
	}
	return plain.String(), html.String()
}

// cutProperty splits a content line, whose parameters may have colons in quotes.
func cutProperty(line string) (name, value string) {
	quoted := false
	for i := range len(line) {
		if line[i] == '"' {
			quoted = !quoted
		} else if line[i] == ':' && !quoted {
			name, _, _ = strings.Cut(line[:i], ";")
			return strings.ToUpper(name), line[i+1:]
		}
	}
	return "", ""
}
