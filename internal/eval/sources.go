package eval

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"bayesmilter/classify"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/plain"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// The kind of a source decides what "older" means for its messages.
type kind int

const (
	indexSource kind = iota
	csvSource
	folderSource // every --spam and --ham together
)

type source struct {
	kind    kind
	paths   corpus.Sources
	items   iter.Seq2[corpus.Item, error]
	samples run
	spread  bool // its classes were ordered apart, and not by the clock
}

// A sample is what is kept of a message.
type sample struct {
	name     string
	source   *source
	label    model.Label
	blank    bool // a row that held no message
	identity [16]byte
	content  uint64
	group    uint64
	sent     time.Time
	arrived  time.Time
	features packed
	rest     packed
	bounds   classify.Bounds
}

// Skipped counts the items that held no message, for one reason.
type Skipped struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
	First  string `json:"first"`
}

func sourcesOf(all corpus.Sources) []*source {
	var sources []*source
	for _, path := range all.Index {
		sources = append(sources, &source{kind: indexSource, paths: corpus.Sources{Index: []string{path}, Encoding: all.Encoding}})
	}
	for _, path := range all.CSV {
		sources = append(sources, &source{kind: csvSource, paths: corpus.Sources{CSV: []string{path}, Encoding: all.Encoding}})
	}
	if len(all.Spam)+len(all.Ham) > 0 {
		sources = append(sources, &source{kind: folderSource, paths: corpus.Sources{Spam: all.Spam, Ham: all.Ham, Encoding: all.Encoding}})
	}
	return sources
}

func pathsOf(s corpus.Sources) []string { return slices.Concat(s.Spam, s.Ham, s.Index, s.CSV) }

// read turns every message of the sources into a sample.
func (e *evaluation) read(ctx context.Context) error {
	e.sources = sourcesOf(e.Sources)
	corpora := make([]*corpus.Corpus, len(e.sources))
	for i, src := range e.sources {
		var err error
		if corpora[i], err = corpus.Open(src.paths, e.Reading); err != nil {
			return err
		}
		e.sources[i].items = corpora[i].Items(ctx)
	}
	if e.Mail != nil {
		e.sources = []*source{{kind: folderSource, items: e.Mail}}
	}

	type job struct {
		sample *sample
		doc    *mime.Document
	}
	jobs := make(chan job, 64)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer close(jobs)
	now := time.Now()
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for j := range jobs {
				e.fill(j.sample, j.doc, now)
			}
		})
	}

	for _, src := range e.sources {
		for item, err := range src.items {
			if err != nil {
				return err
			}
			e.reportProgress(corpora)
			s := &sample{name: item.Name, source: src, label: item.Label, blank: item.Document == nil}
			if s.blank {
				e.result.skip(item)
			} else {
				e.result.Read.add(s.label)
				jobs <- job{s, item.Document}
			}
			// Online scores must line up with the rows of the list they came from.
			if !s.blank || e.Online && item.Labelled && src.kind != folderSource {
				src.samples = append(src.samples, s)
			}
		}
	}
	return errors.Join(ctx.Err(), e.result.checkBothClasses())
}

func (e *evaluation) fill(s *sample, doc *mime.Document, now time.Time) {
	s.identity, s.content, s.group = doc.Identity, contentOf(doc), groupOf(doc, e.Split)
	s.sent = doc.Date().UTC()
	if s.source.kind != indexSource {
		s.arrived = arrival(s.name, doc, now).UTC()
	}
	features := e.classifier.Features(doc)
	s.bounds, s.rest = features.Bounds, packSlots(features.Rest)
	if e.Compare {
		s.features = packTerms(e.classifier.Terms(doc))
	} else {
		s.features = packSlots(features.Slots)
	}
}

func (e *evaluation) reportProgress(corpora []*corpus.Corpus) {
	var done, total int64
	for _, c := range corpora {
		d, t := c.Progress()
		done, total = done+d, total+t
	}
	e.meter.bytes.Store(total)
	e.meter.bytesRead.Store(done)
}

func (r *Result) skip(item corpus.Item) {
	i := slices.IndexFunc(r.Skipped, func(s Skipped) bool { return s.Reason == item.Skip })
	if i < 0 {
		i = len(r.Skipped)
		r.Skipped = append(r.Skipped, Skipped{Reason: item.Skip, First: item.Name})
	}
	r.Skipped[i].Count++
}

func (s Skipped) String() string {
	return plain.Line(fmt.Sprintf("%s: %s (the first is %s)", count(s.Count), s.Reason, s.First))
}

func (r *Result) checkBothClasses() error {
	if r.Read.fewest() > 0 {
		return nil
	}
	var text strings.Builder
	fmt.Fprintf(&text, "the sources hold %v, and measuring needs both classes", r.Read)
	for _, skipped := range r.Skipped {
		fmt.Fprintf(&text, "; skipped %v", skipped)
	}
	return errors.New(text.String())
}
