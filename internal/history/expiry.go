package history

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"os"
	"time"

	"bayesmilter/model/statedir"
)

const (
	tidyEvery = 10 * time.Minute

	// counterDays is how long the hours' counters last at least. They hold
	// nothing of the mail, and drift needs the weeks before.
	counterDays = 90
)

// step is how many bytes one transaction adds or removes, give or take a
// message. The log, which must fit the size cap too, grows by a few steps.
func (w *writer) step() int { return int(min(maxBatchBytes, w.applied.MaxSize/32)) }

// budget is the size cap less the room for the log, the next batch and the
// columns of the next block.
func (w *writer) budget() int64 {
	const block = 1 << 20
	return max(w.applied.MaxSize/3, w.applied.MaxSize-12*int64(w.step())-block)
}

// tidy applies the settings to what is stored, now and then or when they change.
func (w *writer) tidy(now time.Time) error {
	settings := *w.settings.Load()
	if settings == w.applied && now.Sub(w.tidied) < tidyEvery {
		return nil
	}
	w.applied, w.tidied = settings, now
	if err := w.exec(fmt.Sprintf("PRAGMA wal_autocheckpoint = %d; PRAGMA journal_size_limit = %d", 2*w.step()/pageSize+1, 4*w.step())); err != nil {
		return err
	}
	if err := w.expire(now); err != nil {
		return err
	}
	if err := w.makeRoom(); err != nil {
		return err
	}
	if info, err := os.Stat(w.path); err == nil && info.Size() > (w.budget()+w.applied.MaxSize)/2 {
		// The cap was lowered: free pages are reused, but do not leave the file.
		if err := w.exec("VACUUM"); err != nil {
			return err
		}
		w.erased = true
	}
	if !w.erased {
		return nil
	}
	done, err := statedir.EmptyLog(w.conn, statedir.Patience)
	w.erased = !done
	return err
}

func (w *writer) exec(statement string) error {
	_, err := w.conn.ExecContext(context.Background(), statement)
	return err
}

// erase runs a step of deletion, each time in a transaction of its own, until
// it finds nothing to do.
func (w *writer) erase(step func(*view) (did bool, err error)) error {
	for did := true; did; {
		if err := w.change(func(v *view) (err error) { did, err = step(v); return err }); err != nil {
			return err
		}
		w.erased = w.erased || did
	}
	return nil
}

func (w *writer) expire(now time.Time) error {
	cutoff, counterCutoff := now.AddDate(0, 0, -w.applied.Days), now.AddDate(0, 0, -max(w.applied.Days, counterDays))
	if w.applied.KeepText == "none" {
		if err := w.erase(func(v *view) (bool, error) { return v.dropText(math.MaxInt64, w.step()) }); err != nil {
			return err
		}
	}
	return w.erase(func(v *view) (bool, error) {
		if err := v.Exec(`DELETE FROM hours WHERE hour < ?`, hourOf(counterCutoff)); err != nil {
			return false, err
		}
		blocks, err := v.blocks()
		if err != nil {
			return false, err
		}
		for _, b := range blocks {
			if b.oldest >= cutoff.UnixMilli() {
				continue
			}
			if did, err := v.dropVerdicts(b, firstID(cutoff), w.step()); did || err != nil {
				return did, err
			}
		}
		return false, nil
	})
}

// dropVerdicts removes a block's verdicts from before an ID: first their text,
// a step at a time, and then their rows.
func (v *view) dropVerdicts(b *block, before ID, step int) (did bool, err error) {
	const expired = `verdicts WHERE seq BETWEEN ? AND ? AND id < ?`
	did, err = v.dropDocuments(step, `seq IN (SELECT seq FROM `+expired+`)`, b.first(), b.last(), before[:])
	if did || err != nil {
		return did, err
	}
	if err := v.Exec(`DELETE FROM `+expired, b.first(), b.last(), before[:]); err != nil {
		return false, err
	}
	if n, err := v.number(0, `SELECT changes()`); n == 0 || err != nil || b.open {
		return n > 0, err
	}
	return true, v.seal(b)
}

// dropText removes a step of the oldest text from before a place.
func (v *view) dropText(before int64, step int) (did bool, err error) {
	return v.dropDocuments(step, `seq < ?`, before)
}

// dropDocuments removes about step bytes of those that meet a condition.
func (v *view) dropDocuments(step int, condition string, args ...any) (did bool, err error) {
	var seqs []int64
	err = v.Each(func(r *sql.Rows) error {
		var seq int64
		var size int
		if err := r.Scan(&seq, &size); err != nil || step <= 0 {
			return err
		}
		seqs, step = append(seqs, seq), step-size
		return nil
	}, `SELECT seq, length(body) FROM documents WHERE `+condition+` ORDER BY seq LIMIT 512`, args...)
	for _, seq := range seqs {
		if err == nil {
			err = v.Exec(`DELETE FROM documents WHERE seq = ?`, seq)
		}
	}
	return len(seqs) > 0, err
}

// makeRoom brings the pages in use within the budget. Text is most of them, so
// it goes first, down to that of the newest quarter of the verdicts; then the
// oldest verdicts go.
func (w *writer) makeRoom() error {
	return w.erase(func(v *view) (bool, error) {
		used, err := v.number(0, `SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`)
		if used <= w.budget() || err != nil {
			return false, err
		}
		first, err := v.number(-1, `SELECT min(seq) FROM verdicts`)
		if first < 0 || err != nil {
			return false, err
		}
		next, err := v.nextSeq()
		if err != nil {
			return false, err
		}
		oldest := block{number: first / blockSize, open: first/blockSize == next/blockSize}
		keepFrom := next - (next-first)/4
		if oldest.open {
			keepFrom = next
		}
		if did, err := v.dropText(keepFrom, w.step()); did || err != nil {
			return did, err
		}
		return v.dropVerdicts(&oldest, ID{0xff}, w.step())
	})
}
