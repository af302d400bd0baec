package postfix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"
)

var (
	// ErrNotHeld means that the hold queue has no mail with that ID.
	ErrNotHeld = errors.New("no such mail in the hold queue")

	// ErrNotSent means that a mail has left the hold queue, but Postfix could
	// not be asked to deliver it now. It goes out when Postfix next runs.
	ErrNotSent = errors.New("released, but it waits in the queue until Postfix runs")
)

// The shortest queue ID is five digits of time and one of inode number. That
// leaves out what postsuper reads as more than one mail: "ALL" and "-".
var queueID = regexp.MustCompile(`^[0-9A-Za-z]{6,32}$`)

// CheckID returns an error unless id has the form of a queue ID.
func CheckID(id string) error {
	if !queueID.MatchString(id) {
		return fmt.Errorf("%.40q is not a queue ID", id)
	}
	return nil
}

// A HoldQueue is where Postfix keeps mail until someone releases or deletes it.
// Only root may use it.
type HoldQueue struct {
	postfix Instance
	dir     string

	// How long Postfix goes on trying to deliver a mail, and a bounce.
	lifetime, bounceLifetime time.Duration
}

// HoldQueue finds the instance's hold queue. Postfix need not be running.
func (in Instance) HoldQueue(ctx context.Context) (*HoldQueue, error) {
	if err := in.configured(ctx); err != nil {
		return nil, err
	}
	p, err := in.parameters(ctx, "-x", "queue_directory", "maximal_queue_lifetime", "bounce_queue_lifetime")
	if err != nil {
		return nil, err
	}
	return &HoldQueue{
		postfix:        in,
		dir:            filepath.Join(p["queue_directory"], "hold"),
		lifetime:       lifetime(p["maximal_queue_lifetime"]),
		bounceLifetime: lifetime(p["bounce_queue_lifetime"]),
	}, nil
}

// lifetime reads a Postfix time whose default unit is days.
func lifetime(value string) time.Duration {
	const day = 24 * time.Hour
	n, unit := 0, 'd'
	_, _ = fmt.Sscanf(value, "%d%c", &n, &unit) // Postfix does not start with a bad one
	units := map[rune]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day, 'w': 7 * day}
	return time.Duration(n) * units[unit]
}

// Messages yields every held mail, the last written first, and reads no more
// than is taken. It passes over files that are damaged, or that go meanwhile.
func (h *HoldQueue) Messages(ctx context.Context) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		paths, err := h.newestFirst()
		if err != nil {
			yield(Message{}, err)
			return
		}
		for _, path := range paths {
			m, err := readMessage(path)
			if errors.Is(err, ErrNotHeld) || errors.Is(err, errDamaged) {
				continue
			}
			if err = cmp.Or(err, ctx.Err()); !yield(m, err) || err != nil {
				return
			}
		}
	}
}

func (h *HoldQueue) newestFirst() ([]string, error) {
	written := map[string]time.Time{}
	err := h.walk(func(path string) error {
		info, err := os.Lstat(path)
		if err == nil {
			written[path] = info.ModTime()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
	return slices.SortedFunc(maps.Keys(written), func(a, b string) int { return written[b].Compare(written[a]) }), err
}

// Message returns the envelope and header of one held mail.
func (h *HoldQueue) Message(id string) (Message, error) {
	path, err := h.find(id)
	if err != nil {
		return Message{}, err
	}
	return readMessage(path)
}

// WriteContent streams the whole text of one held mail to w. After an error, w
// may have got a part of it.
func (h *HoldQueue) WriteContent(w io.Writer, id string) error {
	path, err := h.find(id)
	if err != nil {
		return err
	}
	return readFile(path, func(q *queueFile) error { return q.writeContent(w) })
}

// Release takes a mail off hold and has Postfix deliver it at once. Milters do
// not see it again.
func (h *HoldQueue) Release(ctx context.Context, id string) error {
	m, err := h.Message(id)
	if err != nil {
		return err
	}
	// Time on hold counts against a mail's lifetime, so an old one would be
	// bounced at the first temporary failure. Requeueing starts its clock
	// again. It also repeats address rewriting, so it is kept for old mail.
	move, send := "-H", []string{"postqueue", "-i", m.ID}
	limit := h.lifetime
	if m.Sender == "" {
		limit = min(limit, h.bounceLifetime)
	}
	if limit > 0 && time.Since(m.Arrived) > limit/2 {
		move, send = "-r", []string{"postkick", "public", "pickup", "W"}
	}
	if err := h.postsuper(ctx, move, m.ID); err != nil {
		return err
	}
	if _, err := h.postfix.run(ctx, send[0], send[1:]...); err != nil {
		return fmt.Errorf("%w (%w)", ErrNotSent, err)
	}
	return nil
}

// Delete removes a held mail for good. Nobody is told.
func (h *HoldQueue) Delete(ctx context.Context, id string) error {
	return h.postsuper(ctx, "-d", id)
}

func (h *HoldQueue) postsuper(ctx context.Context, option, id string) error {
	if _, err := h.find(id); err != nil {
		return err
	}
	// postsuper's exit status tells little. It is 0 if it did nothing, and 1 if
	// it did the work and then could not log that, as when Postfix is stopped.
	_, failure := h.postfix.run(ctx, "postsuper", option, id, "hold")
	if _, err := h.find(id); errors.Is(err, ErrNotHeld) {
		return nil
	}
	return cmp.Or(failure, errors.New("postsuper left the mail on hold; Postfix's log says why"))
}

func (h *HoldQueue) find(id string) (string, error) {
	if err := CheckID(id); err != nil {
		return "", err
	}
	found := filepath.Join(h.dir, id)
	if _, err := os.Lstat(found); err == nil {
		return found, nil
	}
	// With hold in hash_queue_names the files lie in subdirectories.
	found = ""
	err := h.walk(func(path string) error {
		if filepath.Base(path) != id {
			return nil
		}
		found = path
		return fs.SkipAll
	})
	if err == nil && found == "" {
		err = ErrNotHeld
	}
	return found, err
}

func (h *HoldQueue) walk(visit func(path string) error) error {
	return filepath.WalkDir(h.dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil // Postfix makes the directory when it first starts
		case err != nil:
			return err
		case entry.Type().IsRegular() && queueID.MatchString(entry.Name()):
			return visit(path)
		}
		return nil
	})
}

func readMessage(path string) (m Message, err error) {
	err = readFile(path, func(q *queueFile) error {
		m, err = q.message()
		return err
	})
	m.ID = filepath.Base(path)
	return m, err
}

func readFile(path string, read func(*queueFile) error) error {
	// We are root in a directory that another user owns: follow no link, and
	// wait for no pipe.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ELOOP) {
		return ErrNotHeld
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// Postfix sets the owner's execute bit once a file is complete.
	if !info.Mode().IsRegular() || info.Mode()&0o100 == 0 {
		return ErrNotHeld
	}
	return read(newQueueFile(file, info.Size()))
}
