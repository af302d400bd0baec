package personal

import "sync/atomic"

// cells hold a share for each key. Nearly all are of rare features and fit in 31
// bits. One that outgrows those moves to a wide cell for good, and leaves the
// number of that cell in its place.
type cells struct {
	narrow []atomic.Uint32
	wide   []share // for the writer alone

	// Readers find here what each wide cell counts for: lessons<<32 | weight.
	pages [1 << keyBits / cellsPerPage]atomic.Pointer[[cellsPerPage]atomic.Uint64]
}

const (
	cellsPerPage = 4096

	isWide      = 1 << 31
	lessonBits  = 8
	grainBits   = 9
	squaresBits = 31 - lessonBits - grainBits
)

func unpack(cell uint32) share {
	return share{
		lessons: int64(cell & (1<<lessonBits - 1)),
		grains:  int64(cell >> lessonBits & (1<<grainBits - 1)),
		squares: int64(cell >> (lessonBits + grainBits)),
	}
}

func (c *cells) countOfWide(cell uint32) *atomic.Uint64 {
	number := cell &^ isWide
	return &c.pages[number/cellsPerPage].Load()[number%cellsPerPage]
}

// load is for the writer.
func (c *cells) load(k key) share {
	cell := c.narrow[k].Load()
	if cell&isWide != 0 {
		return c.wide[cell&^isWide]
	}
	return unpack(cell)
}

func (c *cells) store(k key, s share) {
	cell := c.narrow[k].Load()
	if cell&isWide == 0 {
		if s.lessons < 1<<lessonBits && s.grains < 1<<grainBits && s.squares < 1<<squaresBits {
			c.narrow[k].Store(uint32(s.lessons | s.grains<<lessonBits | s.squares<<(lessonBits+grainBits)))
			return
		}
		if len(c.wide)%cellsPerPage == 0 {
			c.pages[len(c.wide)/cellsPerPage].Store(new([cellsPerPage]atomic.Uint64))
		}
		cell, c.wide = isWide|uint32(len(c.wide)), append(c.wide, s)
	}
	lessons, weight := s.borneOut()
	c.wide[cell&^isWide] = s
	c.countOfWide(cell).Store(uint64(lessons)<<32 | uint64(uint32(weight)))
	c.narrow[k].Store(cell)
}
