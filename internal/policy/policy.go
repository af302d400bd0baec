// Package policy decides what is done with a scored message, and how it is
// marked. Everything here is a pure function of the configuration and the input.
package policy

import (
	"net/netip"

	"bayesmilter/internal/signals"
)

// A Policy is a site's choices. It is not changed once in use, and is then safe
// for concurrent use.
type Policy struct {
	Rule                       // for recipients without one of their own
	Recipients map[string]Rule // complete rules, keyed by [ParseRecipient]

	TrustedNetworks []netip.Prefix // clients whose mail is not filtered

	Lists      Lists
	Blocked    Action // what the block list does
	AuthservID string // the verifier whose Authentication-Results are believed

	Signals     signals.Weights
	SignalLimit Action // the strongest action that signals can bring about

	HeaderPrefix string
	SubjectTag   string // "" leaves subjects alone
	Reply        Reply
}

// Default returns the policy of a site without a config.
func Default() Policy {
	return Policy{
		Rule:         Rule{Shadow: true, EnforcePercent: 100, Thresholds: Thresholds{Tag: At(5)}},
		Blocked:      Reject,
		Signals:      signals.DefaultWeights(),
		SignalLimit:  Tag,
		HeaderPrefix: "X-Spam-",
		Reply:        Reply{Code: 550, Enhanced: "5.7.1", Text: "Message refused as spam"},
	}
}

// Input is what is known of a message. Addresses may come as the client wrote
// them, in angle brackets and any case. Outside SMTP the envelope is empty.
type Input struct {
	Score  float64
	Raised float64 // how much of the score is from signals
	GTUBE  bool
	Ready  bool // the model has enough lessons to be trusted beyond a tag
	Failed bool // there is no score

	Client     netip.Addr
	SASL       string // the name that the client logged in with
	Sender     string // of the envelope
	Recipients []string

	From        string   // the address in the From header
	SeveralFrom bool     // there is more than one such header
	AuthResults []string // Authentication-Results values, top first, not RFC 2047-decoded
}

// A Reason says what settled a verdict's action.
type Reason string

// The reasons.
const (
	ByScore       Reason = "score"
	ByGTUBE       Reason = "gtube"
	ByList        Reason = "list"            // see [Verdict.Entry]
	NotReady      Reason = "not-ready"       // lowered to tag
	BySignals     Reason = "signals"         // lowered to [Policy.SignalLimit]
	RoleRecipient Reason = "postmaster"      // lowered to tag, for postmaster@ or abuse@
	Authenticated Reason = "authenticated"   // not filtered
	TrustedClient Reason = "trusted-network" // not filtered
	Failed        Reason = "failed"          // accepted without a score
)

// A Verdict is the decision on one message.
type Verdict struct {
	Score      float64    `json:"score"`  // as printed
	Action     Action     `json:"action"` // in shadow, what would have been done
	Mode       Mode       `json:"mode"`
	Reason     Reason     `json:"reason"`
	Entry      Entry      `json:"entry,omitzero"` // the list entry that matched
	Thresholds Thresholds `json:"thresholds"`     // the mildest of the recipients'
	VIP        bool       `json:"vip,omitempty"`

	// Whoever scored the message adds these.
	Model   string           `json:"model,omitempty"`   // the name of its version
	Own     float64          `json:"own,omitempty"`     // the part of the score that is from the recipient's own lessons
	Signals []signals.Signal `json:"signals,omitempty"` // those that fired, whose weights are in the score
	Precise float64          `json:"-"`                 // the score before rounding
}

// Applied returns the action that is carried out: none, in shadow.
func (v Verdict) Applied() Action {
	if v.Mode != Enforce {
		return None
	}
	return v.Action
}

// Filtered reports whether the message was subject to the filter at all.
func (v Verdict) Filtered() bool { return v.Reason != Authenticated && v.Reason != TrustedClient }

// Exempt reports whether and why a client's mail is not filtered. It needs no
// score, so that such mail need not be read.
func (p *Policy) Exempt(client netip.Addr, sasl string) (Reason, bool) {
	if sasl != "" {
		return Authenticated, true
	}
	client = client.Unmap().WithZone("")
	for _, network := range p.TrustedNetworks {
		if network.Contains(client) {
			return TrustedClient, true
		}
	}
	return "", false
}

// Decide returns the verdict on a message.
func (p *Policy) Decide(in Input) Verdict {
	mode, thresholds, role := p.audience(in.Recipients)
	v := Verdict{Score: Round(in.Score), Mode: mode, Thresholds: thresholds}
	if reason, exempt := p.Exempt(in.Client, in.SASL); exempt {
		v.Reason = reason
		return v
	}
	if in.Failed {
		v.Score, v.Reason = 0, Failed
		return v
	}

	v.Reason, v.Action = ByScore, thresholds.reached(v.Score)
	if in.GTUBE {
		v.Reason = ByGTUBE
	} else if !in.Ready && v.Action > Tag {
		v.Reason, v.Action = NotReady, Tag
	} else if most := max(thresholds.Action(in.Score-in.Raised), thresholds.upTo(p.SignalLimit)); v.Action > most {
		v.Reason, v.Action = BySignals, most
	}
	if entry, everyone := p.listed(&in); entry.List != "" {
		listed := None
		if entry.List == Block {
			listed = p.Blocked
		}
		if everyone || listed <= v.Action {
			v.Reason, v.Action, v.Entry, v.VIP = ByList, listed, entry, entry.List == VIP
		}
	}
	if role && v.Action > Tag {
		v.Reason, v.Action = RoleRecipient, Tag
	}
	return v
}

// Why puts the reason into words.
func (v Verdict) Why() string {
	switch v.Reason {
	case ByList:
		return "the list entry " + v.Entry.String()
	case ByGTUBE:
		return "the GTUBE test string"
	case NotReady:
		return "the model is not ready, so mail is at most tagged"
	case BySignals:
		return "signals raised the score, and signals.max_action limits what they do"
	case RoleRecipient:
		return "mail to postmaster@ or abuse@ is at most tagged"
	case Authenticated:
		return "the sender logged in, so the mail is not filtered"
	case TrustedClient:
		return "the client is in trusted_networks, so the mail is not filtered"
	case Failed:
		return "scoring failed, so the mail was accepted"
	}
	if v.Action == None {
		return "the score reaches no threshold"
	}
	return "the score reaches the " + v.Action.String() + " threshold, " + v.Thresholds.Of(v.Action).String()
}

// upTo returns the strongest action that is on and within a limit, or else tag.
func (t Thresholds) upTo(limit Action) Action {
	for limit > Tag && !t.Of(limit).On {
		limit--
	}
	return max(limit, Tag)
}
