package learner

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"bayesmilter/model"
)

// ReportsPerUser is how many reports of each class a user keeps.
const ReportsPerUser = 1000

// A usage is a number of lessons and the bytes of their documents, or a cap on those.
type usage struct{ lessons, bytes int64 }

// usages are those of the site's classes, indexed by label, and then of all reports.
type usages [3]usage

const allReports = 2

func usagesOf(h *model.Head) usages {
	return usages{{h.Kept[model.Ham], h.Bytes[model.Ham]}, {h.Kept[model.Spam], h.Bytes[model.Spam]}, {h.Reports, h.ReportBytes}}
}

func (o *Options) caps() usages {
	class := usage{o.MaxLessons, o.MaxBytes / 2}
	return usages{class, class, {2 * o.MaxLessons, o.MaxBytes / 2}}
}

func (u usage) exceeds(limit usage) bool { return u.lessons > limit.lessons || u.bytes > limit.bytes }

// inForce reports whether a cap may evict. One that is well below what is held
// has been lowered, or is not that of the other nodes, and waits for [Learner.Trim].
// The slack is for nodes that make room at the same time, and pick the same lesson.
func inForce(held, limit int64) bool { return held <= limit+limit/20 }

// allowance returns how much may stay after a change. Only growth evicts, and
// what was over the cap already goes no faster than new lessons come.
func (o *Options) allowance(before, after *model.Head) (allowed usages) {
	allow := func(had, has, limit int64) int64 {
		if has <= had || !inForce(had, limit) {
			return math.MaxInt64
		}
		return max(limit, had-(has-had))
	}
	had, has := usagesOf(before), usagesOf(after)
	for i, limit := range o.caps() {
		allowed[i] = usage{allow(had[i].lessons, has[i].lessons, limit.lessons), allow(had[i].bytes, has[i].bytes, limit.bytes)}
	}
	return allowed
}

// evictDownTo forgets up to a batch of the oldest lessons of each kind that is
// over what is allowed. Of reports, those of whoever has the most go first.
func (e *edit) evictDownTo(allowed usages) (err error) {
	for kind, limit := range allowed {
		for n := 0; err == nil && n < batchSize && usagesOf(&e.tx.Head)[kind].exceeds(limit); n++ {
			owner, label := "", model.Label(kind)
			if kind == allReports {
				owner, label, err = e.tx.MostReported()
			}
			if err == nil {
				err = e.evictOldest(owner, label)
			}
		}
	}
	return err
}

func (e *edit) evictOldest(owner string, label model.Label) error {
	oldest, err := e.tx.Oldest(owner, label)
	if err != nil {
		return err
	}
	return e.put(oldest, e.l.tombstone(oldest, model.ByFilter))
}

// makeRoomFor evicts the oldest report of a user who is at their own cap.
func (e *edit) makeRoomFor(report model.Lesson) error {
	limit := e.l.options.Load().MaxLessons
	kept, err := e.tx.KeptBy(report.Owner, report.Label)
	if err == nil && (kept > ReportsPerUser || kept > limit && inForce(kept-1, limit)) {
		return e.evictOldest(report.Owner, report.Label)
	}
	return err
}

// shrink evicts down to what is allowed, and counts what went.
func (l *Learner) shrink(allowed usages) (evicted int64, _ error) {
	for {
		var done *edit
		err := l.edit(false, func(e *edit) error { done = e; return e.evictDownTo(allowed) })
		if err != nil || len(done.evicted) == 0 {
			return evicted, err
		}
		evicted += int64(len(done.evicted))
	}
}

// Trim forgets the oldest lessons until the caps are kept, and counts them.
func (l *Learner) Trim(ctx context.Context, _ None) (evicted int64, err error) {
	l.bulk.Lock()
	defer l.bulk.Unlock()
	if err := l.awaitModel(); err != nil {
		return 0, err
	}
	_, err = l.mending(ctx, func() error {
		n, err := l.shrink(l.options.Load().caps())
		evicted += n
		return err
	})
	return evicted, err
}

// OverCap says in a line which cap is not in force, or is "".
func (l *Learner) OverCap() string {
	head := l.store.Head()
	held := usagesOf(&head)
	for kind, limit := range l.options.Load().caps() {
		switch name := [...]string{"ham lessons", "spam lessons", "users' reports"}[kind]; {
		case !inForce(held[kind].lessons, limit.lessons):
			return fmt.Sprintf("there are %d %s, and learning.max_lessons allows %d", held[kind].lessons, name, limit.lessons)
		case !inForce(held[kind].bytes, limit.bytes):
			return fmt.Sprintf("the %d %s take %s, and learning.max_size allows them %s",
				held[kind].lessons, name, humanize.Bytes(uint64(held[kind].bytes)), humanize.Bytes(uint64(limit.bytes)))
		}
	}
	return ""
}

// OverCapRemedy goes with what [Learner.OverCap] says.
const OverCapRemedy = "nothing is forgotten for that cap until you raise it, or run `model trim`"

func (l *Learner) warnIfOverCap() {
	if over := l.OverCap(); over != "" && l.options.Load().Serving {
		l.log.Warn(over + ": " + OverCapRemedy)
	}
}

func isEviction(before, after model.Lesson) bool {
	return before.State != model.Forgotten && isEvicted(after)
}

func isEvicted(l model.Lesson) bool {
	return l.State == model.Forgotten && l.Teacher.Role == model.ByFilter && l.Stamp != model.Stamp{}
}

// logEvictions writes a line for each lesson, or in a command one for them all.
func (l *Learner) logEvictions(evicted []model.Lesson, remote bool) {
	if len(evicted) > 0 && !l.options.Load().Serving {
		l.log.Info("evicted", "lessons", len(evicted), "taught_up_to", time.Unix(evicted[len(evicted)-1].Taught, 0).Format(time.DateOnly))
		return
	}
	for _, lesson := range evicted {
		cause := "over a cap"
		if remote {
			cause = "another host evicted it"
		} else if lesson.State == model.Suspended {
			cause = "suspended"
		}
		l.log.Info("evicted", "lesson", lesson.Name(), "cause", cause)
	}
}
