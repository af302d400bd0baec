// Package starter reads the corpora that the starter model is built from, and
// measures it on mail that it was built without.
package starter

import (
	"context"

	"bayesmilter/classify"
	"bayesmilter/internal/corpus"
	"bayesmilter/mime"
)

// folderEmphasis is that of mail in folders. They hold the model-written mail,
// which is all that the starter has of present-day business.
const folderEmphasis = 40

// Read returns the mail of some sources, with the default settings.
func Read(ctx context.Context, sources corpus.Sources) (samples []classify.Sample, err error) {
	mail, err := corpus.Open(sources, mime.Options{})
	if err != nil {
		return nil, err
	}
	for item, err := range mail.Items(ctx) {
		if err != nil {
			return nil, err
		}
		if item.Document != nil {
			samples = append(samples, classify.Sample{Document: item.Document, Label: item.Label})
		}
	}
	return samples, nil
}

// Corpora returns one corpus for each index, in their order, then one for each
// table, and one for all the folders.
func Corpora(ctx context.Context, sources corpus.Sources) (corpora []classify.Corpus, err error) {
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
	for _, part := range parts {
		samples, err := Read(ctx, part)
		if err != nil {
			return nil, err
		}
		emphasis := 1.0
		if len(part.Ham)+len(part.Spam) > 0 {
			emphasis = folderEmphasis
		}
		read, err := classify.NewCorpus(samples, emphasis)
		if err != nil {
			return nil, err
		}
		corpora = append(corpora, read)
	}
	return corpora, nil
}
