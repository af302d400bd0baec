package history

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"time"

	"bayesmilter/internal/config"
	"bayesmilter/internal/steady"
)

const (
	writeEvery    = time.Second
	complainEvery = time.Minute
	maxBatch      = 1024
	maxBatchBytes = 2 << 20
	marksPerBatch = 512
)

// The writer is the one goroutine that changes the file.
type writer struct {
	*History
	conn *sql.Conn

	applied    config.History // the settings that the file was last made to obey
	converted  bool           // no verdict of format 1 is left
	tidied     time.Time
	clock      steady.Clock
	erased     bool // the log may still hold text that was deleted
	complained time.Time
	reported   int64 // how many lost verdicts the log has been told of
}

func (h *History) openWriter() (*writer, error) {
	db, err := schema().Open(h.path)
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(context.Background())
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	h.db = db
	return &writer{History: h, conn: conn}, nil
}

func (w *writer) run(ctx context.Context) {
	tick := time.NewTicker(writeEvery)
	defer tick.Stop()
	var err error
	for last := false; !last && !isDamage(err); {
		var flushed chan struct{}
		select {
		case <-tick.C:
		case <-w.wake:
		case flushed = <-w.flushes:
		case <-ctx.Done():
			last = true
		}
		err = w.round()
		w.complain(err, last || isDamage(err))
		if flushed != nil {
			close(flushed)
		}
	}
	// To write on into a damaged file could ruin what is left of it.
	_ = w.conn.Close()
	w.giveUp(err)
}

// round writes what is queued. Verdicts go first, since a mark may be on one.
func (w *writer) round() error {
	var err error
	if !w.converted {
		err = convert(w.conn)
		w.converted = err == nil
	}
	w.mu.Lock()
	queue, marks := w.queue, w.marks
	w.queue, w.queuedBytes, w.marks = make([]*queued, 0, len(queue)), 0, map[[16]byte]Mark{}
	w.mu.Unlock()

	if w.converted {
		err = w.tidy(time.Now())
	}
	// Expiry may free the room that the rest needs, so neither stops the other.
	if !w.converted || isDamage(err) {
		w.lost.Add(int64(len(queue)))
	} else if err = errors.Join(err, w.writeVerdicts(queue)); !isDamage(err) {
		err = errors.Join(err, w.writeMarks(marks))
	}
	if err != nil || len(queue) > 0 {
		w.mu.Lock()
		w.problem = w.explain(err)
		w.mu.Unlock()
	}
	return err
}

func (w *writer) complain(err error, atOnce bool) {
	lost := w.lost.Load() - w.reported
	if err == nil && lost == 0 || !atOnce && time.Since(w.complained) < complainEvery {
		return
	}
	if err == nil {
		err = errors.New("they came faster than they could be written")
	}
	w.log.Error("history is missing verdicts; mail is still filtered", "lost", lost, "error", w.explain(err))
	w.complained, w.reported = time.Now(), w.reported+lost
}

func (w *writer) change(do func(*view) error) error {
	return transact(context.Background(), w.conn, false, do)
}

func (w *writer) writeVerdicts(queue []*queued) error {
	if w.applied.Days == 0 {
		return nil // turned off since they were queued
	}
	for len(queue) > 0 {
		n, size := 0, 0
		for ; n < len(queue) && size < w.step(); n++ {
			size += queue[n].size()
		}
		err := w.makeRoom()
		if err == nil {
			err = w.change(func(v *view) error { return v.insert(queue[:n], w.applied.KeepText != "none") })
		}
		if err != nil {
			w.lost.Add(int64(len(queue)))
			return err
		}
		clear(queue[:n])
		queue = queue[n:]
	}
	return nil
}

func (v *view) insert(batch []*queued, withText bool) error {
	seq, err := v.number(`SELECT max(seq) + 1 FROM verdicts`)
	if err != nil {
		return err
	}
	changes := hours{}
	for _, q := range batch {
		q.seq = seq
		if err := v.insertRow(&q.row); err != nil {
			return err
		}
		if q.text != nil && withText {
			if err := v.Exec(`INSERT INTO documents VALUES (?, ?)`, seq, q.text); err != nil {
				return err
			}
		}
		changes.countVerdict(&q.Record)
		seq++
	}
	return v.addHours(changes)
}

// writeMarks puts the marks back if it fails: they are few, and a report that
// lacks a correction is too kind.
func (w *writer) writeMarks(marks map[[16]byte]Mark) error {
	var err error
	for batch := range slices.Chunk(slices.Collect(maps.Keys(marks)), marksPerBatch) {
		if err == nil {
			err = w.change(func(v *view) error { return v.mark(batch, marks) })
		}
	}
	if err != nil {
		w.mu.Lock()
		maps.Copy(marks, w.marks)
		w.marks = marks
		w.mu.Unlock()
	}
	return err
}
