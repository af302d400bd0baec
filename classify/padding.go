package classify

// A passage is the part of a text that is scored, with the message's other features.
type passage struct {
	tally
	from, to int     // in the text's features, which Features.Rest continues
	margin   float64 // taken off if that is not simply the text that is learned
}

func (p passage) score() float64 { return p.tally.score() - p.margin }

// reads reports whether the feature at an index has a part in the score.
func (p passage) reads(f Features, i int) bool {
	start, end := int(f.Bounds[Text]), int(f.Bounds[Text+1])
	switch {
	case i >= len(f.Slots):
		i += end - len(f.Slots)
	case i < start || i >= end:
		return true
	}
	return i-start >= p.from && i-start < p.to
}

// bestPassage answers padding: ordinary text that is there to outvote a spam's
// own. It looks for a passage that scores higher than the whole, by a margin.
func (s *scorer) bestPassage(f Features, whole tally) passage {
	text, rest := s.votes[f.Bounds[Text]:f.Bounds[Text+1]], s.votes[len(f.Slots):]
	best, length := passage{tally: whole, to: len(text)}, len(text)+len(rest)
	if length < minDropped {
		return best
	}
	var sum vote
	s.running = s.running[:0]
	others := whole
	for i := range length {
		if i%cutStep == 0 {
			s.running = append(s.running, sum)
		}
		if i < len(text) {
			sum, others.vote = sum.plus(text[i]), others.minus(text[i])
		} else {
			sum = sum.plus(rest[i-len(text)])
		}
	}
	s.running = append(s.running, sum)
	last, highest := len(s.running)-1, max(best.score(), paddingFloor+s.voter.caution)
	margin := paddingMargin + float64(marginPerDoubling*float64(max(0, log2(uint64(length))-log2(marginFrom)))/bit)
	try := func(from, to int) {
		p := passage{others, from * cutStep, min(to*cutStep, length), margin}
		p.length += max(0, p.to-p.from-len(text))
		p.vote = p.plus(s.running[to].minus(s.running[from]))
		if score := p.score(); score > highest && length-(p.to-p.from) >= minDropped {
			best, highest = p, score
		}
	}
	// Longer passages are tried in coarser steps.
	for cuts := minKept; cuts < last; cuts += 1 + cuts/4 {
		try(0, cuts)
		try(last-cuts, last)
		for from := 1; from+cuts < last; from += 1 + cuts/8 {
			try(from, from+cuts)
		}
	}
	return best
}
