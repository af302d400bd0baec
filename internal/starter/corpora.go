// Package starter reads the corpora that the starter model is built from, and
// measures it on mail that it was built without.
package starter

import (
	"context"
	"strings"

	"bayesmilter/classify"
	"bayesmilter/internal/corpus"
	"bayesmilter/mime"
)

// Read returns the mail of some sources, with the default settings, as corpora:
// one for each index, table and mbox, and one for the other messages.
func Read(ctx context.Context, sources corpus.Sources) ([][]classify.Sample, error) {
	var parts []corpus.Sources
	for _, path := range sources.Index {
		parts = append(parts, corpus.Sources{Index: []string{path}})
	}
	for _, path := range sources.CSV {
		parts = append(parts, corpus.Sources{CSV: []string{path}, Encoding: sources.Encoding})
	}
	if folders := (corpus.Sources{Ham: sources.Ham, Spam: sources.Spam}); !folders.Empty() {
		parts = append(parts, folders)
	}
	var corpora [][]classify.Sample
	for _, part := range parts {
		mail, err := corpus.Open(part, mime.Options{})
		if err != nil {
			return nil, err
		}
		places := map[string]int{}
		for item, err := range mail.Items(ctx) {
			if err != nil {
				return nil, err
			}
			if item.Document == nil {
				continue
			}
			mbox, _, inMbox := strings.Cut(item.Name, "#")
			if !inMbox || len(part.Index) > 0 {
				mbox = ""
			}
			if _, known := places[mbox]; !known {
				places[mbox], corpora = len(corpora), append(corpora, nil)
			}
			corpora[places[mbox]] = append(corpora[places[mbox]], classify.Sample{Document: item.Document, Label: item.Label})
		}
	}
	return corpora, nil
}
