package mime

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"

	"bayesmilter/mime/htmltext"
	"bayesmilter/mime/internal/textbuf"
)

// A heldText keeps a text part's bytes until it ends, for a style sheet may
// follow the text that it hides. When it is full it makes room, so the end of
// the part is always there.
type heldText struct {
	bytes  *[]byte // from buffers
	budget *budget
	markup bool
	cut    bool // text was left out
}

func (w *walker) newHeldText(markup bool) *heldText {
	h := &heldText{bytes: buffers.Get().(*[]byte), budget: &w.budget, markup: markup}
	*h.bytes = (*h.bytes)[:0]
	return h
}

func (h *heldText) release() { buffers.Put(h.bytes) }

// room returns how many bytes can be written before some have to go.
func (h *heldText) room() int { return maxPartBytes - len(*h.bytes) }

func (h *heldText) write(b []byte) {
	held := *h.bytes
	if len(b) > h.room() {
		// Blank lines at the end differ between copies, and must not count.
		if len(textbuf.Trim(b)) == 0 {
			return
		}
		held = h.condense(held)
	}
	if size := len(held) + len(b); size > cap(held) && size > maxPartBytes/2 {
		held = append(make([]byte, 0, maxPartBytes), held...)
	}
	held = append(held, b...)
	*h.bytes = held
}

func (h *heldText) condense(held []byte) []byte {
	markup := h.markup || looksLikeHTML(held)
	if h.budget.condensings++; h.budget.condensings > maxCondensings {
		h.cut = true
		from, to := passageEnd(held, len(held)/2), passageEnd(held, len(held)*3/4)
		if markup { // before a tag, if one is near
			from += max(0, bytes.IndexByte(held[from:from+len(held)/16], '<'))
			to += max(0, bytes.IndexByte(held[to:to+len(held)/16], '<'))
		}
		return slices.Delete(held, from, to)
	}
	if markup {
		if held = shortenSpaces(htmltext.Condense(held)); len(held) > roomyBytes {
			held, h.cut = htmltext.Omit(held, commonPassages(held, maxWholeText), roomyBytes), true
		}
		if len(held) <= roomyBytes {
			return held
		}
	}
	held, cut := makeRoom(held)
	h.cut = h.cut || cut
	return held
}

// roomyBytes is the most that a part's buffer holds after room was made in it.
const roomyBytes = maxPartBytes * 7 / 8

// makeRoom shortens runs of white space and, if that frees too little of a
// part's buffer, abridges the text. It works in place.
func makeRoom(text []byte) (_ []byte, cut bool) {
	if text = shortenSpaces(text); len(text) <= roomyBytes {
		return text, false
	}
	return abridge(text, maxWholeText), true
}

func shortenSpaces(text []byte) []byte {
	out, run := text[:0], 0
	for _, c := range text {
		if run++; !textbuf.IsSpace(c) {
			run = 0
		}
		if run <= 4 {
			out = append(out, c)
		}
	}
	return out
}

// passageSize is about how much of a long text is kept or dropped together.
const passageSize = 512

// abridge cuts text down to at most size bytes, in place.
func abridge(text []byte, size int) []byte {
	out, from := text[:0], 0
	for _, dropped := range commonPassages(text, size) {
		out, from = append(out, text[from:dropped.Start]...), dropped.End
	}
	return append(out, text[from:]...)
}

// commonPassages returns, in order, what text can best do without to fit in size
// bytes. That leaves the start, the end, and the passages between that are least
// like the whole: padding has to be plentiful, so what is hidden in it stands
// out.
func commonPassages(text []byte, size int) (common []htmltext.Range) {
	from, to := passageEnd(text, maxText), passageEnd(text, len(text)-size/6)
	rarity := newRarity(text)
	type passage struct {
		start, end  int
		own, rating float32
	}
	var passages []passage
	for start := from; start < to; start = passages[len(passages)-1].end {
		p := passage{start: start, end: min(passageEnd(text, start+passageSize), to)}
		p.own = rarity.of(text[p.start:p.end])
		passages = append(passages, p)
	}
	for i := range passages { // neighbors count too, so that a message stays in one piece
		passages[i].rating = passages[max(i-1, 0)].own + passages[i].own + passages[min(i+1, len(passages)-1)].own
	}
	slices.SortStableFunc(passages, func(a, b passage) int { return cmp.Compare(a.rating, b.rating) })
	for length := len(text); length > size; passages = passages[1:] {
		length -= passages[0].end - passages[0].start
		common = append(common, htmltext.Range{Start: passages[0].start, End: passages[0].end})
	}
	slices.SortFunc(common, func(a, b htmltext.Range) int { return cmp.Compare(a.Start, b.Start) })
	return common
}

// A rarity rates passages by their cross-entropy against a text, which needs no
// model and no language. Single bytes show another script or style, and runs of
// four show other words.
type rarity struct {
	bytes [256]float32
	runs  [1 << 14]uint32 // counts, by a hash
}

func runHash(run uint32) uint32 { return run * 2654435761 >> (32 - 14) }

func newRarity(text []byte) *rarity {
	r, run := new(rarity), uint32(0)
	for _, c := range text {
		run = run<<8 | uint32(c)
		r.bytes[c]++
		r.runs[runHash(run)]++
	}
	for c, n := range r.bytes {
		r.bytes[c] = -float32(math.Log2(float64(n + 1)))
	}
	return r
}

// of returns bits per byte, less a constant.
func (r *rarity) of(passage []byte) float32 {
	sum, run := float32(0), uint32(0)
	for _, c := range passage {
		run = run<<8 | uint32(c)
		sum += r.bytes[c] - float32(bits.Len32(r.runs[runHash(run)]))
	}
	return sum / float32(len(passage))
}

// passageEnd returns a place at or soon after from where text can be cut in any
// charset: after white space if there is some, and at an even offset for UTF-16.
func passageEnd(text []byte, from int) int {
	from += from % 2
	for i := from; i < min(from+passageSize/2, len(text)); i += 2 {
		if textbuf.IsSpace(text[i-1]) || textbuf.IsSpace(text[i]) {
			return i
		}
	}
	for i := from; i < min(from+2*utf8.UTFMax, len(text)); i += 2 {
		if utf8.RuneStart(text[i]) {
			return i
		}
	}
	for from < len(text) && from%passageSize > 0 && !utf8.RuneStart(text[from]) {
		from++
	}
	return min(from, len(text))
}
