package mailstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"bayesmilter/classify"
	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/site"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A mailbox is judged by a few of its messages, its probes.
const (
	probesInAll  = 2000 // of each class, shared out within these bounds:
	fewestProbes = 12
	mostProbes   = 50

	leastEvidence = 8   // probes that it takes to say anything
	leastPeers    = 3   // of two mailboxes that disagree, either may be right
	mostPeers     = 400 // which bounds memory

	wrongShare     = 0.4  // of a class, from which a mailbox is in doubt
	orderedShare   = 0.85 // of its pairs of a ham and a spam, which clears it
	loneWrongShare = 0.6  // in place of wrongShare, if it has too little of a class to be cleared
)

// scores are those of one mailbox's probes, by label, under a model of the other mail.
type scores [2][]float64

func (s scores) wrong(c class) (n int) {
	for _, score := range s[c] {
		if (score > 0) != (c == spam) {
			n++
		}
	}
	return n
}

// contradiction is the share of probes that the model takes for the other
// class, or 0 if the mailbox agrees with it well enough.
//
// Mail that is merely unlike the others', as that of the one user who writes
// Chinese, scores high or low as a whole, but its spam still scores above its
// ham. That mailbox is the one that the model most needs.
func (s scores) contradiction() float64 {
	share := func(wrong, of int) float64 {
		if of < leastEvidence {
			return 0
		}
		return float64(wrong) / float64(of)
	}
	overall := share(s.wrong(ham)+s.wrong(spam), len(s[ham])+len(s[spam]))
	ordered := 0
	for _, h := range s[ham] {
		for _, sp := range s[spam] {
			if sp > h {
				ordered++
			}
		}
	}
	doubt := wrongShare
	if min(len(s[ham]), len(s[spam])) < leastEvidence {
		doubt = loneWrongShare
	}
	if max(overall, share(s.wrong(ham), len(s[ham])), share(s.wrong(spam), len(s[spam]))) < doubt ||
		share(ordered, len(s[ham])*len(s[spam])) >= orderedShare {
		return 0
	}
	return overall
}

func (s scores) String() string {
	return fmt.Sprintf("its folders contradict the other mailboxes', by which %d of %d messages in its junk are good, and %d of %d others are spam",
		s.wrong(spam), len(s[spam]), s.wrong(ham), len(s[ham]))
}

// leaveOutContradictions checks each mailbox that is mostly new: against the
// live model if earlier runs have taught it this store, or else against its peers.
func (s *Store) leaveOutContradictions(ctx context.Context) error {
	used := s.used()
	taught := slices.ContainsFunc(used, func(m *mailbox) bool { return len(m.bookmark.Keys[ham])+len(m.bookmark.Keys[spam]) > 0 })
	unchecked := slices.DeleteFunc(used, func(m *mailbox) bool { return !mostlyNew(m) })
	each := min(max(probesInAll/max(1, len(unchecked)), fewestProbes), mostProbes)
	check := s.checkAgainstPeers
	if taught && min(s.kept.Lessons[ham], s.kept.Lessons[spam]) >= leastEvidence {
		check = s.checkAgainstModel
	}
	groups := (len(unchecked) + mostPeers - 1) / mostPeers
	for i := range groups {
		if err := check(ctx, unchecked[i*len(unchecked)/groups:(i+1)*len(unchecked)/groups], each); err != nil {
			return err
		}
	}
	return nil
}

// probe reads a mailbox's probes, and notes their size.
func (s *Store) probe(ctx context.Context, m *mailbox, each int) (docs [2][]*mime.Document, _ error) {
	defer s.done.Add(1)
	for item, err := range corpus.ReadStored(ctx, slices.Concat(spread(m.fresh(ham), each), spread(m.fresh(spam), each)), s.reading) {
		if err != nil {
			return docs, err
		}
		if item.Document == nil {
			continue
		}
		encoded, err := item.Document.MarshalBinary()
		if err != nil {
			return docs, err
		}
		s.probed[item.Label].documents.Add(1)
		s.probed[item.Label].bytes.Add(int64(len(encoded)))
		docs[item.Label] = append(docs[item.Label], item.Document)
	}
	return docs, nil
}

func (s *Store) checkAgainstModel(ctx context.Context, mailboxes []*mailbox, each int) error {
	for _, m := range mailboxes {
		docs, err := s.probe(ctx, m, each)
		if err != nil {
			return err
		}
		var got scores
		for label := range docs {
			verdicts, err := control.Call(ctx, s.client, (*site.Site).Scan, site.Scanning{Documents: docs[label]})
			if err != nil {
				return err
			}
			for _, v := range verdicts {
				got[label] = append(got[label], v.Precise)
			}
		}
		if got.contradiction() > 0 {
			m.leftOut = got.String()
		}
	}
	return nil
}

// A peer is a mailbox with the features of its probes.
type peer struct {
	*mailbox
	features [2][]classify.Features
	scores   scores
}

func (s *Store) checkAgainstPeers(ctx context.Context, mailboxes []*mailbox, each int) error {
	classifier, err := classify.New(s.cfg.Features)
	if err != nil {
		return err
	}
	classifier = classifier.WithoutStarter() // the question is what this site thinks
	peers := make([]*peer, len(mailboxes))
	var probing errgroup.Group
	probing.SetLimit(atOnce)
	for i, m := range mailboxes {
		p := &peer{mailbox: m}
		peers[i] = p
		probing.Go(func() error {
			docs, err := s.probe(ctx, m, each)
			for label := range docs {
				for _, doc := range docs[label] {
					p.features[label] = append(p.features[label], classifier.Features(doc))
				}
			}
			return err
		})
	}
	if err := probing.Wait(); err != nil {
		return err
	}
	if len(peers) >= leastPeers {
		table := model.NewTable()
		table.Privately(func() {
			for _, p := range dissenters(classifier, table, peers) {
				p.leftOut = p.scores.String()
			}
		})
	}
	return nil
}

// dissenters is leave-one-out cross-validation by mailbox. The worst goes first,
// since while it is in the table it makes honest ones look wrong.
func dissenters(classifier *classify.Classifier, table *model.Table, peers []*peer) (found []*peer) {
	for _, p := range peers {
		p.apply(table.Add)
	}
	for _, p := range peers {
		p.takeOutAndScore(classifier, table)
		p.apply(table.Add)
	}
	slices.SortStableFunc(peers, func(a, b *peer) int { return cmp.Compare(b.scores.contradiction(), a.scores.contradiction()) })
	for _, p := range peers {
		if p.scores.contradiction() == 0 {
			break
		}
		if p.takeOutAndScore(classifier, table); p.scores.contradiction() > 0 {
			found = append(found, p)
		} else {
			p.apply(table.Add)
		}
	}
	if 2*len(found) >= len(peers) { // there is no majority to contradict
		return nil
	}
	return found
}

func (p *peer) apply(change func([]model.Slot, model.Label, model.Weight)) {
	for label, probes := range p.features {
		for _, features := range probes {
			change(features.Slots, model.Label(label), model.Whole)
		}
	}
}

func (p *peer) takeOutAndScore(classifier *classify.Classifier, table *model.Table) {
	p.apply(table.Remove)
	p.scores = scores{}
	if lessons := table.Totals().Lessons; min(lessons[ham], lessons[spam]) < leastEvidence {
		return
	}
	for label, probes := range p.features {
		for _, features := range probes {
			p.scores[label] = append(p.scores[label], classifier.Score(table, features))
		}
	}
}
