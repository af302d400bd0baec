package classify

import (
	"bytes"
	"math"
	"slices"

	"bayesmilter/model"
)

// How the starter is fitted. Each number here, and in starter_words.go and
// starter_shape.go, was chosen by testing each corpus with a starter built without it.
const (
	starterMinMessages = 3 // a rarer feature says little, and could give away what one said

	// A message weighs (typicalCorpus / its corpus's size, in its class) to this power.
	typicalCorpus = 2000.0
	corpusPower   = 0.75
	smallCorpus   = 20.0 // is added to every size, so that a handful proves little

	// A prior's strength, in messages, is this for a feature in 10, and grows by a power.
	strengthAtTen = 0.4
	strengthPower = 0.75
	shapeStrength = 0.2 // of that: senders differ between sites, so a site's lessons win sooner
)

// unsided are the features on which the starter takes no side, besides the local
// sections. They tell how a corpus was collected, or what year it is from.
var unsided = []string{
	"line:*", "image:*", "punctuation:*", "start:*", "end:*", "length:*",
	"http", "https", "://", "www", "http www", "https www", "com", "link:.com",
}

// An example is a message as the starter is taught it.
type example struct {
	label    model.Label
	identity [16]byte
	corpus   int
	language string
	weight   float64

	all          []model.Slot
	length       int          // of its content, in features
	words, shape []model.Slot // those that the starter takes sides on
}

// BuildStarter returns a starter model, as this package embeds one, taught the
// corpora. It holds two numbers for each hashed feature, and no text.
//
// A site's own lessons are all of one mail stream, and counting serves them.
// These corpora differ more from each other than ham does from spam, so the
// priors are fitted, and kept from taking a corpus's traits for a class's.
func BuildStarter(corpora []Corpus) []byte {
	var examples []example
	for i, corpus := range corpora {
		for _, e := range corpus.examples {
			e.corpus = i
			examples = append(examples, e)
		}
	}
	return encodeStarter(fitPriors(examples))
}

// A Corpus is mail of one origin, read for [BuildStarter].
type Corpus struct{ examples []example }

// NewCorpus reads samples. A small corpus gets a say beside a large one, and
// the emphasis multiplies it.
func NewCorpus(samples []Sample, emphasis float64) (Corpus, error) {
	settings := DefaultSettings()
	settings.Ignore = unsided
	general, err := newVocabulary(settings)
	if err != nil {
		return Corpus{}, err
	}
	plain := *general
	plain.ignored = nil
	everything, sided := &extractor{vocabulary: &plain}, &extractor{vocabulary: general}
	var sizes [2]float64
	for _, s := range samples {
		sizes[s.Label]++
	}
	var examples []example
	for _, s := range withoutBoilerplate(samples) {
		f, all := sided.extract(s.Document), everything.extract(s.Document)
		examples = append(examples, example{
			label: s.Label, identity: s.Document.Identity, language: languageOf(s.Document.Text),
			weight: emphasis * math.Pow(typicalCorpus/(sizes[s.Label]+smallCorpus), corpusPower),
			all:    slices.Clone(all.Slots), length: all.contentLength(),
			words: slices.Clone(f.Slots[f.Bounds[firstGeneral]:f.Bounds[Shape]]), shape: slices.Clone(f.In(Shape)),
		})
	}
	return Corpus{examples}, nil
}

// fitPriors returns the prior of every slot, and the ratios of the shape's traits.
func fitPriors(examples []example) (priors []prior, traits map[model.Slot]int16) {
	// The order of identities mixes the corpora, however they were given.
	slices.SortStableFunc(examples, func(a, b example) int { return bytes.Compare(a.identity[:], b.identity[:]) })
	countCampaignsOnce(examples)
	balanceLanguages(examples)
	messages := make([]float32, model.Slots)
	for _, e := range examples {
		for _, slot := range e.all {
			messages[slot]++
		}
	}
	ratios := fitWords(examples, messages)
	priors, traits = make([]prior, model.Slots), shapeRatios(examples)
	for slot, n := range messages {
		if n < starterMinMessages {
			continue
		}
		// The more messages had a feature, the more lessons it takes to outweigh it.
		strength := strengthAtTen * math.Pow(float64(n)/10, strengthPower)
		if _, ok := traits[model.Slot(slot)]; ok {
			strength *= shapeStrength
		}
		ratio := min(max(math.Round(float64(ratios[slot])*priorUnit), math.MinInt16), math.MaxInt16)
		priors[slot] = prior{int16(ratio), uint16(min(math.Round(strength*priorUnit), math.MaxUint16))}
	}
	return priors, traits
}

// countCampaignsOnce has near copies share one message's weight. Otherwise a
// phishing run would teach that every phrase of the notice it copies is spam.
func countCampaignsOnce(examples []example) {
	copies := map[minHash]float64{}
	for _, e := range examples {
		copies[minHashOf(e.words)]++
	}
	for i, e := range examples {
		examples[i].weight /= copies[minHashOf(e.words)]
	}
}

// A minHash is likely the same for two sets that are nearly the same.
type minHash [3]uint32

func minHashOf(slots []model.Slot) minHash {
	h := minHash{math.MaxUint32, math.MaxUint32, math.MaxUint32}
	for _, slot := range slots {
		for i, factor := range (minHash{0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35}) {
			h[i] = min(h[i], uint32(slot)*factor)
		}
	}
	return h
}

// balanceLanguages lets spam outweigh ham in no language: one of which only spam
// was collected must not be evidence.
func balanceLanguages(examples []example) {
	totals := map[string][2]float64{}
	for _, e := range examples {
		total := totals[e.language]
		total[e.label] += e.weight
		totals[e.language] = total
	}
	for i, e := range examples {
		if e.label == model.Spam {
			examples[i].weight *= min(1, totals[e.language][model.Ham]/totals[e.language][model.Spam])
		}
	}
}
