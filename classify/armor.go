package classify

import (
	"regexp"
	"strings"
)

// Armor is binary data written as base64, such as a PGP message, a signature
// or a certificate. Its hundreds of random words would drown a text.

const armorToken = "[armor]"

// armorEdge matches the lines that enclose armor.
var armorEdge = regexp.MustCompile(`^-----(BEGIN|END) [A-Z0-9 ]{1,32}-----$`)

// armorLength returns how many bytes of armor a text starts with, in whole
// lines, which may be quoted.
func armorLength(text string) (length int) {
	afterFull, read := false, 0
	for line := range strings.Lines(text) {
		read += len(line)
		line = unquoted(line)
		switch {
		case line == "" && length > 0:
			afterFull = false
			continue
		case len(line) >= minArmorLine && isBase64(line) && strings.ContainsAny(line, "0123456789+/A"):
			afterFull = true
		case afterFull && len(line)%4 == 0 && isBase64(line), length > 0 && strings.HasPrefix(line, "=") && len(line) == len("=CRC4"),
			strings.HasPrefix(line, "-----") && armorEdge.MatchString(line):
			afterFull = false
		default:
			return length
		}
		length = read
	}
	return length
}

// unquoted trims a line. It runs on every line, and strings.Trim would prepare
// its set of characters each time.
func unquoted(line string) string {
	for line != "" && (line[0] == '>' || line[0] == ' ' || line[0] == '\t') {
		line = line[1:]
	}
	for end := len(line) - 1; end >= 0 && (line[end] == '\n' || line[end] == '\r' || line[end] == ' ' || line[end] == '\t'); end-- {
		line = line[:end]
	}
	return line
}

func isBase64(line string) bool {
	return !strings.ContainsFunc(strings.TrimRight(line, "="), func(r rune) bool {
		return r >= 0x7F || asciiKinds[r] != word && asciiKinds[r] != number && r != '+' && r != '/'
	})
}

// addArmor adds the one token that stands for a block of armor.
func (z *tokenizer) addArmor(start, end int) {
	from := len(z.folded)
	z.folded = append(z.folded, armorToken...)
	z.tokens = append(z.tokens, token{
		hash: hashOf(armorToken), start: int32(start), end: int32(end), from: int32(from), to: int32(len(z.folded)),
		kind: symbol, startsLine: true,
	})
	z.gap = -1
}
