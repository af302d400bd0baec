package personal

import "sync/atomic"

// cells hold a share for each key. Nearly all are of rare features and fit in 31
// bits. One that outgrows those moves to a wide cell for good, and leaves the
// number of that cell in its place.
type cells struct {
	narrow []atomic.Uint32
	pages  [1 << keyBits / cellsPerPage]atomic.Pointer[[cellsPerPage]wideCell]
	wide   uint32 // how many are in use
}

const (
	cellsPerPage = 4096

	isWide      = 1 << 31
	lessonBits  = 8
	grainBits   = 9
	squaresBits = 31 - lessonBits - grainBits
)

type wideCell struct {
	lessons, grains atomic.Uint32
	squares         atomic.Int64
}

func (c *cells) wideCell(cell uint32) *wideCell {
	number := cell &^ isWide
	return &c.pages[number/cellsPerPage].Load()[number%cellsPerPage]
}

func (c *cells) load(k key) share { return c.unpack(c.narrow[k].Load()) }

func (c *cells) unpack(cell uint32) share {
	if cell&isWide != 0 {
		w := c.wideCell(cell)
		return share{lessons: int64(w.lessons.Load()), squares: w.squares.Load(), grains: int64(w.grains.Load())}
	}
	return share{
		lessons: int64(cell & (1<<lessonBits - 1)),
		grains:  int64(cell >> lessonBits & (1<<grainBits - 1)),
		squares: int64(cell >> (lessonBits + grainBits)),
	}
}

func (c *cells) store(k key, s share) {
	cell := c.narrow[k].Load()
	if cell&isWide == 0 {
		if s.lessons < 1<<lessonBits && s.grains < 1<<grainBits && s.squares < 1<<squaresBits {
			c.narrow[k].Store(uint32(s.lessons | s.grains<<lessonBits | s.squares<<(lessonBits+grainBits)))
			return
		}
		if c.wide%cellsPerPage == 0 {
			c.pages[c.wide/cellsPerPage].Store(new([cellsPerPage]wideCell))
		}
		cell = isWide | c.wide
		c.wide++
	}
	w := c.wideCell(cell)
	w.squares.Store(s.squares)
	w.lessons.Store(uint32(s.lessons))
	w.grains.Store(uint32(s.grains))
	c.narrow[k].Store(cell)
}
