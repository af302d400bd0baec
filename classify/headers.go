package classify

import (
	"strconv"
	"strings"

	"bayesmilter/internal/domain"
	"bayesmilter/mime"
)

// addHeaders adds who sent a message, with what, and which way it came.
func (x *extractor) addHeaders(headers []mime.Header) {
	if len(headers) == 0 {
		return
	}
	var from string
	for _, h := range headers {
		if h.Name == "from" {
			from = addressDomain(h.Value)
			break
		}
	}
	names, route := x.family("header"), x.family("route")
	var before string
	var others, hops, recipients int
	viaSender := false
	for _, h := range headers {
		if h.Name == "received" {
			if hops++; hops > maxReceived {
				continue
			}
			viaSender = viaSender || strings.Contains(h.Value, from)
		} else if others++; others > maxHeaders {
			continue
		}
		x.addNamed(names, h.Name)
		if before != "" {
			x.addNamed(names, h.Name, " after ", before)
		}
		before = h.Name
		x.addValue(h)
		switch h.Name {
		case "to", "cc":
			recipients += strings.Count(h.Value, "@")
			fallthrough
		case "message-id", "reply-to":
			x.addNamed(route, h.Name, either(addressDomain(h.Value) == from, " is", " is not"), " in the sender's domain")
		}
	}
	x.addNamed(route, rough(recipients), " recipients")
	x.addNamed(route, strconv.Itoa(min(hops, maxReceived)), " hops")
	if hops > 0 && from != "" {
		x.addNamed(route, either(viaSender, "a", "no"), " hop in the sender's domain")
	}
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// addValue adds what a header says, in the family of its name. Of a header that
// is not listed here, only the name counts.
func (x *extractor) addValue(h mime.Header) {
	f := x.family(h.Name)
	switch h.Name {
	case "received":
		path, _, _ := strings.Cut(h.Value, ";")
		x.addWords(f, path, maxReceivedWords, true)
	case "from", "to", "cc", "reply-to", "x-mailer", "user-agent":
		x.addWords(f, h.Value, maxAddressWords, false)
		x.addPattern(f, h.Value, false)
	case "date":
		if zone := strings.LastIndexAny(h.Value, "+-"); zone >= 0 && len(h.Value) >= zone+5 && isASCII(h.Value[zone:zone+5]) {
			x.addNamed(f, "zone ", h.Value[zone:zone+5])
		}
		x.addPattern(f, h.Value, false)
	case "message-id":
		local, host, _ := strings.Cut(h.Value, "@")
		x.addWords(f, host, maxHeaderWords, false)
		x.addPattern(f, local, true)
		x.addPattern(f, local, false)
	case "content-type":
		x.addWords(f, h.Value, maxHeaderWords, false)
	}
}

// addPattern adds the shape of a value, which tells the program that wrote it:
// a run of letters or digits becomes a, A or 0 or, with lengths, its length.
func (x *extractor) addPattern(f family, value string, lengths bool) {
	pattern, run := x.run[:0], 0
	for i := 0; i < len(value) && len(pattern) < maxPatternBytes; i++ {
		c := value[i]
		switch {
		case c >= '0' && c <= '9':
			c = '0'
		case c >= 'A' && c <= 'Z':
			c = 'A'
		case c >= 'a' && c <= 'z', c > '~':
			c = 'a'
		}
		if lengths && (c == '0' || c == 'A' || c == 'a') {
			run++
			continue
		}
		if run > 0 {
			pattern, run = strconv.AppendInt(pattern, int64(run), 10), 0
		}
		if len(pattern) == 0 || pattern[len(pattern)-1] != c {
			pattern = append(pattern, c)
		}
	}
	if run > 0 {
		pattern = strconv.AppendInt(pattern, int64(run), 10)
	}
	x.run = pattern
	x.addNamed(f, either(lengths, "lengths ", "pattern "), string(pattern))
}

// addressDomain returns the registered domain of the last address in a header.
func addressDomain(value string) string {
	host := value[strings.LastIndexByte(value, '@')+1:]
	if end := strings.IndexAny(host, ">,) "); end >= 0 {
		host = host[:end]
	}
	return domain.Registered(domain.ASCII(host))
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > '~' })
}
