package config

import (
	"errors"
	"net/url"
	"strconv"
	"strings"
)

// Cluster says how to reach the Redis that the nodes share.
type Cluster struct {
	URL            string `json:"-"` // "" is off; it may hold a password, so print [Cluster.String]
	PasswordFile   string
	CAFile         string
	AllowPlaintext bool
}

// String returns the URL without what may be secret: its user part and query.
func (c Cluster) String() string {
	u, err := url.Parse(c.URL)
	if err != nil {
		return "xxxxx"
	}
	if u.User != nil {
		u.User = url.User("xxxxx")
	}
	u.RawQuery, u.Fragment = "", ""
	return u.String()
}

// redisURL never repeats the URL in its errors. It is strict about what follows
// the host, since that is where the rest of an unescaped password lands.
func redisURL(s string) (string, error) {
	malformed := errors.New("write it like redis://HOST:6379/0, rediss://HOST:6379/0 for TLS, or unix:///PATH; " +
		"a password with special characters is best put in password_file")
	u, err := url.Parse(s)
	if err != nil || u.Opaque != "" || strings.Contains(s, "#") || strings.Contains(u.Path+u.RawQuery, "@") {
		return "", malformed
	}
	switch u.Scheme {
	case "redis", "rediss":
		_, portErr := strconv.ParseUint("0"+u.Port(), 10, 16)
		_, databaseErr := strconv.ParseUint("0"+strings.TrimPrefix(u.Path, "/"), 10, 16)
		if u.Hostname() != "" && portErr == nil && databaseErr == nil {
			return s, nil
		}
	case "unix":
		if u.Host == "" && u.Path != "" {
			return s, nil
		}
	}
	return "", malformed
}

// exposed reports whether lessons would cross a network unencrypted.
func (c Cluster) exposed() bool {
	u, err := url.Parse(c.URL)
	return err == nil && u.Scheme == "redis" && !loopback(u.Hostname())
}

// check leaves the files unopened: a command run by a mail user reads this
// config too, and must not need the password.
func (c Cluster) check(f *file) error {
	u, err := url.Parse(c.URL)
	if err != nil {
		return err
	}
	_, hasPassword := u.User.Password()
	switch {
	case c.exposed() && !c.AllowPlaintext:
		return f.errorAt(key{"cluster", "url"}, errors.New("lessons hold mail text, so a Redis that is not on loopback needs TLS; "+
			"use rediss://, or set allow_plaintext = true if the network is private"))
	case hasPassword && c.PasswordFile != "":
		return f.errorAt(key{"cluster", "password_file"}, errors.New("the url has a password too; remove one of them"))
	case c.URL != "" && c.CAFile != "" && u.Scheme != "rediss":
		return f.errorAt(key{"cluster", "ca_file"}, errors.New("this url does not use TLS; start it with rediss://, or remove ca_file"))
	}
	return nil
}
