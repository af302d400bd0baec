package personal

import (
	"sync/atomic"

	"bayesmilter/model"
)

// Two bounds keep one user from spoiling the pool, however much they report.
var (
	// A user's reports of one class count as this many at most. More only
	// spread the same say thinner.
	sayOfUser int64 = 20

	// They count as this many at most for any one feature.
	sayOnFeature int64 = 4

	lone int64 = 0
)

// A pool is the layer that all mail gets from all users' reports. A feature
// that n users have reported counts for (n-1)/n of their sum, so what only one
// user says counts for nothing.
//
// Like a table it holds only integer sums, and may be read while one goroutine
// changes it.
type pool struct {
	cells  []atomic.Uint64 // a share for each key
	totals atomic.Pointer[model.Totals]

	all [2]share // of a feature that every report has, by label
}

// A share is what some users add to one key, in sixteenths.
type share struct{ users, lessons, weight int64 }

const sixteenths = 16

// The fields have room for 30,000 users who all report the same feature.
func (s share) pack() uint64 { return uint64(s.users<<45 + s.lessons<<23 + s.weight) }

func unpack(cell uint64) share {
	return share{int64(cell >> 45), int64(cell >> 23 & (1<<22 - 1)), int64(cell & (1<<23 - 1))}
}

// shareOf returns one user's count, scaled and then cut to most lessons.
func shareOf(c count, scale, most int64) share {
	scale = min(scale, most*whole/max(c.lessons, 1))
	lessons := c.lessons * scale * sixteenths / whole
	return share{min(lessons, sixteenths), lessons, c.grains * scale / whole}
}

func (s share) times(sign int64) share {
	return share{sign * s.users, sign * s.lessons, sign * s.weight}
}

// borneOut returns the lessons and the weight that a share counts for.
func (s share) borneOut() (lessons, weight int64) {
	others := s.users - sixteenths + lone
	if others <= 0 {
		return 0, 0
	}
	return (s.lessons*others/s.users + sixteenths/2) / sixteenths, s.weight * grain * others / s.users
}

func newPool() *pool {
	p := &pool{cells: make([]atomic.Uint64, 2*model.Slots)}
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
		s, all := shareOf(count{reports, u.words.totals.Weight[label] / grain}, scale[label], sayOfUser).times(sign), &p.all[label]
		*all = share{all.users + s.users, all.lessons + s.lessons, all.weight + s.weight}
		totals.Lessons[label], totals.Weight[label] = all.borneOut()
	}
	for k, c := range u.words.counts() {
		change := shareOf(c, scale[k.label()], sayOnFeature).times(sign).pack()
		cell := p.cells[k].Add(change)
		lessons, weight := unpack(cell).borneOut()
		lessonsBefore, weightBefore := unpack(cell - change).borneOut()
		totals.Features[k.label()] += lessons - lessonsBefore
		totals.Mass[k.label()] += weight - weightBefore
	}
	p.totals.Store(&totals)
}

// AddTo implements [model.Layer].
func (p *pool) AddTo(counts []model.Counts, slots []model.Slot) {
	for i, s := range slots {
		for label := model.Ham; label <= model.Spam; label++ {
			lessons, weight := unpack(p.cells[keyOf(s, label)].Load()).borneOut()
			counts[i].Lessons[label] += uint32(lessons)
			counts[i].Weight[label] += uint32(weight)
		}
	}
}

// Totals implements [model.Layer].
func (p *pool) Totals() model.Totals { return *p.totals.Load() }
