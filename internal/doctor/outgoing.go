package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
)

// sampleSize is how many of the newest verdicts stand for a client's mail.
const sampleSize = 2000

// traffic counts the mail that we filtered from some clients.
type traffic struct {
	own      int // from one of the site's domains, or to another site
	tagged   int // of its own, with tag or stronger
	incoming int
}

// trafficOf sorts verdicts by their envelopes.
func (e *exam) trafficOf(ctx context.Context, records []history.Record) (t traffic, err error) {
	var addresses []string
	for _, r := range records {
		addresses = append(append(addresses, r.Sender), r.Recipients...)
	}
	if len(addresses) == 0 {
		return t, nil
	}
	hosted, err := e.instance.Hosted(ctx, e.postfix, addresses)
	if err != nil {
		return t, err
	}
	for _, r := range records {
		switch leaves := slices.ContainsFunc(r.Recipients, func(to string) bool { return !hosted(to) }); {
		case leaves || r.Sender != "" && hosted(r.Sender):
			if t.own++; r.Action >= policy.Tag {
				t.tagged++
			}
		case r.Sender != "": // a bounce can come from anywhere
			t.incoming++
		}
	}
	return t, nil
}

// recent returns the newest verdicts on clients whose address starts with a
// text, as far as keep wants them and they are still filtered.
func (e *exam) recent(client string, keep func(netip.Addr) bool) ([]history.Record, error) {
	if e.Search == nil {
		return nil, history.ErrOff
	}
	page, err := e.Search(history.Query{Client: client, Limit: sampleSize})
	return slices.DeleteFunc(page.Records, func(r history.Record) bool {
		ip, err := netip.ParseAddr(r.Client)
		_, exempt := e.Config.Policy.Exempt(ip, "")
		return err != nil || exempt || !keep(ip)
	}), err
}

// ownMail finds webmail and other programs on this machine whose mail is
// filtered, since they send over SMTP without a login. It also returns the
// networks that its fix trusts. Only history can tell them from fetchmail or a
// proxy, whose mail must be filtered.
func (e *exam) ownMail(ctx context.Context) (found []Finding, trust []string) {
	const remedy = "Have them log in or use sendmail."
	var records []history.Record
	var failure error
	own := ownAddresses()
	for _, client := range append([]string{"127.", "::1"}, own...) {
		some, err := e.recent(client, func(ip netip.Addr) bool { return ip.IsLoopback() || slices.Contains(own, ip.String()) })
		records, failure = append(records, some...), errors.Join(failure, err)
	}
	t, err := e.trafficOf(ctx, records)
	if _, trusted := e.Config.Policy.Exempt(netip.MustParseAddr("127.0.0.1"), ""); !trusted && (failure != nil || err != nil) {
		return []Finding{{
			Level: Advice,
			Text:  "Mail that programs on this machine send over SMTP without a login is filtered, and history cannot tell whether there is any.",
			Note:  remedy + " Or, if no incoming mail arrives that way, add 127.0.0.1 and ::1 to trusted_networks.",
		}}, nil
	}
	if t.own == 0 {
		return nil, nil
	}
	f := Finding{Level: Advice, Text: fmt.Sprintf("Programs on this machine, such as webmail, send over SMTP without a login, "+
		"so their mail is filtered: %d lately, of which %d counted as spam.", t.own, t.tagged)}
	if t.tagged > 0 {
		f.Level = Problem
	}
	if t.incoming > 0 || e.anySets("smtpd_proxy_filter") {
		f.Note = remedy + " Incoming mail arrives from this machine too, so trusting it would let spam in."
		return []Finding{f}, nil
	}
	for _, r := range records {
		trust = append(trust, r.Client)
	}
	slices.Sort(trust)
	trust = slices.Compact(trust)
	f.Fix = e.trust(trust)
	return []Finding{e.thenReload(f)}, trust
}

// trust adds to trusted_networks.
func (e *exam) trust(networks []string) string {
	var all []string
	for _, network := range e.Config.Policy.TrustedNetworks {
		all = append(all, network.String())
	}
	return e.setConfig("trusted_networks", append(all, networks...)...)
}
