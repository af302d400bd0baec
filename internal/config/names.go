package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"bayesmilter/internal/policy"
	"bayesmilter/milter"
)

// path makes a path absolute. It starts from the config's folder, so that the
// daemon and a command run from anywhere mean the same file.
func (c *Config) path(s string) (string, error) {
	switch {
	case strings.TrimSpace(s) == "" || strings.ContainsFunc(s, unicode.IsControl):
		return "", fmt.Errorf("%q is not a path; name one, or remove the key", s)
	case s[0] == '~' || s[0] == '$':
		return "", fmt.Errorf("%q: ~ and $NAME are not expanded; write the whole path", s)
	case filepath.IsAbs(s):
		return filepath.Clean(s), nil
	}
	return filepath.Join(filepath.Dir(c.Path), s), nil
}

// maxSocketPath is what fits in Linux's sockaddr_un.
const maxSocketPath = 107

func (c *Config) socketPath(s string) (string, error) {
	path, err := c.path(strings.TrimPrefix(s, "unix:"))
	if len(path) > maxSocketPath {
		return "", fmt.Errorf("%s is longer than the %d bytes that a socket's path may have; choose a shorter one", path, maxSocketPath)
	}
	return path, err
}

func (c *Config) milterAddress(s string) (string, error) {
	network, target, err := milter.SplitAddress(s)
	if err != nil {
		return "", err
	}
	if network == "unix" {
		path, err := c.socketPath(target)
		return "unix:" + path, err
	}
	if _, ok := hostOf(target); !ok {
		return "", fmt.Errorf("%q needs a host and a port up to 65535; write it like inet:127.0.0.1:8897", s)
	}
	return s, nil
}

func consoleAddress(s string) (string, error) {
	host, ok := hostOf(s)
	if !ok {
		return "", fmt.Errorf(`%q is not HOST:PORT; write it like "127.0.0.1:8898", or "" for no console`, s)
	}
	if !loopback(host) {
		return "", fmt.Errorf("%s is not a loopback address, and the console shows people's mail; "+
			"use 127.0.0.1 or [::1], and reach it through an SSH tunnel", host)
	}
	return s, nil
}

func hostOf(hostPort string) (string, bool) {
	host, port, err := net.SplitHostPort(hostPort)
	_, portErr := strconv.ParseUint(port, 10, 16)
	return host, err == nil && portErr == nil && host != "" && !strings.ContainsFunc(host, unicode.IsSpace)
}

// loopback asks no resolver, whose answer could differ when the name is used.
func loopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

// word is the name of a group or a host.
func word(s string) (string, error) {
	if strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`;,:"()`, r) }) {
		return "", fmt.Errorf("%q is not one name; remove spaces and punctuation", s)
	}
	return s, nil
}

var prefixForm = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,38}-$`)

func headerPrefix(s string) (string, error) {
	if !prefixForm.MatchString(s) {
		return "", fmt.Errorf(`%q cannot start our headers' names; use up to 40 letters, digits and hyphens, ending in a hyphen, like "X-Bayes-"`, s)
	}
	return s, nil
}

func subjectTag(s string) (string, error) {
	s = strings.TrimSpace(s)
	if utf8.RuneCountInString(s) > 40 || strings.Contains(s, "=?") || strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return "", errors.New(`write one line of plain text, up to 40 characters, like "[SPAM]"`)
	}
	return s, nil
}

func blockedAction(s string) (policy.Action, error) {
	name, err := oneOf("tag", "quarantine", "reject")(s)
	if err != nil {
		return policy.None, err
	}
	return policy.ParseAction(name)
}
