package classify

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// version goes up with every change to the features or to the weights of
// lessons. Sites then retrain, and the starter model must be built again.
const version = 7

// Settings are the operator's say in how mail is read and counted.
type Settings struct {
	Dictionary       []Word   // Chinese words, besides the built-in ones
	GeneralStopWords bool     // leave out the built-in list of function words
	StopWords        []string // the site's own words to leave out

	// Ignore names features to leave out, as explain shows them. A name that
	// ends in ":*", such as "received:*", stands for that whole family.
	Ignore []string

	Smoothing float64 // added to every count, in messages
	Prior     float64 // the share of spam to assume; 0 leaves the score alone

	// A feature has no say if it is in fewer lessons than MinDocuments, or in
	// more than MaxDocumentShare of them.
	MinDocuments     int
	MaxDocumentShare float64
}

// A Word is a dictionary entry. The higher its Frequency, the more it wins
// over other ways to cut a text; 0 makes it win over nearly all.
type Word struct {
	Text      string
	Frequency int
}

// DefaultSettings returns the settings that the published figures are for.
func DefaultSettings() Settings {
	return Settings{Smoothing: 0.75, MinDocuments: 1, MaxDocumentShare: 1}
}

// Validate reports the first impossible value.
func (s Settings) Validate() error {
	// The comparisons are written so that NaN fails them.
	switch {
	case !(s.Smoothing >= 0.01 && s.Smoothing <= 100):
		return fmt.Errorf("smoothing is %v: it must be from 0.01 to 100", s.Smoothing)
	case !(s.Prior >= 0 && s.Prior < 1):
		return fmt.Errorf("prior is %v: it must be a share of spam above 0 and below 1, or 0 for none", s.Prior)
	case s.MinDocuments < 0:
		return fmt.Errorf("min_documents is %d: it must not be negative", s.MinDocuments)
	case !(s.MaxDocumentShare > 0 && s.MaxDocumentShare <= 1):
		return fmt.Errorf("max_document_share is %v: it must be above 0 and at most 1", s.MaxDocumentShare)
	}
	for _, word := range s.Dictionary {
		if err := word.validate(); err != nil {
			return err
		}
	}
	for _, name := range s.Ignore {
		if name = strings.TrimSpace(name); name == "" || name == "*" {
			return fmt.Errorf(`ignore has %q: write a feature's name as explain shows it, or a family such as "received:*"`, name)
		}
	}
	return nil
}

// Fingerprint is the same for two settings only if the same lessons give the
// same model under both. It also changes with this package's way of reading
// and weighing mail. The order of the lists does not matter.
func (s Settings) Fingerprint() string {
	words := make([]string, len(s.Dictionary))
	for i, word := range s.Dictionary {
		words[i] = fmt.Sprint(word.Text, " ", word.Frequency)
	}
	set := func(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %t %q %q %v %v %d %v", set(words), s.GeneralStopWords,
		set(s.StopWords), set(s.Ignore), s.Smoothing, s.Prior, max(s.MinDocuments, 1), s.MaxDocumentShare))
	return fmt.Sprintf("%d-%x", version, sum[:8])
}
