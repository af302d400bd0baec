package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"

	"bayesmilter/internal/campaign"
	"bayesmilter/internal/config"
	"bayesmilter/internal/policy"
	"bayesmilter/mime"
	"bayesmilter/model/statedir"
)

// What may wait for the disk. Beyond it verdicts are lost, rather than mail
// held up or memory taken.
const (
	maxQueued      = 32 << 10
	maxQueuedBytes = 24 << 20
)

// A History is the verdicts of one state folder. It is safe for concurrent use.
//
// One whose file cannot be used still takes verdicts, and counts them as lost:
// mail matters more than its record. Its reading methods return the cause.
type History struct {
	path     string
	log      *slog.Logger
	db       *sql.DB // nil if the file could not be opened
	converts bool    // there is no writer to finish a migration
	settings atomic.Pointer[config.History]
	lost     atomic.Int64

	mu          sync.Mutex
	queue       []*queued
	queuedBytes int
	marks       map[[16]byte]Mark
	problem     error // why the last write failed
	stopped     bool  // nothing more will be written

	wake    chan struct{}
	flushes chan chan struct{}
	stop    context.CancelFunc
	done    chan struct{} // closed when there is no writer
}

// queued is a verdict ready for its row.
type queued struct {
	row
	text []byte
}

// size is about how many bytes the verdict takes in the file.
func (q *queued) size() int {
	const numbersAndIndexes = 250
	size := len(q.Sender) + len(q.From) + len(q.FromName) + len(q.Subject)
	for _, r := range q.Recipients {
		size += len(r)
	}
	return numbersAndIndexes + 2*size + len(q.text)
}

// Open opens or makes the history at path and starts its writer. Only one
// process at a time may do so. A failure is logged, and kept for [History.Health].
func Open(path string, settings config.History, log *slog.Logger) *History {
	h := newHistory(path, settings, log)
	w, err := h.openWriter()
	if err != nil {
		// A full or read-only disk still lets the past be read.
		h.db, _ = schema().OpenToRead(path)
		h.giveUp(err)
		log.Error("history cannot be written; mail is still filtered", "error", h.problem)
		return h
	}
	ctx, stop := context.WithCancel(context.Background())
	h.stop = stop
	go w.run(ctx)
	return h
}

// OpenToRead opens the history at path beside any writer. It changes nothing,
// except that it migrates a file of an older format, which has no writer.
func OpenToRead(path string, settings config.History) *History {
	h := newHistory(path, settings, slog.New(slog.DiscardHandler))
	var err error
	if h.db, err = schema().OpenToRead(path); errors.Is(err, statedir.ErrOlder) {
		h.db, err = schema().Open(path)
	}
	h.converts = true
	h.giveUp(err)
	return h
}

func newHistory(path string, settings config.History, log *slog.Logger) *History {
	h := &History{
		path: path, log: log, marks: map[[16]byte]Mark{}, stop: func() {},
		wake: make(chan struct{}, 1), flushes: make(chan chan struct{}), done: make(chan struct{}),
	}
	h.settings.Store(&settings)
	return h
}

// giveUp leaves the history without a writer.
func (h *History) giveUp(cause error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lost.Add(int64(len(h.queue)))
	h.stopped, h.queue, h.marks = true, nil, nil
	if cause != nil {
		h.problem = h.explain(cause)
	}
	close(h.done)
}

func (h *History) explain(err error) error {
	if isDamage(err) {
		return fmt.Errorf("history is damaged (%w): stop bayesmilter and move %s* aside to start a new one", err, h.path)
	}
	return err
}

// Configure changes the settings, for what is stored already too.
func (h *History) Configure(settings config.History) {
	h.settings.Store(&settings)
	h.wakeWriter()
}

// accepting is called with mu held.
func (h *History) accepting() bool { return !h.stopped && h.settings.Load().Days > 0 }

// Record queues a verdict, whose ID must be set, and never waits for the disk.
// The document is nil for mail that was not read.
func (h *History) Record(e Record, doc *mime.Document) {
	settings := h.settings.Load()
	if settings.Days == 0 {
		return
	}
	q := new(queued)
	if doc != nil {
		e.Identity, e.From, e.Subject, e.Limits = doc.Identity, doc.Sender(), doc.Subject, doc.Limits
		e.FromName = doc.SenderName()
		if keepsText(settings, &e) {
			q.text, _ = doc.MarshalBinary() // it cannot fail
			if e.Unsure() {
				e.campaign = campaign.Of(doc)
			}
		}
	}
	e.tidy()
	q.Record = e

	h.mu.Lock()
	fits := h.accepting() && len(h.queue) < maxQueued && h.queuedBytes+q.size() <= maxQueuedBytes
	if fits {
		h.queue = append(h.queue, q)
		h.queuedBytes += q.size()
	}
	full := len(h.queue) >= maxBatch || h.queuedBytes >= maxBatchBytes
	h.mu.Unlock()

	if !fits {
		h.lost.Add(1)
	}
	if full {
		h.wakeWriter()
	}
}

func keepsText(settings *config.History, e *Record) bool {
	switch settings.KeepText {
	case "all":
		return true
	case "none":
		return false
	}
	return e.Action != policy.None || e.Unsure()
}

func (h *History) wakeWriter() {
	select {
	case h.wake <- struct{}{}:
	default:
	}
}

// Flush waits until all that was recorded or marked before it is written, or
// has been counted as lost.
func (h *History) Flush(ctx context.Context) error {
	flushed := make(chan struct{})
	select {
	case h.flushes <- flushed:
	case <-h.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case <-flushed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// read runs do on one state of the file, which has all that was recorded.
func (h *History) read(ctx context.Context, do func(*view) error) error {
	if h.settings.Load().Days == 0 {
		return ErrOff
	}
	if h.db == nil {
		return h.problem // it never changes without a writer
	}
	if err := h.Flush(ctx); err != nil {
		return err
	}
	if h.converts {
		if err := convert(h.db); err != nil {
			return h.explain(err)
		}
	}
	return h.explain(transact(ctx, h.db, true, do))
}

// Health says whether verdicts reach the file.
type Health struct {
	Lost    int64  `json:"lost"`              // verdicts not written since the start
	Problem string `json:"problem,omitempty"` // why they cannot be written now
}

// String says what is wrong, or is empty.
func (h Health) String() string {
	if h.Lost == 0 {
		return h.Problem
	}
	return strings.TrimSuffix(fmt.Sprintf("%d verdicts were not recorded since the daemon started: %s", h.Lost, h.Problem), ": ")
}

// Health does no I/O.
func (h *History) Health() Health {
	h.mu.Lock()
	defer h.mu.Unlock()
	health := Health{Lost: h.lost.Load()}
	if h.problem != nil && h.settings.Load().Days > 0 {
		health.Problem = h.problem.Error()
	}
	return health
}

// Close writes what is queued and closes the file.
func (h *History) Close() error {
	h.stop()
	<-h.done
	if h.db == nil {
		return nil
	}
	return h.db.Close()
}
