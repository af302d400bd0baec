package doctor

import (
	"context"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"

	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/postfix"
)

// relays finds other machines whose outgoing mail is filtered. Its fix keeps
// what an earlier one has trusted.
func (e *exam) relays(ctx context.Context, trustedAlready []string) []Finding {
	var missing []string
	var records []history.Record
	for i, network := range relayNetworks(postfix.SplitList(e.postfix.Main["mynetworks"])) {
		if i == 0 {
			records, _ = e.recent("", netip.Addr.IsValid) // without history, the note has to do
		}
		covers := func(t netip.Prefix) bool { return t.Bits() <= network.Bits() && t.Contains(network.Addr()) }
		if slices.ContainsFunc(e.Config.Policy.TrustedNetworks, covers) || slices.Contains(missing, network.String()) {
			continue
		}
		elsewhere := func(r history.Record) bool { return !network.Contains(netip.MustParseAddr(r.Client)) }
		if t, _ := e.trafficOf(ctx, slices.DeleteFunc(slices.Clone(records), elsewhere)); t.incoming == 0 {
			missing = append(missing, network.String())
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return []Finding{e.thenReload(Finding{
		Level: Advice,
		Text:  "mynetworks lets " + strings.Join(missing, ", ") + " relay, but trusted_networks does not cover that, so outgoing mail from there is filtered.",
		Fix:   e.trust(slices.Concat(trustedAlready, missing)),
		Note:  "History shows no incoming mail from there. Leave out any network that does pass it on, such as a backup MX's.",
	})}
}

// relayNetworks returns the other machines that mynetworks names. This one is
// left to [exam.ownMail].
func relayNetworks(patterns []string) []netip.Prefix {
	var networks, excepted []netip.Prefix
	for _, pattern := range expandFiles(patterns) {
		written, except := strings.CutPrefix(pattern, "!")
		network, err := policy.ParseNetwork(written)
		switch {
		case err != nil || isThisMachine(network) || network.Addr().IsLinkLocalUnicast():
		case except:
			excepted = append(excepted, network)
		// trusted_networks has no exceptions, and trusting too much lets spam in.
		case !slices.ContainsFunc(excepted, network.Overlaps):
			networks = append(networks, network)
		}
	}
	return networks
}

// expandFiles replaces "/file" by its words, and "type:/file" by the keys in
// the table's source. Tables in a database are beyond us.
func expandFiles(patterns []string) []string {
	var expanded []string
	for _, pattern := range patterns {
		start := strings.Index(pattern, ":/") + 1
		if !strings.HasPrefix(pattern[start:], "/") {
			expanded = append(expanded, pattern)
			continue
		}
		text, _ := os.ReadFile(pattern[start:]) // what cannot be read gives no advice
		for line := range strings.Lines(string(text)) {
			line, _, _ = strings.Cut(line, "#")
			words := postfix.SplitList(line)
			if start > 0 {
				words = words[:min(len(words), 1)]
			}
			expanded = append(expanded, words...)
		}
	}
	return expanded
}

func isThisMachine(network netip.Prefix) bool {
	ip := network.Addr().Unmap()
	return ip.IsLoopback() || network.IsSingleIP() && slices.Contains(ownAddresses(), ip.String())
}

// ownAddresses returns this machine's, other than loopback and link-local ones.
func ownAddresses() (own []string) {
	all, _ := net.InterfaceAddrs() // without them, only loopback is known
	for _, address := range all {
		if network, err := netip.ParsePrefix(address.String()); err == nil && network.Addr().IsGlobalUnicast() {
			own = append(own, network.Addr().String())
		}
	}
	return own
}
