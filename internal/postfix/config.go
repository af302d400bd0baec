package postfix

import (
	"context"
	"strings"
)

// parameters returns the main.cf settings that postconf prints for args.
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
