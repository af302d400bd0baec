package learner

import "bayesmilter/model"

// ReportsPerUser is how many reports of each class a user keeps.
const ReportsPerUser = 1000

func (o *Options) overCap(head *model.Head, label model.Label) bool {
	return head.Kept[label] > o.MaxLessons || head.Bytes[label] > o.MaxBytes/2
}

// evict forgets up to a batch of the site's oldest lessons of each class that is
// over its caps. Reports do not count towards those.
func (e *edit) evict() error {
	options := e.l.options.Load()
	for _, label := range []model.Label{model.Ham, model.Spam} {
		for n := 0; n < batchSize && options.overCap(&e.tx.Head, label); n++ {
			if err := e.evictOldest("", label); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *edit) evictOldest(owner string, label model.Label) error {
	oldest, err := e.tx.Oldest(owner, label)
	if err != nil {
		return err
	}
	return e.put(oldest, e.l.tombstone(oldest, model.ByFilter))
}

// makeRoomFor evicts for a new report: the same user's oldest if they are at
// their cap, and if all reports together are at theirs, the oldest of whoever
// has the most. It takes no more room than the report did since start, so a
// cap that was lowered deletes nothing by itself.
func (e *edit) makeRoomFor(report model.Lesson, start model.Head) error {
	options, head := e.l.options.Load(), &e.tx.Head
	kept, err := e.tx.KeptBy(report.Owner, report.Label)
	if err == nil && kept > min(ReportsPerUser, options.MaxLessons) {
		err = e.evictOldest(report.Owner, report.Label)
	}
	for err == nil && (head.Reports > max(2*options.MaxLessons, start.Reports) || head.ReportBytes > max(options.MaxBytes/2, start.ReportBytes)) {
		var owner string
		var label model.Label
		if owner, label, err = e.tx.MostReported(); err == nil {
			err = e.evictOldest(owner, label)
		}
	}
	return err
}

// shrink evicts until the store is within its caps, and counts what went.
func (l *Learner) shrink() (evicted int64, err error) {
	options, start := l.options.Load(), l.store.Head()
	head := start
	for err == nil && (options.overCap(&head, model.Ham) || options.overCap(&head, model.Spam)) {
		err = l.edit(false, func(*edit) error { return nil }) // every edit ends by evicting
		options, head = l.options.Load(), l.store.Head()
	}
	return start.Kept[model.Ham] + start.Kept[model.Spam] - head.Kept[model.Ham] - head.Kept[model.Spam], err
}
