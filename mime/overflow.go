package mime

import (
	"bytes"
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
	const delimiter = "--overflow\n"
	message := bytes.NewBufferString("Content-Type: multipart/mixed; boundary=overflow\n\n" + delimiter)
	for text := range bytes.Lines(*w.overflow.bytes) {
		if bytes.HasPrefix(text, []byte("--")) {
			text = []byte(delimiter)
		}
		message.Write(text)
	}
	message.WriteString("\n--overflow--\n")
	// Its size bounds the work, so it gets all the parts that it can have.
	w.budget.lines, w.budget.parts, w.budget.headerBytes = 0, -maxPartBytes, 0
	w.readInner(message, &w.content)
}
