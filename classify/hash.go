package classify

import "bayesmilter/model"

// A hash stands for a string. It is a polynomial in the string's bytes, so the
// hash of a feature's name follows from the hashes of its parts, and scoring
// never has to build the name.
type hash struct {
	sum   uint64
	scale uint64 // hashBase to the power of the string's length
}

const hashBase = 0x9E3779B97F4A7C15

func hashOf[T string | []byte](s T) hash {
	h := hash{scale: 1}
	for i := range len(s) {
		h = h.thenByte(s[i])
	}
	return h
}

func (h hash) thenByte(c byte) hash {
	return hash{h.sum*hashBase + uint64(c), h.scale * hashBase}
}

// then returns the hash of the two strings joined.
func (h hash) then(next hash) hash {
	return hash{h.sum*next.scale + next.sum, h.scale * next.scale}
}

// slot stirs the sum first: a last byte only reaches its low bits.
func (h hash) slot() model.Slot {
	x := (h.sum ^ h.sum>>32) * 0xD6E8FEB86659FD93
	return model.SlotOf((x ^ x>>32) * 0xD6E8FEB86659FD93)
}
