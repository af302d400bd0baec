package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"bayesmilter/internal/policy"
)

const recipientsTable = "recipients"

func modeSettings(in key, r *policy.Rule) []setting {
	return []setting{
		{key: in.with("shadow"), example: "true", value: boolean(&r.Shadow)},
		{key: in.with("enforce_percent"), example: "25", value: whole(&r.EnforcePercent, 0, 100)},
	}
}

func thresholdSettings(in key, t *policy.Thresholds) []setting {
	return []setting{
		{key: in.with("tag"), example: "5.0", value: threshold(&t.Tag)},
		{key: in.with("quarantine"), example: "10.0", value: threshold(&t.Quarantine)},
		{key: in.with("reject"), example: "15.0", value: threshold(&t.Reject)},
	}
}

// ruleSettings returns the keys of one [recipients."NAME"] table.
func (c *Config) ruleSettings(name string, r *policy.Rule) []setting {
	in := key{recipientsTable, name}
	return slices.Concat(modeSettings(in, r), thresholdSettings(in, &r.Thresholds), c.listSettings(name))
}

// readRules completes each recipient's rule: a mailbox inherits from its domain,
// and a domain from the site.
func (c *Config) readRules(f *file) error {
	p := &c.Policy
	if err := checkOrder(f, key{"actions"}, p.Thresholds); err != nil {
		return err
	}
	written, err := recipientNames(f)
	if err != nil || len(written) == 0 {
		return err
	}
	p.Recipients = make(map[string]policy.Rule, len(written))
	for _, mailboxes := range []bool{false, true} {
		for _, r := range written {
			if strings.Contains(r.name, "@") != mailboxes {
				continue
			}
			rule := p.RuleFor(r.name) // the site's, for a domain
			if err := readTable(f, r.key, c.ruleSettings(r.key[1], &rule)); err != nil {
				return err
			}
			if err := checkOrder(f, r.key, rule.Thresholds); err != nil {
				return err
			}
			// Whoever names one mailbox means it, not a chance of it.
			if mailboxes && f.get(r.key.with("shadow")) == false && f.get(r.key.with("enforce_percent")) == nil {
				rule.EnforcePercent = 100
			}
			p.Recipients[r.name] = rule
		}
	}
	return nil
}

// A recipient is a table's key as written, and the name that policy knows it by.
type recipient struct {
	key  key
	name string
}

func recipientNames(f *file) ([]recipient, error) {
	form := errors.New(`write a table for each domain or address, with the name in quotes, like [recipients."example.org"]`)
	top := key{recipientsTable}
	if _, ok := f.get(top).(table); !ok && f.get(top) != nil {
		return nil, f.errorAt(top, form)
	}
	var all []recipient
	lines := map[string]int{}
	for _, written := range f.names(top) {
		k := top.with(written)
		t, ok := f.get(k).(table)
		for _, v := range t {
			// Without quotes, TOML takes a domain's dots for tables in tables.
			if _, nested := v.(table); nested && !strings.Contains(written, ".") {
				ok = false
			}
		}
		if !ok {
			return nil, f.errorAt(k, form)
		}
		name, err := policy.ParseRecipient(written)
		if err != nil {
			return nil, f.errorAt(k, err)
		}
		if line, seen := lines[name]; seen {
			return nil, f.errorAt(k, fmt.Errorf("line %d has a table for %s too; merge the two", line, name))
		}
		lines[name] = f.line(k)
		all = append(all, recipient{k, name})
	}
	return all, nil
}

// checkOrder blames the one of two thresholds that the table itself sets.
func checkOrder(f *file, in key, t policy.Thresholds) error {
	misordered := t.Misordered()
	if misordered == nil {
		return nil
	}
	blamed := in.with(misordered.Stronger.String())
	if f.get(blamed) == nil {
		blamed = in.with(misordered.Milder.String())
	}
	return f.errorAt(blamed, misordered)
}
