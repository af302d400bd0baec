package policy

import (
	"fmt"
	"slices"
	"strings"
)

// An Action is what is done with a message. A greater one is stronger.
type Action uint8

// The actions, mildest first.
const (
	None Action = iota
	Tag
	Quarantine
	Reject
)

var actionNames = []string{"none", "tag", "quarantine", "reject"}

// ParseAction is the inverse of [Action.String].
func ParseAction(s string) (Action, error) { return parseName[Action]("action", actionNames, s) }

func (a Action) String() string { return actionNames[a] }

// MarshalText implements [encoding.TextMarshaler].
func (a Action) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (a *Action) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAction(string(text))
	return err
}

// A Mode says whether an action is carried out or only recorded.
type Mode uint8

// The modes, mildest first.
const (
	Shadow Mode = iota
	Enforce
)

var modeNames = []string{"shadow", "enforce"}

// ParseMode is the inverse of [Mode.String].
func ParseMode(s string) (Mode, error) { return parseName[Mode]("mode", modeNames, s) }

func (m Mode) String() string { return modeNames[m] }

// MarshalText implements [encoding.TextMarshaler].
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (m *Mode) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMode(string(text))
	return err
}

func parseName[T ~uint8](kind string, names []string, s string) (T, error) {
	i := slices.Index(names, strings.ToLower(s))
	if i < 0 {
		return 0, fmt.Errorf("unknown %s %q: use one of %s", kind, s, strings.Join(names, ", "))
	}
	return T(i), nil
}
