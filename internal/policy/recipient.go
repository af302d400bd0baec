package policy

import "slices"

// Separately is the reply that has a client send to a recipient in a transaction
// of its own, RFC 5321 section 4.5.3.1.10.
const Separately = "452 4.5.3 Too many recipients; send to this one separately"

// CheckRecipient says what becomes of one more recipient, given the envelope so
// far. It is refused, with a verdict, if it blocks the sender whatever the
// message may say. Otherwise it must wait if it blocks the sender and the others
// do not, or the reverse: at the end of the message the mildest would win.
func (p *Policy) CheckRecipient(in Input, recipient string) (refused *Verdict, wait bool) {
	if _, exempt := p.Exempt(in.Client, in.SASL); exempt {
		return nil, false
	}
	v, certain := p.byEnvelope(in, recipient)
	if certain && v.Applied() == Reject {
		return &v, false
	}
	if len(in.Recipients) == 0 {
		return nil, false
	}
	first, _ := p.byEnvelope(in, in.Recipients[0])
	return nil, first.Applied() != v.Applied()
}

// byEnvelope returns the verdict of the lists on mail to one recipient, and
// whether no From header or proof could make it milder.
func (p *Policy) byEnvelope(in Input, recipient string) (v Verdict, certain bool) {
	in.Recipients = []string{recipient}
	if v = p.Decide(in); v.Entry.List != Block {
		return Verdict{}, false
	}
	scopes := p.Lists.scopesOf(readAddress(recipient))
	own := slices.Index(scopes, p.Lists.scopes[v.Entry.Recipient])
	narrower := slices.ContainsFunc(scopes[:own], func(s *scope) bool { return s.mildest.List != "" })
	mildest := scopes[own].mildest
	return v, !narrower && (mildest.List == "" || !mildest.outranks(v.Entry))
}
