package classify

import (
	"bytes"
	"math"
	"regexp"
	"slices"

	"bayesmilter/mime"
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

	typicalLanguage = 3000.0 // messages of ham; see commonness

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
			words: withoutNumbers(f.Slots[f.Bounds[firstGeneral]:f.Bounds[Shape]], s.Document), shape: slices.Clone(f.In(Shape)),
		})
	}
	return Corpus{examples}, nil
}

var digits = regexp.MustCompile(`[0-9]+`)

// withoutNumbers returns a document's features less its numbers, whose classes
// stay. The same order number or year in some messages is chance.
func withoutNumbers(features []model.Slot, d *mime.Document) []model.Slot {
	numbers := map[model.Slot]bool{}
	for _, n := range digits.FindAllString(d.Subject+" "+d.Text, -1) {
		numbers[hashOf(n).slot()], numbers[hashOf("subject:"+n).slot()] = true, true
	}
	return slices.DeleteFunc(slices.Clone(features), func(s model.Slot) bool { return numbers[s] })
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
	ratios, common := fitWords(examples, messages), commonness(examples)
	priors, traits = make([]prior, model.Slots), shapeRatios(examples)
	for slot, n := range messages {
		if n < starterMinMessages {
			continue
		}
		// The more messages had a feature, the more lessons it takes to outweigh it.
		strength := strengthAtTen * math.Pow(float64(max(n, common[slot]))/10, strengthPower)
		if _, ok := traits[model.Slot(slot)]; ok {
			strength *= shapeStrength
		}
		ratio := min(max(math.Round(float64(ratios[slot])*priorUnit), math.MinInt16), math.MaxInt16)
		priors[slot] = prior{int16(ratio), uint16(min(math.Round(strength*priorUnit), math.MaxUint16))}
	}
	return priors, traits
}

// commonness returns how many messages would have each feature, if the ham of the
// language in which it is commonest were typicalLanguage messages. Without that, one
// spam in a rare language would teach a site that its everyday words are spam.
func commonness(examples []example) []float32 {
	byLanguage := map[string][]example{}
	for _, e := range examples {
		if e.label == model.Ham {
			byLanguage[e.language] = append(byLanguage[e.language], e)
		}
	}
	most := make([]float32, model.Slots)
	for _, ham := range byLanguage {
		messages := map[model.Slot]float32{}
		for _, e := range ham {
			for _, slot := range e.words {
				most[slot] = max(most[slot], messages[slot]*float32(typicalLanguage/(float64(len(ham))+smallCorpus))) // the first may be chance
				messages[slot]++
			}
		}
	}
	return most
}

// countCampaignsOnce has near copies share one message's weight. Otherwise a
// phishing run would teach that every phrase of the notice it copies is spam.
func countCampaignsOnce(examples []example) {
	hashes, copies := make([]minHash, len(examples)), map[minHash]float64{}
	for i, e := range examples {
		hashes[i] = minHashOf(e.words)
		copies[hashes[i]]++
	}
	for i, h := range hashes {
		examples[i].weight /= copies[h]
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
