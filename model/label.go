package model

import "fmt"

// A Label is the class of a message. It can index a [2]T.
type Label uint8

// The two classes. Their numbers are stored.
const (
	Ham  Label = 0
	Spam Label = 1
)

// ParseLabel reads "ham" or "spam".
func ParseLabel(s string) (Label, error) {
	switch s {
	case "ham":
		return Ham, nil
	case "spam":
		return Spam, nil
	}
	return Ham, fmt.Errorf("%q is not a label: write spam or ham", s)
}

// Other returns the opposite class.
func (l Label) Other() Label { return l ^ 1 }

func (l Label) String() string {
	if l == Spam {
		return "spam"
	}
	return "ham"
}

// MarshalText writes "ham" or "spam".
func (l Label) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText is the inverse of [Label.MarshalText].
func (l *Label) UnmarshalText(text []byte) (err error) {
	*l, err = ParseLabel(string(text))
	return err
}
