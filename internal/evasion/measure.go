package evasion

import (
	"bytes"
	"errors"

	"bayesmilter/classify"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Cost is the share of spam that is caught, in percent, with a trick and without.
type Cost struct {
	Trick           Trick
	Without, Caught float64
}

// Measure teaches the first 70% of the samples as they are, and plays every
// trick on the spam among the rest.
func Measure(c *classify.Classifier, samples []classify.Sample, tag float64, seed uint64) ([]Cost, error) {
	cut := len(samples) * 7 / 10
	ham, spam := documents(samples[:cut], model.Ham), documents(samples[cut:], model.Spam)
	if len(ham) == 0 || len(spam) == 0 {
		return nil, errors.New("this needs ham in the first 70% of the mail, and spam in the rest")
	}
	table, rewriter := c.Train(samples[:cut]), New(seed, ham)
	var costs []Cost
	for _, trick := range Tricks() {
		cost := Cost{Trick: trick}
		for _, d := range spam {
			for _, try := range []struct {
				trick  Trick
				caught *float64
			}{{trick.Baseline(), &cost.Without}, {trick, &cost.Caught}} {
				rewritten, err := mime.Parse(bytes.NewReader(rewriter.Rewrite(d, try.trick)), mime.Options{})
				if err != nil {
					return nil, err
				}
				if c.Score(table, c.Features(rewritten)) >= tag {
					*try.caught += 100 / float64(len(spam))
				}
			}
		}
		costs = append(costs, cost)
	}
	return costs, nil
}

func documents(samples []classify.Sample, label model.Label) []*mime.Document {
	var found []*mime.Document
	for _, s := range samples {
		if s.Label == label {
			found = append(found, s.Document)
		}
	}
	return found
}
