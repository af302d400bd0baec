package policy

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Trace ties a delivered message to how it was scored.
type Trace struct {
	Model  string   // the version of the model
	Hops   int      // how many Received headers the message arrived with
	ID     string   // of the verdict in history
	Limits []string // those that cut the reading short
}

// A Stamp is the value of the Verdict header.
type Stamp struct {
	Action Action
	Mode   Mode
	List   List // "" unless an entry matched
	Trace
}

// String returns the header's value, such as
// "action=tag; mode=shadow; model=3; hops=2; id=4f1c".
func (s Stamp) String() string {
	value := "action=" + s.Action.String() + "; mode=" + s.Mode.String() + "; model=" + token(s.Model) +
		"; hops=" + strconv.Itoa(s.Hops) + "; id=" + token(s.ID)
	if s.List != "" {
		value += "; list=" + token(string(s.List))
	}
	if len(s.Limits) > 0 {
		value += "; limits=" + token(strings.Join(s.Limits, ","))
	}
	return value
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

// ParseStamp reads the value of a Verdict header, folded or not. It needs an
// action and a mode, and passes over fields that it does not know.
func ParseStamp(value string) (Stamp, error) {
	var s Stamp
	seen := map[string]bool{}
	for field := range strings.SplitSeq(value, ";") {
		name, text, _ := strings.Cut(strings.TrimSpace(field), "=")
		if seen[name] && name != "" {
			return Stamp{}, fmt.Errorf("verdict header: %q is given twice", name)
		}
		seen[name] = true
		if err := s.set(name, text); err != nil {
			return Stamp{}, fmt.Errorf("verdict header: %w", err)
		}
	}
	if !seen["action"] || !seen["mode"] {
		return Stamp{}, errors.New("verdict header: action or mode is missing")
	}
	return s, nil
}

func (s *Stamp) set(name, text string) (err error) {
	switch name {
	case "action":
		s.Action, err = ParseAction(text)
	case "mode":
		s.Mode, err = ParseMode(text)
	case "model":
		s.Model = text
	case "hops":
		if s.Hops, err = strconv.Atoi(text); err != nil || s.Hops < 0 {
			return fmt.Errorf("hops %q is not a count", text)
		}
	case "id":
		s.ID = text
	case "list":
		s.List = List(text)
	case "limits":
		s.Limits = strings.Split(text, ",")
	}
	return err
}

// Held reports whether the stamp is that of a message which we quarantined.
func (s Stamp) Held() bool { return s.Action == Quarantine && s.Mode == Enforce }
