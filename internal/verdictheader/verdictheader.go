// Package verdictheader writes and reads the value of X-Spam-Verdict, which
// ties a delivered or held message to how it was scored.
package verdictheader

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Value is the fields of one header.
type Value struct {
	Action string   // in shadow, what would have been done
	Mode   string   // "shadow" or "enforce"
	Model  string   // the version of the model
	Hops   int      // how many Received headers the message arrived with
	Auth   int      // and how many Authentication-Results
	ID     string   // of the verdict in history
	Host   string   // the machine whose history has it
	List   string   // "" unless an entry matched
	Limits []string // those that cut the reading short
}

// String returns the value as it is written, such as
// "action=tag; mode=shadow; model=v3; hops=2; id=4f1c; host=mx1".
func (v Value) String() string {
	s := "action=" + token(v.Action) + "; mode=" + token(v.Mode) + "; model=" + token(v.Model) +
		"; hops=" + strconv.Itoa(v.Hops) + "; id=" + token(v.ID)
	if v.Auth > 0 {
		s += "; auth=" + strconv.Itoa(v.Auth)
	}
	for _, field := range [][2]string{{"host", v.Host}, {"list", v.List}, {"limits", strings.Join(v.Limits, ",")}} {
		if field[1] != "" {
			s += "; " + field[0] + "=" + token(field[1])
		}
	}
	return s
}

// token keeps a value from ending its field or its header.
func token(s string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' || r == ';' {
			return '_'
		}
		return r
	}, s)
}

// Parse reads a header's value, folded or not. It needs the hops, without which
// a delivered copy cannot be read as it arrived, and passes over unknown fields.
func Parse(value string) (Value, error) {
	fields := map[string]string{}
	for field := range strings.SplitSeq(value, ";") {
		name, text, _ := strings.Cut(strings.TrimSpace(field), "=")
		if _, seen := fields[name]; seen && name != "" {
			return Value{}, fmt.Errorf("verdict header: %q is given twice", name)
		}
		fields[name] = text
	}
	hops, err := strconv.Atoi(fields["hops"])
	if err != nil || hops < 0 {
		return Value{}, errors.New("verdict header: hops is missing or not a count")
	}
	v := Value{Action: fields["action"], Mode: fields["mode"], Model: fields["model"], Hops: hops, ID: fields["id"], Host: fields["host"], List: fields["list"]}
	if auth, err := strconv.Atoi(fields["auth"]); err == nil {
		v.Auth = max(auth, 0)
	}
	if limits := fields["limits"]; limits != "" {
		v.Limits = strings.Split(limits, ",")
	}
	return v, nil
}

// Held reports whether the header is that of a message which we quarantined.
func (v Value) Held() bool { return v.Action == "quarantine" && v.Mode == "enforce" }
