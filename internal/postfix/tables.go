package postfix

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

// postmap puts lines to a table, and returns each that it has with its answer.
func (in Instance) postmap(ctx context.Context, lines io.Reader, option, table string) (string, error) {
	out, err := in.pipe(ctx, lines, "postmap", option, "-", table)
	// Status 1 is for having found nothing, and for a fatal error too.
	if failed, ran := errors.AsType[*commandError](err); ran && failed.status == 1 && !strings.Contains(failed.said, "fatal:") {
		return "", nil
	}
	return out, err
}

// lookUp returns what a table has for those of the keys that are in it.
func (in Instance) lookUp(ctx context.Context, table string, keys []string) (map[string]string, error) {
	out, err := in.postmap(ctx, strings.NewReader(strings.Join(keys, "\n")+"\n"), "-q", table)
	if err != nil {
		return nil, err
	}
	found := map[string]string{}
	for line := range strings.Lines(out) {
		key, value, _ := strings.Cut(line, "\t")
		found[key] = strings.TrimSpace(value)
	}
	return found, nil
}

// Domain returns the part of an address after its last "@", in lower case.
func Domain(address string) string {
	return strings.ToLower(address[strings.LastIndexByte(address, '@')+1:])
}

// lineage returns a domain and its parents, in both ways that a table has them.
func lineage(domain string) (names []string) {
	for more := true; more; _, domain, more = strings.Cut(domain, ".") {
		names = append(names, domain, "."+domain)
	}
	return names
}

// Hosted returns which of some addresses are in a domain that Postfix takes mail
// for from anyone, as opposed to those that it only relays its own users' mail to.
func (in Instance) Hosted(ctx context.Context, c *Config, addresses []string) (func(address string) bool, error) {
	var names []string // relay_domains covers subdomains, so ask for the parents too
	for _, address := range addresses {
		names = append(names, lineage(Domain(address))...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	final, err := in.listed(ctx, c.Main["mydestination"]+" "+c.Main["virtual_alias_domains"]+" "+c.Main["virtual_mailbox_domains"], names)
	if err != nil {
		return nil, err
	}
	relayed, err := in.listed(ctx, c.Main["relay_domains"], names)
	if err != nil {
		return nil, err
	}
	return func(address string) bool {
		return !strings.Contains(address, "@") || slices.Contains(final, Domain(address)) ||
			slices.ContainsFunc(lineage(Domain(address)), func(name string) bool { return slices.Contains(relayed, name) })
	}, nil
}

// listed returns the words of a list of names, files and tables. A table gives
// only those of the candidates that it has.
func (in Instance) listed(ctx context.Context, list string, candidates []string) (words []string, err error) {
	for _, item := range SplitList(list) {
		switch {
		case strings.HasPrefix(item, "/"):
			text, err := os.ReadFile(item)
			if err != nil {
				return nil, err
			}
			words = append(words, SplitList(strings.ToLower(string(text)))...)
		case strings.Contains(item, ":"):
			found, err := in.lookUp(ctx, item, candidates)
			if err != nil {
				return nil, err
			}
			words = slices.AppendSeq(words, maps.Keys(found))
		default:
			words = append(words, strings.ToLower(item))
		}
	}
	return words, nil
}

// maxAliasDepth is more than sites use. Postfix itself allows 1,000.
const maxAliasDepth = 5

// Members returns, for those of the addresses that are virtual aliases or may
// have an extension, every address that they lead to.
func (in Instance) Members(ctx context.Context, c *Config, addresses []string) (map[string][]string, error) {
	targets := map[string][]string{}
	for depth, next := 0, addresses; depth < maxAliasDepth && len(next) > 0; depth++ {
		found, err := in.aliases(ctx, c, next)
		if err != nil {
			return nil, err
		}
		maps.Copy(targets, found)
		next = slices.DeleteFunc(slices.Concat(slices.Collect(maps.Values(found))...), func(a string) bool { return targets[a] != nil })
	}
	members := map[string][]string{}
	for _, address := range addresses {
		all := slices.Clone(targets[address])
		for i := 0; i < len(all); i++ {
			all = append(all, slices.DeleteFunc(slices.Clone(targets[all[i]]), func(a string) bool { return slices.Contains(all, a) })...)
		}
		if bare := withoutExtension(address, c.Main["recipient_delimiter"]); bare != address {
			all = append(all, bare)
		}
		if len(all) > 0 {
			members[address] = all
		}
	}
	return members, nil
}

// aliases takes one step through virtual_alias_maps: by address, or else by domain.
func (in Instance) aliases(ctx context.Context, c *Config, addresses []string) (map[string][]string, error) {
	keys := slices.Clone(addresses)
	for _, address := range addresses {
		keys = append(keys, "@"+Domain(address))
	}
	values := map[string]string{}
	for _, table := range slices.Backward(SplitList(c.Main["virtual_alias_maps"])) { // the first one wins
		found, err := in.lookUp(ctx, table, keys)
		if err != nil {
			return nil, err
		}
		maps.Copy(values, found)
	}
	targets := map[string][]string{}
	for _, address := range addresses {
		value := strings.ToLower(cmp.Or(values[address], values["@"+Domain(address)]))
		if strings.HasPrefix(value, "@") { // the same user in another domain
			value = strings.TrimSuffix(address, "@"+Domain(address)) + value
		}
		if value != "" {
			targets[address] = SplitList(value)
		}
	}
	return targets, nil
}
