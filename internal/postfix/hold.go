package postfix

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// ErrNotHeld means that the hold queue has no mail with that ID.
var ErrNotHeld = errors.New("no such mail in the hold queue")

// A HoldQueue is where Postfix keeps mail until someone releases or deletes it.
// Only root may use it.
type HoldQueue struct {
	postfix Instance
	dir     string

	hashDepth  int    // levels of subdirectories
	delimiters string // each may start an address's extension
}

// HoldQueue finds the instance's hold queue. Postfix need not be running.
func (in Instance) HoldQueue(ctx context.Context) (*HoldQueue, error) {
	if err := in.configured(ctx); err != nil {
		return nil, err
	}
	p, err := in.parameters(ctx, "-x", "queue_directory", "hash_queue_names", "hash_queue_depth", "recipient_delimiter")
	if err != nil {
		return nil, err
	}
	h := &HoldQueue{postfix: in, dir: filepath.Join(p["queue_directory"], "hold"), delimiters: p["recipient_delimiter"]}
	if slices.Contains(SplitList(strings.ToLower(p["hash_queue_names"])), "hold") {
		h.hashDepth, _ = strconv.Atoi(p["hash_queue_depth"]) // Postfix does not start with a bad one
	}
	return h, nil
}

// Mailbox returns an address in lower case and without its extension, such as
// the "+shop" of ann+shop@example.org. Other delimiters than "+" are in users'
// names too, and ann-marie's mail is not ann's.
func (h *HoldQueue) Mailbox(address string) string {
	if address = strings.ToLower(address); strings.Contains(h.delimiters, "+") {
		return withoutExtension(address, "+")
	}
	return address
}

func withoutExtension(address, delimiters string) string {
	at := strings.LastIndexByte(address, '@')
	if i := strings.IndexAny(address, delimiters); i > 0 && i < at {
		return address[:i] + address[at:]
	}
	return address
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
	path, err := h.path(id)
	if err != nil {
		return Message{}, err
	}
	return readMessage(path)
}

// WriteContent streams the whole text of one held mail to w. After an error, w
// may have got a part of it.
func (h *HoldQueue) WriteContent(w io.Writer, id string) error {
	return h.write(w, id, (*queueFile).writeContent)
}

func (h *HoldQueue) write(w io.Writer, id string, part func(*queueFile, io.Writer) error) error {
	path, err := h.path(id)
	if err != nil {
		return err
	}
	file, err := openHeld(path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	return part(file.records(), w)
}

// Delete removes held mail for good, and returns the IDs of what it removed.
// Nobody is told.
func (h *HoldQueue) Delete(ctx context.Context, ids ...string) ([]string, error) {
	unlock, err := h.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	return h.postsuper(ctx, "-d", ids...)
}

// lock keeps our own processes from changing the queue at the same time.
func (h *HoldQueue) lock() (unlock func(), err error) {
	dir, err := os.Open(h.dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return func() { _ = dir.Close() }, nil
}

// postsuper applies an option to those of the mails that are held, and returns
// the ones that then are not.
func (h *HoldQueue) postsuper(ctx context.Context, option string, ids ...string) ([]string, error) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !h.has(id) })
	if len(ids) == 0 {
		return nil, nil
	}
	// postsuper's exit status tells little. It is 0 if it did nothing, and 1 if
	// it did the work and then could not log that, as when Postfix is stopped.
	_, failure := h.postfix.pipe(ctx, strings.NewReader(strings.Join(ids, "\n")+"\n"), "postsuper", option, "-", "hold")
	gone := slices.DeleteFunc(slices.Clone(ids), h.has)
	if len(gone) < len(ids) {
		return gone, cmp.Or(failure, errors.New("postsuper left the mail on hold; Postfix's log says why"))
	}
	return gone, nil
}

func (h *HoldQueue) has(id string) bool {
	path, err := h.path(id)
	if err == nil {
		_, err = os.Lstat(path)
	}
	return err == nil
}

// path returns where the mail with an ID lies, if there is one.
func (h *HoldQueue) path(id string) (string, error) {
	if err := CheckID(id); err != nil {
		return "", err
	}
	return filepath.Join(h.dir, hashDir(id, h.hashDepth), id), nil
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

func readMessage(path string) (Message, error) {
	file, err := openHeld(path, os.O_RDONLY)
	if err != nil {
		return Message{}, err
	}
	defer file.Close()
	return file.message()
}

// A heldFile is a complete queue file.
type heldFile struct {
	*os.File
	info fs.FileInfo
}

func openHeld(path string, access int) (heldFile, error) {
	// We are root in a directory that another user owns: follow no link, and
	// wait for no pipe.
	file, err := os.OpenFile(path, access|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ELOOP) {
		return heldFile{}, ErrNotHeld
	} else if err != nil {
		return heldFile{}, err
	}
	info, err := file.Stat()
	// Postfix sets the owner's execute bit once a file is complete.
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o100 == 0 {
		_ = file.Close()
		return heldFile{}, cmp.Or(err, ErrNotHeld)
	}
	return heldFile{file, info}, nil
}

func (f heldFile) records() *queueFile { return newQueueFile(f, f.info.Size()) }

func (f heldFile) message() (Message, error) {
	m, err := f.records().message()
	m.ID = f.info.Name()
	return m, err
}
