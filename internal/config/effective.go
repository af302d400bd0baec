package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Effective returns every setting, defaults included, as a config file. Secrets
// in the cluster's URL are left out.
func (c *Config) Effective() string {
	public := *c
	public.Cluster.URL = c.Cluster.String()
	settings := public.settings()
	for _, name := range slices.Sorted(maps.Keys(c.Policy.Recipients)) {
		rule := c.Policy.Recipients[name]
		settings = append(settings, c.ruleSettings(name, &rule)...)
	}

	var b strings.Builder
	var current key
	for _, s := range settings {
		if in := s.key[:len(s.key)-1]; !slices.Equal(in, current) {
			fmt.Fprintf(&b, "\n[%s]\n", in)
			current = in
		}
		fmt.Fprintf(&b, "%s = %s\n", s.name(), s.show())
	}
	return b.String()
}

// String keeps a config that is printed by accident from giving away a password.
func (c *Config) String() string { return c.Effective() }

// NeedsRestart returns the keys whose values differ in next and which a reload
// cannot apply.
func (c *Config) NeedsRestart(next *Config) []string {
	var keys []string
	theirs := next.settings()
	for i, s := range c.settings() {
		if s.restart && s.show() != theirs[i].show() {
			keys = append(keys, s.key.String())
		}
	}
	return keys
}

// Reloaded returns what is in force once a daemon that runs with c has reloaded
// next: next, but for the keys that need a restart.
func (c *Config) Reloaded(next *Config) *Config {
	r := *next
	r.Listen, r.SocketMode, r.SocketGroup, r.StateDir = c.Listen, c.SocketMode, c.SocketGroup, c.StateDir
	r.Learning.ReportSocket, r.Learning.ReportGroup = c.Learning.ReportSocket, c.Learning.ReportGroup
	r.Postfix.HelperSocket, r.Console, r.Cluster = c.Postfix.HelperSocket, c.Console, c.Cluster
	return &r
}
