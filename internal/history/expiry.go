package history

import (
	"context"
	"database/sql"
	"fmt"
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

// budget is the size cap less the room for the log and the next batch.
func (w *writer) budget() int64 {
	return max(w.applied.MaxSize/3, w.applied.MaxSize-12*int64(w.step()))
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

// believe returns how far expiry may trust a reading of the clock.
func (w *writer) believe(now time.Time) (believed time.Time, err error) {
	err = w.change(func(v *view) error {
		reached, err := v.number(`SELECT reached FROM expiry`)
		if err != nil {
			return err
		}
		if reached > 0 {
			w.clock.Reached = time.Unix(reached, 0)
		}
		believed = w.clock.Now(now)
		return v.Exec(`UPDATE expiry SET reached = ?`, w.clock.Reached.Unix())
	})
	return believed, err
}

func (w *writer) expire(now time.Time) error {
	now, err := w.believe(now)
	if err != nil {
		return err
	}
	cutoff, counterCutoff := firstID(now.AddDate(0, 0, -w.applied.Days)), now.AddDate(0, 0, -max(w.applied.Days, counterDays))
	if w.applied.Days == 0 {
		cutoff = ID{0xff}
	}
	if w.applied.KeepText == "none" {
		if err := w.erase(func(v *view) (bool, error) { return v.dropText(w.step(), `true`) }); err != nil {
			return err
		}
	}
	return w.erase(func(v *view) (bool, error) {
		if err := v.Exec(`DELETE FROM hours WHERE hour < ?`, hourOf(counterCutoff)); err != nil {
			return false, err
		}
		return v.dropVerdicts(w.step(), `SELECT seq FROM verdicts WHERE id < ? ORDER BY id`, cutoff[:])
	})
}

// dropVerdicts removes the first of the verdicts that a query selects: their
// text, a step at a time, and then their rows.
func (v *view) dropVerdicts(step int, query string, args ...any) (did bool, err error) {
	const rowBytes = 1 << 10
	picked, args := `seq IN (`+query+` LIMIT ?)`, append(args, 1+step/rowBytes)
	if did, err = v.dropText(step, picked, args...); did || err != nil {
		return did, err
	}
	for _, table := range []string{"search", "verdicts"} {
		if err := v.Exec(`DELETE FROM `+table+` WHERE `+picked, args...); err != nil {
			return false, err
		}
	}
	n, err := v.number(`SELECT changes()`)
	return n > 0, err
}

// dropText removes about step bytes of the oldest text that meets a condition.
func (v *view) dropText(step int, condition string, args ...any) (did bool, err error) {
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
		used, err := v.number(`SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`)
		if used <= w.budget() || err != nil {
			return false, err
		}
		const olderThreeQuarters = `seq <= ((SELECT min(seq) FROM verdicts) + 3 * (SELECT max(seq) FROM verdicts)) / 4`
		if did, err := v.dropText(w.step(), olderThreeQuarters); did || err != nil {
			return did, err
		}
		return v.dropVerdicts(w.step(), `SELECT seq FROM verdicts ORDER BY seq`)
	})
}
