// Package proof reads what a site's SPF, DKIM and DMARC verifier found out about
// a message's sender. It verifies nothing itself.
package proof

import (
	"slices"

	"bayesmilter/internal/domain"
)

// A Proof is the verifier's results for one message. The zero value proves
// nothing. Its methods take hosts as [domain.ASCII] gives them.
type Proof struct {
	results []result
}

// Read takes the results from Authentication-Results values (RFC 8601), top
// first, that bear the verifier's name.
//
// A sender can write such a header too, but only below the verifier's own. So
// reading ends with the first header that settles the matter: one with a DKIM
// or DMARC result, or with none at all. A lone dmarc=none settles nothing: by
// it, a DMARC milter defers to all the checks that ran before it. Of each
// method, only the topmost report counts.
func Read(authservID string, headers []string) Proof {
	var p Proof
	if authservID == "" {
		return p
	}
	deferred := false
	for _, value := range headers {
		h, readable := parse(value)
		if h.verifier != "" && !sameVerifier(h.verifier, authservID) {
			continue
		}
		if !readable || !spellsOut(value, authservID) {
			break // it may be our verifier's, and then all below it may be forged
		}
		above := p
		for _, r := range h.results {
			// A DMARC milter runs after SPF's, so its header is never the lower one.
			misplaced := r.method == dmarc && r.value == pass && above.reports(spf)
			if !above.reports(r.method) && !misplaced {
				p.results = append(p.results, r)
			}
		}
		deferred = deferred || len(h.results) == 1 && h.results[0].method == dmarc && h.results[0].value == none
		if !deferred && (len(h.results) == 0 || p.reports(dkim) || p.reports(dmarc)) {
			break
		}
	}
	return p
}

// Verifier returns the name on the topmost header, or "". Anyone may have
// written it.
func Verifier(headers []string) string {
	if len(headers) == 0 {
		return ""
	}
	h, _ := parse(headers[0])
	return withoutQueueID(h.verifier)
}

func (p Proof) reports(method string) bool {
	return slices.ContainsFunc(p.results, func(r result) bool { return r.method == method })
}

func (p Proof) has(method, value string) bool {
	return slices.ContainsFunc(p.results, func(r result) bool { return r.method == method && r.value == value })
}

// aligned looks for a result under DMARC's relaxed alignment, RFC 7489 section 3.1.
func (p Proof) aligned(method, value, host string) bool {
	return host != "" && slices.ContainsFunc(p.results, func(r result) bool {
		return r.method == method && r.value == value && (r.host == host || domain.Registered(r.host) == domain.Registered(host))
	})
}

// Author reports whether the host of the From address is authenticated.
func (p Proof) Author(host string) bool {
	if host == "" || p.FailsDMARC() {
		return false
	}
	return slices.ContainsFunc(p.results, func(r result) bool { return r.method == dmarc && r.value == pass && r.host == host }) || p.Vouches(host)
}

// Envelope reports whether the host of the envelope sender is authenticated.
// DKIM does not cover the envelope: anyone can send a signed mail again under
// another one.
func (p Proof) Envelope(host string) bool { return p.aligned(spf, pass, host) }

// Vouches reports whether a host's domain signed or sent the message, whatever
// its From address.
func (p Proof) Vouches(host string) bool { return p.aligned(dkim, pass, host) || p.Envelope(host) }

// A Status is how a From address fared. The numbers are stored.
type Status uint8

// The statuses.
const (
	Unchecked Status = 0 // no signature was looked for, or a look-up failed
	Proven    Status = 1
	Unproven  Status = 2 // nothing speaks for the address, or against it
	Failed    Status = 3
)

// Status returns how the host of the From address fared.
func (p Proof) Status(host string) Status {
	switch {
	case p.Author(host):
		return Proven
	case p.Doubtful(host):
		return Unchecked
	case p.FailsDMARC(), p.aligned(dkim, fail, host), p.aligned(spf, fail, host):
		return Failed
	case p.reports(dkim), p.reports(dmarc):
		return Unproven
	}
	return Unchecked
}

// Doubtful reports whether a look-up for a host failed, so that a missing pass
// means nothing. One for another domain is no excuse, as a forger can break their own DNS.
func (p Proof) Doubtful(host string) bool {
	return slices.ContainsFunc(p.results, func(r result) bool {
		return r.value == temperror && (r.host == "" || domain.Registered(r.host) == domain.Registered(host))
	})
}

// SoftFails reports whether a host's domain says that the client is probably not its own.
func (p Proof) SoftFails(host string) bool { return p.aligned(spf, "softfail", host) }

// FailsDMARC reports whether the From address failed by its domain's own policy.
func (p Proof) FailsDMARC() bool { return p.has(dmarc, fail) }

// Forwarded reports whether the results show a forwarder: a valid ARC chain
// (RFC 8617), or an envelope sender that was rewritten by SRS.
func (p Proof) Forwarded() bool {
	return p.has(arc, pass) || slices.ContainsFunc(p.results, func(r result) bool { return r.rewritten })
}

// Features names what Bayes can learn from: the proven domain of the From
// address or else the lack of one, and another domain that signed. A bare pass
// is not among them, since spam passes as often as ham.
func (p Proof) Features(host string) []string {
	if len(p.results) == 0 {
		return nil
	}
	var names []string
	from := domain.Registered(host)
	switch p.Status(host) {
	case Proven:
		names = append(names, "from "+from)
	case Unproven:
		names = append(names, "none for "+from)
	case Failed:
		names = append(names, "failed", "failed for "+from)
	case Unchecked:
	}
	for _, r := range p.results {
		if r.method == dkim && r.value == pass && r.host != "" {
			if signer := domain.Registered(r.host); signer != from {
				return append(names, "signed by "+signer)
			}
		}
	}
	return names
}
