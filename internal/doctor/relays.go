package doctor

import (
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/postfix"
)

func (e *exam) relays() []Finding {
	trusted := e.Config.Policy.TrustedNetworks
	var all, missing []string
	for _, network := range trusted {
		all = append(all, network.String())
	}
	for _, network := range relayNetworks(postfix.SplitList(e.postfix.Main["mynetworks"])) {
		covers := func(t netip.Prefix) bool { return t.Bits() <= network.Bits() && t.Contains(network.Addr()) }
		if !slices.ContainsFunc(trusted, covers) && !slices.Contains(missing, network.String()) {
			missing = append(missing, network.String())
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return []Finding{e.thenReload(Finding{
		Level: Advice,
		Text:  "mynetworks lets " + strings.Join(missing, ", ") + " relay, but trusted_networks does not cover that, so outgoing mail from there is filtered.",
		Fix:   e.setConfig("trusted_networks", append(all, missing...)...),
		Note:  "Leave out any network that passes incoming mail on to this machine.",
	})}
}

// relayNetworks returns the other machines that mynetworks names. This one is
// left out: incoming mail comes from it too, through fetchmail or a proxy.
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
	own, _ := net.InterfaceAddrs() // without them, only loopback is known
	return ip.IsLoopback() || network.IsSingleIP() && slices.ContainsFunc(own, func(a net.Addr) bool {
		return strings.HasPrefix(a.String(), ip.String()+"/")
	})
}
