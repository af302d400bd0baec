package classify

const (
	maxSubjectTokens = 60
	maxBodyTokens    = 700
)

// addText adds the words of a text and the pairs of neighbours.
func (x *extractor) addText(f family, text string, limit int) {
	if f.ignored {
		return
	}
	var before *token
	tokens := x.cut(text, limit)
	for i := range tokens {
		t := &tokens[i]
		if len(x.stop) > 0 && x.stop[t.hash] {
			before = nil
			continue
		}
		if j := x.add(f.hash.then(t.hash)); x.naming {
			x.name(j, f.prefix+string(x.text(t)), f.span(t, t)...)
		}
		if t.kind == symbol {
			continue
		}
		if before != nil {
			if j := x.add(f.hash.then(before.hash).thenByte(' ').then(t.hash)); x.naming {
				x.name(j, f.prefix+string(x.text(before))+" "+string(x.text(t)), f.span(before, t)...)
			}
		}
		before = t
	}
}

func (f family) span(first, last *token) []Span {
	if f.prefix != "" && f.prefix != "subject:" {
		return nil
	}
	return []Span{{Subject: f.prefix != "", Start: int(first.start), End: int(last.end)}}
}
