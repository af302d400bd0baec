package policy

import (
	"math"
	"strings"

	"bayesmilter/internal/verdictheader"
)

// A Header is one header field to add.
type Header struct {
	Name, Value string
}

// Marks are all the changes that a verdict makes to a message.
type Marks struct {
	Remove     []string // every incoming header of these names goes, in any letter case
	Add        []Header
	SubjectTag string // to put before the subject; "" for none
}

// maxStars is where SpamAssassin stops too.
const maxStars = 50

// VerdictHeader returns the name of the header that carries a [verdictheader.Value].
func (p *Policy) VerdictHeader() string { return p.HeaderPrefix + "Verdict" }

// Marks returns the changes for a verdict. Mail that is not filtered gets none,
// and mail that could not be scored only loses its forged headers. The value
// has what the verdict itself does not tell of the Verdict header.
func (p *Policy) Marks(v Verdict, value verdictheader.Value) Marks {
	if !v.Filtered() {
		return Marks{}
	}
	prefix := p.HeaderPrefix
	m := Marks{Remove: append(make([]string, 0, 5), prefix+"Score", p.VerdictHeader())}
	if v.Mode == Enforce {
		m.Remove = append(m.Remove, prefix+"Status", prefix+"Level", prefix+"Flag")
	}
	if v.Reason == Failed {
		return m
	}

	value.Action, value.Mode, value.List, value.Model = v.Action.String(), v.Mode.String(), string(v.Entry.List), v.Model
	values := append(make([]string, 0, 5), FormatScore(v.Score), value.String())
	if v.Mode == Enforce {
		values = append(values, status(v), level(v))
	}
	if v.Applied() >= Tag {
		values = append(values, "YES")
		m.SubjectTag = p.SubjectTag
	}
	m.Add = make([]Header, len(values))
	for i, value := range values {
		m.Add[i] = Header{m.Remove[i], value}
	}
	return m
}

// status leaves out SpamAssassin's tests= and version=: rules look for "yes"
// anywhere in this header, and would find it in "bayes".
func status(v Verdict) string {
	s := "No, score="
	if v.Action >= Tag {
		s = "Yes, score="
	}
	s += FormatScore(v.Score)
	if lowest := v.Thresholds.Lowest(); lowest.On {
		// The first printed score that reaches the threshold.
		required := Round(lowest.Score)
		if required < lowest.Score {
			required += 0.1
		}
		s += " required=" + FormatScore(required)
	}
	return s
}

// level gives allowed mail no stars, or a rule that counts them would junk it.
func level(v Verdict) string {
	if v.Reason == ByList && v.Action == None {
		return ""
	}
	return strings.Repeat("*", int(math.Max(0, math.Min(v.Score, maxStars))))
}
