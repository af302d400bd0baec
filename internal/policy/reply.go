package policy

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Reply is the SMTP answer to a rejected message.
type Reply struct {
	Code     int    // 550
	Enhanced string // "5.7.1", of the same class as Code
	Text     string // printable ASCII; a % is not yet escaped for the milter protocol
}

func (r Reply) String() string { return fmt.Sprintf("%d %s %s", r.Code, r.Enhanced, r.Text) }

// maxReply is the longest reply line without its CRLF, RFC 5321 section 4.5.3.1.5.
const maxReply = 510

var (
	replyLine    = regexp.MustCompile(`(?s)^([45][0-5][0-9]) +(.+)$`)
	enhancedCode = regexp.MustCompile(`^[0-9]\.[0-9]{1,3}\.[0-9]{1,3}$`)
)

// ParseReply reads a reply such as "550 5.7.1 Message refused as spam". Without
// an enhanced code it gets x.7.1. It refuses what Postfix would replace by a 451.
func ParseReply(s string) (Reply, error) {
	parts := replyLine.FindStringSubmatch(strings.TrimSpace(s))
	if parts == nil {
		return Reply{}, errors.New(`write a 5xx or 4xx code and a text, like "550 5.7.1 Message refused as spam"`)
	}
	class := parts[1][:1]
	r := Reply{Enhanced: class + ".7.1", Text: parts[2]}
	r.Code, _ = strconv.Atoi(parts[1])
	if first, rest, _ := strings.Cut(r.Text, " "); first[0] >= '0' && first[0] <= '9' && strings.Contains(first, ".") {
		r.Enhanced, r.Text = first, strings.TrimSpace(rest)
	}
	switch {
	case !enhancedCode.MatchString(r.Enhanced) || r.Enhanced[:1] != class:
		return Reply{}, fmt.Errorf("the enhanced code %q does not go with %d; use %s.7.1", r.Enhanced, r.Code, class)
	case r.Text == "":
		return Reply{}, errors.New("add a text after the codes, so that the sender learns why")
	case strings.ContainsFunc(r.Text, func(c rune) bool { return c < ' ' || c > '~' }):
		return Reply{}, errors.New("an SMTP reply is one line of ASCII; remove the other characters")
	case len(r.String()) > maxReply:
		return Reply{}, fmt.Errorf("an SMTP reply has at most %d characters; shorten the text", maxReply)
	}
	return r, nil
}
