package personal

import (
	"sync/atomic"

	"bayesmilter/internal/hugepages"
	"bayesmilter/model"
)

// sayOfUser is how many reports of one class a user's count as in the pool, at
// most. More only spread the same say thinner.
const sayOfUser = 20

// A pool is the layer that all mail gets from all users' reports. Each feature
// counts as far as users bear each other out: see [share.borneOut].
//
// Like a table it holds only integer sums, and may be read while one goroutine
// changes it.
type pool struct {
	cells
	totals atomic.Pointer[model.Totals]

	all [2]share // of a feature that every report has, by label
}

// A share is what some users add to one feature in one class.
type share struct {
	lessons int64 // in sixteenths
	squares int64 // the sum of the square of each user's lessons
	grains  int64
}

const sixteenths = 16

// shareOf returns one user's count, scaled.
func shareOf(c count, scale int64) share {
	lessons := c.lessons * scale * sixteenths / whole
	if lessons == 0 {
		return share{}
	}
	return share{lessons, lessons * lessons, c.grains * scale / whole}
}

func (s share) plus(other share, sign int64) share {
	return share{s.lessons + sign*other.lessons, s.squares + sign*other.squares, s.grains + sign*other.grains}
}

// borneOut returns the lessons and the weight that a share counts for: its sums
// times the chance that two of its lessons, drawn at random, are from different
// users (the Gini-Simpson index). One user alone gets nothing, and n equal users
// get (n-1)/n. However much one user adds, the lessons stay under twice the sum
// of the others'.
func (s share) borneOut() (lessons, weight int64) {
	pairs := s.lessons * s.lessons
	mixed := (pairs - s.squares) * whole / max(pairs, 1)
	return (s.lessons*mixed/whole + sixteenths/2) / sixteenths, s.grains * grain * mixed / whole
}

func newPool() *pool {
	p := &pool{cells: cells{narrow: hugepages.Make[atomic.Uint32](1 << keyBits)}}
	p.totals.Store(new(model.Totals))
	return p
}

// change adds a user's share, or with sign -1 takes it out.
func (p *pool) change(u *User, sign int64) {
	standing := u.Record().standing()
	if standing == 0 {
		return
	}
	totals := p.Totals()
	var scale [2]int64
	for label, reports := range u.words.totals.Lessons {
		scale[label] = min(whole, sayOfUser*whole/max(reports, 1)) * standing / whole
		p.all[label] = p.all[label].plus(shareOf(count{reports, u.words.totals.Weight[label] / grain}, scale[label]), sign)
		totals.Lessons[label], totals.Weight[label] = p.all[label].borneOut()
	}
	for k, c := range u.words.counts() {
		before := p.load(k)
		after := before.plus(shareOf(c, scale[k.label()]), sign)
		p.store(k, after)
		lessons, weight := after.borneOut()
		lessonsBefore, weightBefore := before.borneOut()
		totals.Features[k.label()] += lessons - lessonsBefore
		totals.Mass[k.label()] += weight - weightBefore
	}
	p.totals.Store(&totals)
}

// AddTo implements [model.Layer].
func (p *pool) AddTo(counts []model.Counts, slots []model.Slot) {
	var cells [2 * batch]uint32
	for len(slots) > 0 {
		n := min(len(slots), batch)
		for i, s := range slots[:n] {
			cells[2*i], cells[2*i+1] = p.narrow[keyOf(s, model.Ham)].Load(), p.narrow[keyOf(s, model.Spam)].Load()
		}
		for i, cell := range cells[:2*n] {
			var lessons, weight int64
			if cell&isWide != 0 {
				both := p.countOfWide(cell).Load()
				lessons, weight = int64(both>>32), int64(uint32(both))
			} else {
				lessons, weight = unpack(cell).borneOut()
			}
			counts[i/2].Lessons[i%2] += uint32(lessons)
			counts[i/2].Weight[i%2] += uint32(weight)
		}
		counts, slots = counts[n:], slots[n:]
	}
}

// Totals implements [model.Layer].
func (p *pool) Totals() model.Totals { return *p.totals.Load() }
