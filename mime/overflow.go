package mime

import (
	"slices"
	"strings"
)

// The limits on parts and lines end the walk, so padding could hide all that
// follows it. That rest, the overflow, is therefore held like one long text, which
// keeps its end and what stands out in it, and is read as a flat list of parts.

// keepOverflow takes bytes that the walk of an entity has left.
func (w *walker) keepOverflow(rest []byte, e *entity) {
	if !w.budget.outOfLines() && !w.budget.outOfParts() {
		return
	}
	if w.overflow == nil {
		w.overflow = w.newHeldText(false)
		// A multipart stops before the header of a part, and a part in its body.
		if !strings.HasPrefix(parseMediaType(e.values[keyType]).name, "multipart/") {
			w.overflow.write([]byte("Content-Type: " + e.values[keyType] + "\nContent-Transfer-Encoding: " + e.values[keyEncoding] + "\n\n"))
		}
	}
	w.overflow.write(rest)
}

// readOverflow notes the limit that was reached, and reads what was kept past it.
func (w *walker) readOverflow() {
	if w.budget.outOfLines() {
		w.limits.add(limitLines)
	}
	if w.budget.outOfParts() {
		w.limits.add(limitParts)
	}
	if w.overflow == nil {
		return
	}
	// The boundaries are no longer known, and padding repeats itself.
	parts := strings.Split("\n"+string(*w.overflow.bytes), "\n--")
	for i := range parts {
		_, parts[i], _ = strings.Cut(parts[i], "\n")
	}
	const header, delimiter = "Content-Type: multipart/mixed; boundary=b\n", "\n--b\n"
	message := header + delimiter + strings.Join(slices.Compact(parts), delimiter) + "\n--b--\n"
	// Its size bounds the work, so it gets all the parts that it can have.
	w.budget.lines, w.budget.parts, w.budget.headerBytes = 0, -maxPartBytes, 0
	w.readInner(strings.NewReader(message), &w.content)
}
