package policy

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/emersion/go-msgauth/authres"

	"bayesmilter/internal/domain"
)

// A proof is what the site's own verifier found out about a message's sender.
type proof struct {
	dmarc, dkim, spf []string // the domains that passed
	dmarcFailed      bool
}

// readProof reads Authentication-Results values (RFC 8601), top first.
//
// A sender can write such a header under our verifier's name, but only below
// the verifier's own. So the topmost one under that name is believed, and no
// other. The exception is a lone dmarc=none, by which a DMARC milter defers to
// the SPF and DKIM checks that ran before it: then the topmost report of each
// method counts.
func readProof(authservID string, headers []string) proof {
	var p proof
	var reported methods
	deferred := false
	for _, header := range headers {
		id, results, err := authres.Parse(withoutFreeText(header))
		if id != "" && !strings.EqualFold(id, authservID) {
			continue
		}
		if id == "" || err != nil || !spellsOut(header, authservID) {
			break // it may be our verifier's, and then all below it may be forged
		}
		reported = p.add(results, reported)
		if deferred = deferred || defers(results); !deferred {
			break
		}
	}
	return p
}

// spellsOut reports whether the name stands in the header as it is. Whatever
// deletes forged headers looks for that, and would miss a name that is broken
// up by quotes or written with a letter that only folds to ours.
func spellsOut(header, name string) bool {
	lower := func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}
	return strings.Contains(strings.Map(lower, header), strings.Map(lower, name))
}

type methods struct{ dmarc, dkim, spf bool }

// add takes the results of the methods that no higher header has reported.
func (p *proof) add(results []authres.Result, above methods) methods {
	reported := above
	for _, result := range results {
		switch r := result.(type) {
		case *authres.DMARCResult:
			reported.dmarc = true
			if !above.dmarc {
				p.dmarc = appendPassed(p.dmarc, r.Value, r.From)
				p.dmarcFailed = p.dmarcFailed || r.Value == authres.ResultFail
			}
		case *authres.DKIMResult:
			reported.dkim = true
			if !above.dkim {
				p.dkim = appendPassed(p.dkim, r.Value, cmp.Or(r.Domain, r.Identifier))
			}
		case *authres.SPFResult:
			reported.spf = true
			if !above.spf {
				p.spf = appendPassed(p.spf, r.Value, r.From)
			}
		}
	}
	return reported
}

func defers(results []authres.Result) bool {
	if len(results) != 1 {
		return false
	}
	r, ok := results[0].(*authres.DMARCResult)
	return ok && r.Value == authres.ResultNone
}

func appendPassed(domains []string, value authres.ResultValue, identity string) []string {
	domain := domain.ASCII(identity[strings.LastIndexByte(identity, '@')+1:])
	if value != authres.ResultPass || domain == "" {
		return domains
	}
	return append(domains, domain)
}

// author reports whether the domain of the From address is authenticated.
func (p proof) author(domain string) bool {
	return !p.dmarcFailed && (slices.Contains(p.dmarc, domain) || aligned(p.dkim, domain) || aligned(p.spf, domain))
}

// envelope reports whether the domain of the envelope sender is authenticated.
// DKIM does not cover the envelope: anyone can send a signed mail again under
// another one.
func (p proof) envelope(domain string) bool { return aligned(p.spf, domain) }

// aligned is DMARC's relaxed alignment, RFC 7489 section 3.1.
func aligned(passed []string, host string) bool {
	return slices.ContainsFunc(passed, func(d string) bool { return domain.Registered(d) == domain.Registered(host) })
}

// withoutFreeText drops comments and turns quoted strings into single words.
// Verifiers repeat the sender's own text in both, and authres would take a
// "; dkim=pass" in there for a result.
func withoutFreeText(header string) string {
	var b strings.Builder
	depth, quoted, escaped := 0, false, false
	for _, r := range header {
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
