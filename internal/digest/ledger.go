package digest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"bayesmilter/internal/postfix"
	"bayesmilter/internal/quarantine"
	"bayesmilter/model/statedir"
)

const (
	ledgerFile = "digest.json"
	lockFile   = "digest.lock"

	day = 24 * time.Hour

	// maxStep is the most by which listed mail ages from one run to the next. So
	// neither a clock that jumps nor a host that was down makes it expire.
	maxStep = 2 * day
)

// A ledger records what digests have listed. Without it, all is listed again.
type ledger struct {
	LastRun time.Time `json:"last_run"`

	// Ages says how long ago a held mail was listed to each of its mailboxes.
	Ages map[string]map[string]time.Duration `json:"ages"`

	// Underway are the digests that are not known to have arrived, by Message-ID.
	Underway map[string]sentDigest `json:"underway"`

	// Members are the addresses behind a mailbox that is an alias. Held mail has
	// those where Postfix expands aliases only after a content filter.
	Members map[string][]string `json:"members"`

	dir  string
	lock *os.File
}

type sentDigest struct {
	Time    time.Time `json:"time"`
	Mailbox string    `json:"mailbox"`
	Mails   []string  `json:"mails"` // as nameOf has them
}

// nameOf tells apart two mails that had the same short queue ID.
func nameOf(m quarantine.Mail) string { return m.ID + "/" + m.VerdictID }

func readLedger(dir string) (*ledger, error) {
	l := &ledger{Ages: map[string]map[string]time.Duration{}, Underway: map[string]sentDigest{}, Members: map[string][]string{}, dir: dir}
	path := filepath.Join(dir, ledgerFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, l); err != nil || l.Ages == nil || l.Underway == nil || l.Members == nil {
		return nil, fmt.Errorf("%s is damaged; delete it, and the next digest lists all held mail again", path)
	}
	return l, nil
}

// openLedger reads the ledger for a run, of which there is one at a time.
func openLedger(dir string, now time.Time) (*ledger, error) {
	path := filepath.Join(dir, lockFile)
	lock, err := statedir.Create(path)
	if errors.Is(err, fs.ErrExist) {
		lock, err = os.Open(path)
	}
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	l, err := readLedger(dir)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	step := min(max(now.Sub(l.LastRun), 0), maxStep)
	for _, ages := range l.Ages {
		for mailbox := range ages {
			ages[mailbox] += step
		}
	}
	l.LastRun, l.lock = now, lock
	return l, nil
}

func (l *ledger) close() { _ = l.lock.Close() }

func (l *ledger) save() error {
	file, err := statedir.Replace(filepath.Join(l.dir, ledgerFile))
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := json.NewEncoder(file).Encode(l); err != nil {
		return err
	}
	return file.Commit()
}

// keepOnly drops the record of all that is no longer held.
func (l *ledger) keepOnly(held []quarantine.Mail) {
	names, mailboxes := map[string]bool{}, map[string]bool{}
	for _, m := range held {
		names[nameOf(m)] = true
		for mailbox := range m.Mailboxes {
			mailboxes[mailbox] = true
		}
	}
	maps.DeleteFunc(l.Ages, func(name string, _ map[string]time.Duration) bool { return !names[name] })
	maps.DeleteFunc(l.Underway, func(_ string, d sentDigest) bool {
		return !slices.ContainsFunc(d.Mails, func(name string) bool { return names[name] })
	})
	maps.DeleteFunc(l.Members, func(mailbox string, _ []string) bool { return !mailboxes[mailbox] })
}

func (l *ledger) has(m quarantine.Mail, mailbox string) bool {
	_, listed := l.Ages[nameOf(m)][mailbox]
	return listed
}

func (l *ledger) note(listed []quarantine.Mail, mailbox, messageID string) {
	sent := sentDigest{Time: l.LastRun, Mailbox: mailbox}
	for _, m := range listed {
		name := nameOf(m)
		if l.Ages[name] == nil {
			l.Ages[name] = map[string]time.Duration{}
		}
		l.Ages[name][mailbox], sent.Mails = 0, append(sent.Mails, name)
	}
	l.Underway[messageID] = sent
}

// settle takes in what became of the digests under way. The mail in one does not
// age until it arrives. That mail is no longer listed if it has bounced or, with
// giveUp, has not been heard of for longer than Postfix would try.
func (l *ledger) settle(fates map[string]postfix.Fate, giveUp bool) (failed int) {
	for id, d := range l.Underway {
		switch {
		case fates[id] == postfix.Delivered:
			delete(l.Underway, id)
		case fates[id] == postfix.Bounced || giveUp && l.LastRun.Sub(d.Time) >= digestLife:
			for _, name := range d.Mails {
				delete(l.Ages[name], d.Mailbox)
			}
			delete(l.Underway, id)
			failed++
		default:
			for _, name := range d.Mails {
				if _, listed := l.Ages[name][d.Mailbox]; listed {
					l.Ages[name][d.Mailbox] = 0
				}
			}
		}
	}
	return failed
}

func (l *ledger) noteMembers(mailboxes []string, members map[string][]string) {
	for _, mailbox := range mailboxes {
		delete(l.Members, mailbox)
	}
	maps.Copy(l.Members, members)
}

// expired returns the queue IDs of the mail that was listed at least keepDays
// ago to every mailbox that it is held for.
func (l *ledger) expired(held []quarantine.Mail, keepDays int) (ids []string) {
	for _, m := range held {
		due := keepDays > 0 && len(m.Mailboxes) > 0
		for mailbox := range m.Mailboxes {
			due = due && l.Ages[nameOf(m)][mailbox] >= time.Duration(keepDays)*day
		}
		if due {
			ids = append(ids, m.ID)
		}
	}
	return ids
}
