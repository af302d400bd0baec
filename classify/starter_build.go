package classify

import (
	"bytes"
	"math"
	"slices"

	"bayesmilter/model"
)

// How the starter is fitted. Each number was chosen by testing corpora with a
// starter built without them.
const (
	starterMinMessages = 3 // a rarer feature says little, and could give away what one said

	// A message weighs (typicalCorpus / its corpus's size, in its class) to this power.
	typicalCorpus = 2000.0
	corpusPower   = 0.75
	smallCorpus   = 20.0 // is added to every size, so that a handful proves little

	// A prior's strength, in messages, is this for a feature in 10, and grows by a power.
	strengthAtTen = 0.2
	strengthPower = 0.75
	shapeStrength = 0.02 // of that: senders differ between sites, so a site's lessons soon win

	// The regression aims at these scores. Unlike mail falls between them.
	hamAim       = -2.5
	spamAim      = 5.5
	learningRate = 0.6
	firstSquares = 0.05 // AdaGrad's start, which keeps the first steps small
	passes       = 4

	// A word says at most this many times the log ratio by which it is rarer in any ham.
	ceilingTimes     = 1.3
	ceilingSmoothing = 2.0

	// A trait of a sender says so many times its log ratio.
	shapeForHam    = 2.5
	shapeForSpam   = 5.0
	shapeSmoothing = 0.02
)

// An example is a message as the starter is taught it.
type example struct {
	label    model.Label
	identity [16]byte
	corpus   int
	language string
	weight   float64

	all          []model.Slot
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
	// These tell how a corpus was collected, or what year it is from.
	settings := DefaultSettings()
	settings.Ignore = []string{"line:*", "image:*", "links:*"}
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
		f := sided.extract(s.Document)
		examples = append(examples, example{
			label: s.Label, identity: s.Document.Identity, language: languageOf(s.Document.Text),
			weight: emphasis * math.Pow(typicalCorpus/(sizes[s.Label]+smallCorpus), corpusPower),
			all:    slices.Clone(everything.extract(s.Document).Slots),
			words:  slices.Clone(f.Slots[f.Bounds[Structure]:f.Bounds[Shape]]), shape: slices.Clone(f.In(Shape)),
		})
	}
	return Corpus{examples}, nil
}

// fitPriors returns the prior of every slot.
func fitPriors(examples []example) []prior {
	// The order of identities mixes the corpora, however they were given.
	slices.SortStableFunc(examples, func(a, b example) int { return bytes.Compare(a.identity[:], b.identity[:]) })
	balance(examples)
	messages := make([]float32, model.Slots)
	for _, e := range examples {
		for _, slot := range e.all {
			messages[slot]++
		}
	}
	ratios, shapes := fitWords(examples, messages), shapeRatios(examples)
	priors := make([]prior, model.Slots)
	for slot, n := range messages {
		if n < starterMinMessages {
			continue
		}
		// The more messages had a feature, the more lessons it takes to outweigh it.
		ratio, strength := ratios[slot], strengthAtTen*math.Pow(float64(n)/10, strengthPower)
		if ofShape, ok := shapes[model.Slot(slot)]; ok {
			ratio, strength = ofShape, strength*shapeStrength
		}
		priors[slot] = prior{int16(math.Round(float64(ratio) * priorUnit)), uint16(min(math.Round(strength*priorUnit), math.MaxUint16))}
	}
	return priors
}

// balance lets spam outweigh ham in no language: one of which only spam was
// collected must not be evidence.
func balance(examples []example) {
	totals := weightsByLanguage(examples)
	for i := range examples {
		if e := &examples[i]; e.label == model.Spam {
			e.weight *= min(1, totals[e.language][model.Ham]/totals[e.language][model.Spam])
		}
	}
}

func weightsByLanguage(examples []example) map[string][2]float64 {
	totals := map[string][2]float64{}
	for _, e := range examples {
		total := totals[e.language]
		total[e.label] += e.weight
		totals[e.language] = total
	}
	return totals
}

// fitWords finds each slot's log ratio by logistic regression with AdaGrad, on
// the score that a site without lessons would give.
func fitWords(examples []example, messages []float32) []float32 {
	type cell struct{ ratio, squares, ceiling float32 }
	cells := make([]cell, model.Slots)
	for slot, ceiling := range ceilings(examples) {
		cells[slot] = cell{squares: float32(firstSquares), ceiling: ceiling}
	}
	aims := [2]float64{model.Ham: hamAim, model.Spam: spamAim}
	for range passes {
		for _, e := range examples {
			var sum float32
			for _, slot := range e.words {
				sum += cells[slot].ratio
			}
			unit := gain / math.Sqrt(float64(len(e.all)+(senderTimes-1)*len(e.shape))+leastSpread/(fullTrust*fullTrust))
			slope := float32(e.weight * unit * (1/(1+math.Exp2((aims[e.label]-unit*float64(sum))/softness)) - float64(e.label)))
			for _, slot := range e.words {
				if c := &cells[slot]; messages[slot] >= starterMinMessages {
					c.squares += slope * slope
					c.ratio = min(c.ceiling, c.ratio-float32(learningRate)*slope/float32(math.Sqrt(float64(c.squares))))
				}
			}
		}
	}
	ratios := make([]float32, model.Slots)
	for slot, c := range cells {
		ratios[slot] = c.ratio
	}
	return ratios
}

// ceilings returns the most that each slot may say for spam: it must be rarer in
// the ham of every corpus than in the spam of that language. "Please" and "your
// order" are rare in most of the ham, but common in some.
func ceilings(examples []example) []float32 {
	type kind struct {
		corpus   int
		language string
	}
	ham, inSpam := map[kind][]example{}, make([]float32, model.Slots)
	for _, e := range examples {
		if e.label == model.Ham {
			k := kind{e.corpus, e.language}
			ham[k] = append(ham[k], e)
			continue
		}
		for _, slot := range e.words {
			inSpam[slot] += float32(e.weight)
		}
	}
	totals, inHam := weightsByLanguage(examples), make([]float32, model.Slots)
	messages := make([]float32, model.Slots)
	for k, group := range ham {
		each := float32(totals[k.language][model.Spam] / (float64(len(group)) + smallCorpus))
		for _, e := range group {
			for _, slot := range e.words {
				inHam[slot] = max(inHam[slot], messages[slot]*each) // the first may be chance
				messages[slot]++
			}
		}
		clear(messages)
	}
	for slot, spam := range inSpam {
		if spam > 0 {
			inSpam[slot] = float32(ceilingTimes * max(0, math.Log2((float64(spam)+ceilingSmoothing)/(float64(inHam[slot])+ceilingSmoothing))))
		}
	}
	return inSpam
}

// shapeRatios compares how common each trait of a sender is in spam and in ham,
// in which each corpus counts alike. As with words, a trait speaks for spam only
// if it is rarer in the ham of every corpus.
func shapeRatios(examples []example) map[model.Slot]float32 {
	const spamGroup = -1
	groups := map[int][]example{}
	for _, e := range examples {
		if group := e.corpus; len(e.shape) > 0 {
			if e.label == model.Spam {
				group = spamGroup
			}
			groups[group] = append(groups[group], e)
		}
	}
	type shares struct{ spam, meanHam, mostHam float64 }
	traits := map[model.Slot]shares{}
	for number, group := range groups {
		in := map[model.Slot]float64{}
		for _, e := range group {
			for _, slot := range e.shape {
				in[slot] += 1 / (float64(len(group)) + smallCorpus)
			}
		}
		for slot, share := range in {
			t := traits[slot]
			if number == spamGroup {
				t.spam = share
			} else {
				t.meanHam, t.mostHam = t.meanHam+share/float64(max(1, len(groups)-1)), max(t.mostHam, share)
			}
			traits[slot] = t
		}
	}
	ratios := map[model.Slot]float32{}
	for slot, t := range traits {
		over := func(ham float64) float64 { return math.Log2((t.spam + shapeSmoothing) / (ham + shapeSmoothing)) }
		ratios[slot] = float32(shapeForHam*min(0, over(t.meanHam)) + shapeForSpam*max(0, over(t.mostHam)))
	}
	return ratios
}
