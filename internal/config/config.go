// Package config reads bayesmilter.toml: defaults, then the file, then the
// checks that span several keys.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"bayesmilter/classify"
	"bayesmilter/internal/policy"
	"bayesmilter/milter"
	"bayesmilter/mime"
)

// DefaultPath is the file that is read when no other is named.
const DefaultPath = "/etc/bayesmilter/bayesmilter.toml"

// A Config is a site's settings, all checked. Its paths are absolute.
type Config struct {
	Path string // "" if there is no file

	Listen      string // in Postfix's spelling
	SocketMode  fs.FileMode
	SocketGroup string
	StateDir    string

	Reading  mime.Options
	Features classify.Settings
	Policy   policy.Policy

	Learning   Learning
	History    History
	Limits     Limits
	Quarantine Quarantine
	Postfix    Postfix
	Console    Console
	Cluster    Cluster

	vocabulary vocabulary
}

// Learning bounds the lessons and says where else they come from.
type Learning struct {
	MaxLessons    int   // per class
	MaxSize       int64 // bytes
	MaxAgeDays    int   // at a retrain; 0 keeps lessons of any age
	AutoLearnDays int   // 0 is off
	ReportSocket  string
	ReportGroup   string
}

// History bounds the record of verdicts.
type History struct {
	Days     int    // 0 is off
	MaxSize  int64  // bytes
	KeepText string // "doubtful", "all" or "none"
}

// Limits bound what the daemon takes on.
type Limits struct {
	Connections int
}

// Postfix says how to reach the mail system's queue.
type Postfix struct {
	ConfigDir    string // "" leaves it to Postfix's own commands
	HelperSocket string
}

// Console is the web console's address.
type Console struct {
	Listen string // HOST:PORT on loopback; "" is off
}

// Default returns the settings that an empty file gives.
func Default() *Config {
	p := policy.Default()
	return &Config{
		Listen:     "inet:127.0.0.1:8897",
		SocketMode: 0o660,
		StateDir:   "/var/lib/bayesmilter",
		Reading:    mime.Options{FallbackCharset: "gb18030", HeaderPrefix: p.HeaderPrefix},
		Features:   classify.DefaultSettings(),
		Policy:     p,
		Learning:   Learning{MaxLessons: 100_000, MaxSize: 2e9},
		History:    History{Days: 30, MaxSize: 1e9, KeepText: "doubtful"},
		Limits:     Limits{Connections: milter.DefaultMaxConnections},
		Quarantine: Quarantine{DigestLanguage: "en"},
		Postfix:    Postfix{HelperSocket: "/run/bayesmilter-helper.sock"},
		Console:    Console{Listen: "127.0.0.1:8898"},
	}
}

// Load reads a config file. With an empty path it reads [DefaultPath], and if
// that does not exist gives the defaults, with the state of a user who is not
// root in their XDG state folder. A fault in the file is an [*Error].
func Load(path string) (*Config, error) { return load(path) }

// A step reads or checks one part of the file.
type step func(*Config, *file) error

func load(path string, more ...step) (*Config, error) {
	if path == "" {
		return loadDefault(DefaultPath, os.Geteuid() == 0, more...)
	}
	data, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	return build(path, data, more...)
}

func loadDefault(path string, root bool, more ...step) (*Config, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return load(path, more...)
	}
	c := Default()
	if root {
		return c, nil
	}
	// The XDG specification has a relative path ignored.
	base := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, fmt.Errorf("no place for the state: %w; set HOME, or state_dir in a file given with --config", err)
		}
		base = filepath.Join(home, ".local", "state")
	}
	c.StateDir = filepath.Join(base, "bayesmilter")
	return c, nil
}

// Parse is [Load] for a file that has been read. Relative paths in it start
// from the folder of path.
func Parse(path string, data []byte) (*Config, error) { return build(path, data) }

func build(path string, data []byte, more ...step) (*Config, error) {
	c := Default()
	var err error
	if c.Path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	f, err := parseFile(path, data)
	if err != nil {
		return nil, err
	}
	steps := []step{(*Config).readSettings, (*Config).readRules, (*Config).readLists, (*Config).checkTogether}
	for _, step := range append(steps, more...) {
		if err := step(c, f); err != nil {
			return nil, err
		}
	}
	c.Reading.HeaderPrefix, c.Reading.SubjectTag = c.Policy.HeaderPrefix, c.Policy.SubjectTag
	c.Reading.AuthservID = c.Policy.AuthservID
	return c, nil
}

// checkTogether finds the values that are impossible only beside another.
func (c *Config) checkTogether(f *file) error {
	if err := cmp.Or(c.Cluster.check(f), c.Quarantine.check(f)); err != nil {
		return err
	}
	switch days := c.Learning.AutoLearnDays; {
	case days > 0 && days >= c.History.Days:
		return f.errorAt(key{"learning", "auto_learn_days"},
			fmt.Errorf("mail is learned from history, which lasts %d days; make history.days greater than %d", c.History.Days, days))
	case days > 0 && c.History.KeepText == "none":
		return f.errorAt(key{"learning", "auto_learn_days"},
			errors.New(`mail is learned from its text in history; set history.keep_text to "doubtful" or "all"`))
	}
	if socket := c.Learning.ReportSocket; socket != "" && "unix:"+socket == c.Listen {
		return f.errorAt(key{"learning", "report_socket"}, errors.New("the milter listens there; choose another path"))
	}
	return nil
}

// ReportsOnly reports whether this is a node without a milter, which takes the
// reports of a mailbox host into its cluster.
func (c *Config) ReportsOnly() bool { return c.Listen == "" }

// Notes returns what is allowed but probably not meant.
func (c *Config) Notes() []string {
	var notes []string
	p := &c.Policy
	if p.EnforcePercent > 0 && p.EnforcePercent < 100 && p.Shadow && !p.Enforcing() {
		notes = append(notes, "enforce_percent has no effect while shadow is true")
	}
	if p.Shadow && p.Enforcing() {
		notes = append(notes, "shadow is true, but [recipients] tables override it: "+p.Rollout())
	}
	if c.ReportsOnly() && c.Cluster.URL == "" {
		notes = append(notes, "listen is empty and there is no cluster.url, so what this host learns reaches no mail")
	}
	if c.Cluster.AllowPlaintext && c.Cluster.exposed() {
		notes = append(notes, "lessons hold mail text, and travel to Redis unencrypted")
	}
	return notes
}
