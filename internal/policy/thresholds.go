package policy

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Round returns the score as it is printed, to one decimal. Actions follow this
// value, so that a message showing 5.0 always reaches a threshold of 5.
func Round(score float64) float64 {
	// Going through the text gives the very digits of %.1f, ties included.
	var buf [24]byte
	rounded, _ := strconv.ParseFloat(string(strconv.AppendFloat(buf[:0], score, 'f', 1, 64)), 64)
	if rounded == 0 || math.IsNaN(rounded) || math.IsInf(rounded, 0) {
		return 0 // not -0, and a broken score is no evidence
	}
	return rounded
}

// FormatScore prints a score with one decimal, and never as "-0.0".
func FormatScore(score float64) string {
	return strconv.FormatFloat(Round(score), 'f', 1, 64)
}

// A Threshold is the score from which an action is taken. The zero value is off.
type Threshold struct {
	Score float64
	On    bool
}

// At returns a threshold that is on.
func At(score float64) Threshold { return Threshold{Score: score, On: true} }

// String returns the score, or "off".
func (t Threshold) String() string {
	if !t.On {
		return "off"
	}
	s := strconv.FormatFloat(t.Score, 'f', -1, 64)
	if !strings.Contains(s, ".") {
		s += ".0"
	}
	return s
}

// MarshalJSON writes the score, or null for a threshold that is off.
func (t Threshold) MarshalJSON() ([]byte, error) {
	if !t.On {
		return []byte("null"), nil
	}
	return json.Marshal(t.Score)
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (t *Threshold) UnmarshalJSON(data []byte) error {
	*t = Threshold{On: string(data) != "null"}
	return json.Unmarshal(data, &t.Score)
}

// Thresholds map a score to an action. Those that are on ascend.
type Thresholds struct {
	Tag        Threshold `json:"tag"`
	Quarantine Threshold `json:"quarantine"`
	Reject     Threshold `json:"reject"`
}

// Of returns the threshold of an action. That of [None] is off.
func (t Thresholds) Of(a Action) Threshold {
	return [...]Threshold{Tag: t.Tag, Quarantine: t.Quarantine, Reject: t.Reject}[a]
}

// Action returns the strongest action that the score, as printed, reaches.
func (t Thresholds) Action(score float64) Action { return t.reached(Round(score)) }

func (t Thresholds) reached(rounded float64) Action {
	for a := Reject; a > None; a-- {
		if at := t.Of(a); at.On && rounded >= at.Score {
			return a
		}
	}
	return None
}

// Lowest returns the threshold from which a message counts as spam: that of
// the mildest action that is on.
func (t Thresholds) Lowest() Threshold { return t.from(Tag) }

// SpamLine is the score of [Thresholds.Lowest], or with every action off, the
// default tag threshold.
func (t Thresholds) SpamLine() float64 {
	if lowest := t.Lowest(); lowest.On {
		return lowest.Score
	}
	return Default().Thresholds.Tag.Score
}

// Summary lists the thresholds in a line, such as "tag 5.0, quarantine off, reject off".
func (t Thresholds) Summary() string {
	return "tag " + t.Tag.String() + ", quarantine " + t.Quarantine.String() + ", reject " + t.Reject.String()
}

// from returns the score from which the action is a or stronger.
func (t Thresholds) from(a Action) Threshold {
	for ; a <= Reject; a++ {
		if at := t.Of(a); at.On {
			return at
		}
	}
	return Threshold{}
}

// milder returns the thresholds that give, for every score, the milder of the
// actions of t and u.
func (t Thresholds) milder(u Thresholds) Thresholds {
	var both [Reject + 1]Threshold
	stronger := math.Inf(1)
	for a := Reject; a > None; a-- {
		x, y := t.from(a), u.from(a)
		if score := max(x.Score, y.Score); x.On && y.On && score < stronger {
			both[a], stronger = At(score), score
		}
	}
	return Thresholds{both[Tag], both[Quarantine], both[Reject]}
}

// An OrderError reports two thresholds that do not ascend.
type OrderError struct {
	Thresholds       Thresholds
	Milder, Stronger Action
}

func (e *OrderError) Error() string {
	return fmt.Sprintf("%[1]s (%[2]s) must be above %[3]s (%[4]s): raise %[1]s, lower %[3]s, or set one of them to false",
		e.Stronger, e.Thresholds.Of(e.Stronger), e.Milder, e.Thresholds.Of(e.Milder))
}

// Misordered returns the first pair of thresholds that do not ascend, or nil.
func (t Thresholds) Misordered() *OrderError {
	milder := None
	for a := Tag; a <= Reject; a++ {
		if !t.Of(a).On {
			continue
		}
		if milder != None && t.Of(a).Score <= t.Of(milder).Score {
			return &OrderError{Thresholds: t, Milder: milder, Stronger: a}
		}
		milder = a
	}
	return nil
}
