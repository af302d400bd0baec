package postfix

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// A Config is main.cf and master.cf as Postfix reads them.
type Config struct {
	Main     map[string]string // every parameter, defaults included, with $names expanded
	Written  map[string]string // the parameters that main.cf sets, as it sets them
	Services []Service         // by name
}

// A Service is one entry of master.cf.
type Service struct {
	Name, Type string
	Command    string // with its arguments
	Chroot     bool
	Overrides  map[string]string // its -o parameters, with $names expanded
	Written    map[string]string // the same as master.cf sets them
}

// Key names the service to postconf -F and -P.
func (s Service) Key() string { return s.Name + "/" + s.Type }

// Program returns the daemon that the service runs, such as "smtpd".
func (s Service) Program() string {
	program, _, _ := strings.Cut(s.Command, " ")
	return program
}

// Value returns a parameter as a service sees it.
func (c *Config) Value(s Service, name string) string {
	if value, overridden := s.Overrides[name]; overridden {
		return value
	}
	return c.Main[name]
}

// Config asks postconf for the instance's configuration. Any user may.
func (in Instance) Config(ctx context.Context) (*Config, error) {
	if err := in.configured(ctx); err != nil {
		return nil, err
	}
	printed := map[string]map[string]string{}
	for _, option := range []string{"-x", "-n", "-F", "-P", "-Px"} {
		values, err := in.parameters(ctx, option)
		if err != nil {
			return nil, err
		}
		printed[option] = values
	}
	c := &Config{Main: printed["-x"], Written: printed["-n"]}
	fields := printed["-F"]
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		key, isCommand := strings.CutSuffix(name, "command")
		if !isCommand {
			continue
		}
		chroot := fields[key+"chroot"]
		c.Services = append(c.Services, Service{
			Name: fields[key+"service"], Type: fields[key+"type"], Command: fields[name],
			Chroot:    chroot == "y" || chroot == "-" && c.Main["compatibility_level"] == "0",
			Overrides: under(printed["-Px"], key),
			Written:   under(printed["-P"], key),
		})
	}
	return c, nil
}

func under(values map[string]string, prefix string) map[string]string {
	found := map[string]string{}
	for key, value := range values {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			found[name] = value
		}
	}
	return found
}

// parameters returns the settings that postconf prints for args.
func (in Instance) parameters(ctx context.Context, args ...string) (map[string]string, error) {
	out, err := in.run(ctx, "postconf", args...)
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for line := range strings.Lines(out) {
		name, value, _ := strings.Cut(line, "=")
		values[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return values, nil
}

// SplitList cuts a value at commas and white space, but not within braces.
func SplitList(value string) []string {
	depth := 0
	var items []string
	start := 0
	for i, r := range value + "," {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth = max(depth-1, 0)
		case i == len(value) || depth == 0 && strings.ContainsRune(", \t\r\n", r):
			if i > start {
				items = append(items, value[start:i])
			}
			start = i + 1
		}
	}
	return items
}

// Match returns what the first of a list of pattern tables answers for key, as
// in header_checks. It is "" if none does, or can be read.
func (in Instance) Match(ctx context.Context, tables, key string) string {
	for _, table := range SplitList(tables) {
		if kind, _, _ := strings.Cut(table, ":"); kind != "regexp" && kind != "pcre" {
			continue
		}
		if answer, err := in.run(ctx, "postmap", "-fq", key, table); err == nil {
			return strings.TrimSpace(answer)
		}
	}
	return ""
}
