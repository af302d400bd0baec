// Package signals is the short table of things about a sender that are too rare
// in a site's lessons for Bayes to weigh. Each has a name, a weight in bits and
// a sentence. Package sender finds them in mail.
package signals

import (
	"fmt"
	"slices"
	"strings"
)

// A Name names a signal in config, history and JSON.
type Name string

// The signals for good mail.
const (
	Reply                 Name = "reply"
	Thread                Name = "thread"
	Correspondent         Name = "correspondent"
	UnprovenCorrespondent Name = "unproven_correspondent"
	OwnBounce             Name = "own_bounce"
)

// The signals against fraud and backscatter.
const (
	Backscatter      Name = "backscatter"
	Forged           Name = "forged"
	Unproven         Name = "unproven"
	LookAlike        Name = "look_alike"
	SimilarDomain    Name = "similar_domain"
	BorrowedName     Name = "borrowed_name"
	ReplyElsewhere   Name = "reply_elsewhere"
	Program          Name = "program"
	DisguisedProgram Name = "disguised_program"
	PasswordForm     Name = "password_form"
)

// The part of a score that a signal cancels. These two have no weight of their own.
const (
	HamCanceled  Name = "ham_canceled"
	SpamCanceled Name = "spam_canceled"
)

// A Kind is a row of the table.
type Kind struct {
	Name     Name
	Weight   float64 // by default
	Cancels  bool    // a score on the other side of 0 counts as 0
	Sentence string  // with %s for [Signal.Arg], if it has one
}

// Table returns the signals that can be weighted, in the order of the manual.
func Table() []Kind { return slices.Clone(table) }

// A disguised program and a password form reach the default tag threshold even
// from a correspondent, whose mailbox may have been broken into. A plain
// program does not.
var table = []Kind{
	{Reply, -3, true, "answers a message that was sent from here to this sender"},
	{Thread, -1, false, "refers to a message that was sent from here, as others could too"},
	{Correspondent, -4, false, "the recipient has written to this sender, who is proven"},
	{UnprovenCorrespondent, -2, false, "the recipient has written to this address, but the sender is not proven"},
	{OwnBounce, -3, true, "returns a message that was sent from here"},
	{Backscatter, 6, true, "returns a message that was never sent from here"},
	{Forged, 8, true, "claims to be from %s, which you know, but fails its proof"},
	{Unproven, 2, true, "claims to be from %s, but lacks that sender's usual proof"},
	{LookAlike, 8, true, "looks like %s, which you know"},
	{SimilarDomain, 1, false, "resembles %s, which you know, and may have the same owner"},
	{BorrowedName, 6, true, "bears the name %s, which you know from another address"},
	{ReplyElsewhere, 3, false, "replies would go to %s instead"},
	{Program, 6, true, "the attachment %s runs when it is opened"},
	{DisguisedProgram, 10, true, "the attachment %s hides what kind of file it is"},
	{PasswordForm, 10, true, "the attached page %s asks for a password"},
}

var cancellations = []Kind{
	{Name: HamCanceled, Sentence: "what speaks for good mail may be copied, so it does not count"},
	{Name: SpamCanceled, Sentence: "the mail was asked for, so what speaks for spam does not count"},
}

// Kind returns the row of a name, or the zero Kind.
func (n Name) Kind() Kind {
	for _, kinds := range [][]Kind{table, cancellations} {
		if i := slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == n }); i >= 0 {
			return kinds[i]
		}
	}
	return Kind{}
}

// A Signal is one that was found in a message.
type Signal struct {
	Name   Name    `json:"name"`
	Arg    string  `json:"arg,omitempty"` // a domain, a name or a file name, possibly from the mail
	Weight float64 `json:"weight"`
}

// String returns the signal's sentence.
func (s Signal) String() string {
	sentence := s.Name.Kind().Sentence
	if strings.Contains(sentence, "%s") {
		return fmt.Sprintf(sentence, s.Arg)
	}
	return sentence
}

// Weights are a site's weights. A signal with 0 is off.
type Weights map[Name]float64

// DefaultWeights returns the table's weights.
func DefaultWeights() Weights {
	w := Weights{}
	for _, k := range table {
		w[k.Name] = k.Weight
	}
	return w
}

// Apply adds signals to a score, and returns them too with what they cancel, so
// that the weights add up to the change. A sign of fraud wins over a reply.
func Apply(score float64, found []Signal) (float64, []Signal) {
	var fraud, wanted bool
	total := score
	for _, s := range found {
		total += s.Weight
		if s.Name.Kind().Cancels {
			fraud, wanted = fraud || s.Weight > 0, wanted || s.Weight < 0
		}
	}
	switch {
	case fraud && score < 0:
		return total - score, append(slices.Clip(found), Signal{Name: HamCanceled, Weight: -score})
	case wanted && !fraud && score > 0:
		return total - score, append(slices.Clip(found), Signal{Name: SpamCanceled, Weight: -score})
	}
	return total, found
}

// List returns the signals' names with commas between.
func List(found []Signal) string {
	names := make([]string, len(found))
	for i, s := range found {
		names[i] = string(s.Name)
	}
	return strings.Join(names, ",")
}

// Sum returns what signals add to a score.
func Sum(found []Signal) (sum float64) {
	for _, s := range found {
		sum += s.Weight
	}
	return sum
}
