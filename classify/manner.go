package classify

import (
	"slices"
	"strings"
	"unicode"

	"bayesmilter/internal/domain"
	"bayesmilter/mime"
)

// addManner adds the habits by which a stranger gets attention or an answer, and
// which hold in any language.
func (x *extractor) addManner(f family, d *mime.Document, name string) {
	note := func(has bool, trait string) {
		if has {
			x.addNamed(f, trait)
		}
	}
	subject, to := withoutListTag(d.Subject), strings.ToLower(d.Header("to"))
	note(!isReply(d) && d.Header("message-id") != "" && hasPrefixFold(subject, "re:") && !quotes(d.Text), "Re: without a reply")
	note(isShouted(subject), "subject in capitals")
	note(isShouted(name) && strings.Contains(name, " "), "name in capitals")
	note(strings.ContainsFunc(name, isOrnamental) || strings.ContainsFunc(subject, isOrnamental), "ornamental letters")
	note(to != "" && !strings.Contains(to, "@"), "recipients undisclosed")

	recipient := firstAddress(to)
	if recipient == "" {
		return
	}
	local, _, _ := strings.Cut(recipient, "@")
	site := addressDomain(recipient)
	note(site != addressDomain(x.sender) && !domain.IsPublicProvider(site) &&
		(strings.Contains(strings.ToLower(name), site) || strings.Contains(strings.ToLower(subject), site)),
		"name or subject has the recipient's domain")
	note(strings.ContainsAny(local, ".-_") && greets(d.Text, local), "greets the recipient's address")
	fragment := "#" + recipient // which the page reads, to fill in its login form
	note(slices.ContainsFunc(d.Links, func(l mime.Link) bool { return strings.HasSuffix(l.URL, fragment) }), "a link hands on the recipient's address")
}

// isReply is no trait of its own: anybody can claim to answer a message.
func isReply(d *mime.Document) bool {
	return d.Header("in-reply-to") != "" || d.Header("references") != ""
}

// addWayBack adds whether an answer is to go to a free mailbox other than the
// sender's. Fraud needs one, since the account that sends it is soon closed.
func (x *extractor) addWayBack(f family, d *mime.Document) {
	isOther := func(address string) bool {
		return address != "" && address != x.sender && domain.IsPublicProvider(addressDomain(address))
	}
	if isOther(strings.ToLower(firstAddress(d.Header("reply-to")))) {
		x.addNamed(f, "replies go to another free mailbox")
	} else if written := strings.ToLower(firstAddress(d.Text)); isOther(written) && !isReply(d) && !strings.Contains(strings.ToLower(d.Header("to")), written) {
		x.addNamed(f, "text gives another free mailbox")
	}
}

// firstAddress returns the first address in a text, or "".
func firstAddress(text string) string {
	at := strings.IndexByte(text, '@')
	if at < 0 {
		return ""
	}
	ends := func(r rune) bool {
		return r > 'z' || asciiKinds[r] != word && asciiKinds[r] != number && !strings.ContainsRune(".-_+", r)
	}
	local := text[len(strings.TrimRightFunc(text[:at], func(r rune) bool { return !ends(r) })):at]
	host := text[at+1:]
	if end := strings.IndexFunc(host, ends); end >= 0 {
		host = host[:end]
	}
	if host = strings.TrimRight(host, "."); local == "" || !strings.Contains(host, ".") {
		return ""
	}
	return text[at-len(local) : at+1+len(host)]
}

func withoutListTag(subject string) string {
	if _, rest, ok := strings.Cut(subject, "] "); ok && subject[0] == '[' {
		return rest
	}
	return subject
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// quotes reports whether a text repeats another message, in any mail program's way.
func quotes(text string) bool {
	return strings.HasPrefix(text, ">") || strings.Contains(text, "\n>") || strings.Contains(text, "wrote:") || strings.Contains(text, "From:")
}

// isShouted reports whether a line has many capitals and no other letter.
func isShouted(line string) bool {
	capitals := 0
	for _, r := range line {
		if unicode.IsUpper(r) {
			capitals++
		} else if unicode.IsLetter(r) {
			return false
		}
	}
	return capitals >= shoutedLetters
}

// greets reports whether a text's second word is a local part, as in "Dear j.smith".
func greets(text, local string) bool {
	_, rest, _ := strings.Cut(text[:min(len(text), greetingBytes)], " ")
	return hasPrefixFold(rest, local)
}

// isOrnamental reports whether r is a mathematical or an enclosed letter, as
// spammers use to get bold type where there is no markup.
func isOrnamental(r rune) bool { return r >= 0x1D400 && r <= 0x1D7FF || r >= 0x1F110 && r < 0x1F18A }
