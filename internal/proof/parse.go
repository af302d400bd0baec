package proof

import (
	"strings"
	"unicode"

	"bayesmilter/internal/domain"
)

// The methods and values of RFC 8601, section 2.7, that matter here.
const (
	arc   = "arc"
	dkim  = "dkim"
	dmarc = "dmarc"
	spf   = "spf"

	pass      = "pass"
	fail      = "fail"
	none      = "none"
	temperror = "temperror"
)

type header struct {
	verifier string
	results  []result
}

type result struct {
	method, value string
	host          string // whom it is about; "" if it does not say
	rewritten     bool   // the envelope sender is an SRS address
}

// parse reads one value. It skips the properties that it has no use for, where
// go-msgauth's parser refuses a whole header over OpenARC's oldest-pass=0.
func parse(value string) (h header, readable bool) {
	name, clauses, _ := strings.Cut(withoutFreeText(value), ";")
	words := strings.Fields(name)
	if len(words) == 0 {
		return h, false
	}
	if h.verifier = words[0]; len(words) > 2 || len(words) == 2 && words[1] != "1" {
		return h, false
	}
	for clause := range strings.SplitSeq(lowerASCII(clauses), ";") {
		words := strings.Fields(clause)
		if len(words) == 0 || words[0] == none {
			continue
		}
		r, ok := parseResult(words)
		if !ok {
			return h, false
		}
		h.results = append(h.results, r)
	}
	return h, true
}

func parseResult(words []string) (r result, ok bool) {
	if r.method, r.value, ok = strings.Cut(words[0], "="); !ok {
		return r, false
	}
	r.method = strings.TrimSuffix(r.method, "/1")
	for _, word := range words[1:] {
		property, identity, _ := strings.Cut(word, "=")
		switch {
		case r.method == spf && property == "smtp.mailfrom":
			r.rewritten = IsSRS(identity)
		case r.method == dmarc && property == "header.from":
		case r.method == dkim && (property == "header.d" || property == "header.i" && r.host == ""):
		default:
			continue
		}
		r.host = domain.ASCII(identity[strings.LastIndexByte(identity, '@')+1:])
	}
	return r, true
}

// IsSRS reports whether a forwarder made an envelope sender, by the Sender
// Rewriting Scheme.
func IsSRS(address string) bool {
	address = strings.ToLower(address)
	return strings.Contains(address, "srs0=") || strings.Contains(address, "srs1=") || strings.Contains(address, "+srs=")
}

func sameVerifier(written, authservID string) bool {
	return strings.EqualFold(written, authservID) || strings.EqualFold(withoutQueueID(written), authservID)
}

// withoutQueueID undoes the AuthservIDWithJobID of OpenDKIM and OpenDMARC.
func withoutQueueID(verifier string) string {
	name, _, _ := strings.Cut(verifier, "/")
	return name
}

// spellsOut reports whether the name stands in the header as it is. Whatever
// deletes forged headers looks for that, and would miss a name that is broken
// up by quotes or written with a letter that only folds to ours.
func spellsOut(value, name string) bool {
	return strings.Contains(lowerASCII(value), lowerASCII(name))
}

func lowerASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, s)
}

// withoutFreeText drops comments and turns quoted strings into single words.
// Verifiers repeat the sender's own text in both, where a
// "; dkim=pass" must not pass for a result.
func withoutFreeText(value string) string {
	var b strings.Builder
	b.Grow(len(value))
	depth, quoted, escaped := 0, false, false
	for _, r := range value {
		literal := escaped
		escaped = false
		switch {
		case !literal && r == '\\':
			escaped = true
		case !literal && !quoted && r == '(':
			depth++
		case depth > 0:
			if !literal && r == ')' {
				depth--
				b.WriteByte(' ')
			}
		case !literal && r == '"':
			quoted = !quoted
		case (literal || quoted || r > unicode.MaxASCII) && (r == ';' || unicode.IsSpace(r)):
			b.WriteByte('_')
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
