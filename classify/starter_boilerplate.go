package classify

import (
	"regexp"
	"slices"
	"strings"

	"bayesmilter/mime"
)

// What is in one message in boilerplateShare of a corpus, and in at least
// minBoilerplate, tells how it was collected and nothing about mail.
const (
	boilerplateShare = 12
	minBoilerplate   = 25
)

var listTag = regexp.MustCompile(`\[[^\]]*\]`)

// withoutBoilerplate returns one corpus without what its collector put on the
// messages: a made-up sender, or a mailing list's address, tag and footer.
func withoutBoilerplate(corpus []Sample) []Sample {
	messagesWith := map[string]int{}
	for _, s := range corpus {
		d := s.Document
		pieces := slices.Concat(strings.Split(d.Text, "\n"), []string{d.Sender(), listTag.FindString(d.Subject)})
		for _, l := range d.Links {
			pieces = append(pieces, l.URL)
		}
		for _, piece := range slices.Compact(slices.Sorted(slices.Values(pieces))) {
			messagesWith[piece]++
		}
	}
	isCommon := func(piece string) bool {
		return len(piece) > 8 && messagesWith[piece] >= max(minBoilerplate, len(corpus)/boilerplateShare)
	}
	cleaned := make([]Sample, len(corpus))
	for i, s := range corpus {
		d := *s.Document
		d.Text = strings.TrimSpace(strings.Join(slices.DeleteFunc(strings.Split(d.Text, "\n"), isCommon), "\n"))
		d.Links = slices.DeleteFunc(slices.Clone(d.Links), func(l mime.Link) bool { return isCommon(l.URL) })
		if tag := listTag.FindString(d.Subject); isCommon(tag) {
			d.Subject = strings.Replace(d.Subject, tag, "", 1)
		}
		if isCommon(d.Sender()) {
			d.Headers = nil
		}
		cleaned[i] = Sample{&d, s.Label}
	}
	return cleaned
}
