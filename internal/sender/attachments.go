package sender

import (
	"slices"
	"strings"
	"unicode"

	"bayesmilter/internal/signals"
	"bayesmilter/mime"
)

const rightToLeftOverride, endOfOverride = '\u202e', '\u202c'

// riskyAttachment returns the signal of the worst attachment, or one without a name.
func riskyAttachment(d *mime.Document) (worst signals.Signal) {
	// A program among many files is a piece of software or its source.
	const fewFiles = 2
	archived := 0
	for _, a := range d.Attachments {
		if a.Archived {
			archived++
		}
	}
	for _, a := range d.Attachments {
		name := visible(a.Name)
		stem, last := cutExtension(strings.ToLower(name))
		stem, inner := cutExtension(stem)
		// A message or a picture may be named after a site.
		runs := programs[last] && (last != "com" || a.Type == "" || strings.HasPrefix(a.Type, "application/"))
		_, turned, _ := strings.Cut(a.Name, string(rightToLeftOverride))
		turned, _, _ = strings.Cut(turned, string(endOfOverride))
		reversed := strings.Contains(turned, ".")
		switch {
		case reversed, stem != "" && (runs && decoys[inner] || (runs || wrappers[last]) && papers[inner]):
			return signals.Signal{Name: signals.DisguisedProgram, Arg: name}
		case a.PasswordForm:
			worst = signals.Signal{Name: signals.PasswordForm, Arg: name}
		case runs && worst.Name == "" && (!a.Archived || archived <= fewFiles):
			worst = signals.Signal{Name: signals.Program, Arg: name}
		}
	}
	return worst
}

// hasBareProgram reports whether a program is attached as people do not send them
// to each other: outside an archive, and not a script to work on.
func hasBareProgram(d *mime.Document) bool {
	return slices.ContainsFunc(d.Attachments, func(a mime.Attachment) bool {
		_, last := cutExtension(strings.ToLower(visible(a.Name)))
		return !a.Archived && programs[last] && !scripts[last]
	})
}

// cutExtension ignores the dots and spaces at a name's end, as Windows does.
func cutExtension(name string) (stem, extension string) {
	name = strings.TrimRightFunc(name, func(r rune) bool { return r == '.' || r == '_' || unicode.IsSpace(r) })
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return name, ""
	}
	return name[:dot], name[dot+1:]
}

// visible drops the characters that take no room or turn text around.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Cc) {
			return -1
		}
		return r
	}, text)
}
