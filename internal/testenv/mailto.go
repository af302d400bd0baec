package testenv

import (
	"io"
	"net/url"
	"regexp"
	"strings"

	"github.com/emersion/go-message/mail"
)

// Text returns the first part of a message, decoded.
func (m Mail) Text() string {
	part := Must(Must(mail.CreateReader(strings.NewReader(string(m)))).NextPart())
	return string(Must(io.ReadAll(part.Body)))
}

var mailto = regexp.MustCompile(`<(mailto:[^>]*)>`)

// Mailtos returns the mail that a client prepares for each mailto: link in [Mail.Text].
func (m Mail) Mailtos() (prepared []Mail) {
	for _, match := range mailto.FindAllStringSubmatch(m.Text(), -1) {
		link := Must(url.Parse(match[1]))
		prepared = append(prepared, Mail("To: "+Must(url.PathUnescape(link.Opaque))+"\nSubject: "+link.Query().Get("subject")+"\n\n"))
	}
	return prepared
}
