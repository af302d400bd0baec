package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"strings"

	"bayesmilter/internal/credentials"
)

// Check is [Load], and also looks for what the daemon will need of this host.
// Load leaves that out, so that other commands work wherever they are run.
func Check(path string) (*Config, error) { return load(path, (*Config).checkHost) }

func (c *Config) checkHost(f *file) error {
	for _, need := range []struct {
		key  key
		used bool
		err  error
	}{
		{key{"socket_group"}, strings.HasPrefix(c.Listen, "unix:"), findGroup(c.SocketGroup)},
		{key{"state_dir"}, true, notAFile(c.StateDir)},
		{key{"learning", "report_group"}, c.Learning.ReportSocket != "", findGroup(c.Learning.ReportGroup)},
		{key{"postfix", "config_dir"}, !c.ReportsOnly(), findPath(c.Postfix.ConfigDir)},
		{key{"cluster", "password_file"}, c.Cluster.URL != "", tryFile(c.Cluster.PasswordFile, credentials.Password)},
		{key{"cluster", "ca_file"}, c.Cluster.URL != "", tryFile(c.Cluster.CAFile, credentials.Authorities)},
	} {
		if need.used && need.err != nil && f.get(need.key) != nil {
			return f.errorAt(need.key, need.err)
		}
	}
	return nil
}

func findGroup(name string) error {
	if _, err := strconv.Atoi(name); err == nil || name == "" {
		return nil
	}
	if _, err := user.LookupGroup(name); err != nil {
		return fmt.Errorf("there is no group %s; name one from /etc/group, or give its number", name)
	}
	return nil
}

// findPath does not mind a path that only the daemon's user may see.
func findPath(path string) error {
	if _, err := os.Stat(path); path != "" && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist; create it, or correct the path", path)
	}
	return nil
}

// tryFile reads a file as the daemon will. It does not mind one that only the
// daemon's user may read.
func tryFile[T any](path string, read func(string) (T, error)) error {
	if err := findPath(path); err != nil || path == "" {
		return err
	}
	if _, err := read(path); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

func notAFile(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file; name a folder", dir)
	}
	return nil
}
