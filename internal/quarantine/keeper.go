package quarantine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"bayesmilter/internal/config"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/postfix"
	"bayesmilter/internal/verdictheader"
)

type verb string

const (
	verbCount   verb = "count"
	verbList    verb = "list"
	verbNewest  verb = "newest"
	verbGet     verb = "get"
	verbShow    verb = "show"
	verbRelease verb = "release"
	verbDelete  verb = "delete"
)

var errUsage = errors.New("the requests are count, list, newest, get ID..., show ID, release ID [MAILBOX] and delete ID [ID...]")

// A request names mail by its queue ID.
type request struct {
	verb verb
	args string // separated by spaces
}

type answer struct {
	Summary Summary
	Held    []held // what was listed, shown, released or deleted
	Delay   string // why a released mail is not on its way yet
}

// held is a Mail whose From and Subject are still as the sender wrote them.
// Decoding is left to the asker, so that the helper never parses mail as root.
type held struct {
	Mail
	Excerpt []byte // a message that is just long enough to decode them
}

// maxField keeps a list of thousands small. Show has the whole subject.
const maxField = 2048

// A keeper does the part of the work that needs root.
type keeper struct {
	postfix postfix.Instance
	queue   atomic.Pointer[postfix.HoldQueue] // once it is found
}

func keeperOf(cfg *config.Config) *keeper {
	return &keeper{postfix: postfix.Instance{ConfigDir: cfg.Postfix.ConfigDir}}
}

// answer streams the mail to content if the request is to show one.
func (k *keeper) answer(ctx context.Context, req request, content io.Writer) (a answer, err error) {
	queue := k.queue.Load()
	if queue == nil {
		if queue, err = k.postfix.HoldQueue(ctx); err != nil {
			return a, fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		k.queue.Store(queue)
	}
	switch {
	case req == request{verb: verbList}:
		a.Held, err = list(ctx, queue, math.MaxInt)
	case req == request{verb: verbNewest}:
		a.Held, err = list(ctx, queue, NewestCount)
	case req == request{verb: verbCount}:
		var all []held
		if all, err = list(ctx, queue, math.MaxInt); len(all) > 0 {
			a.Summary = Summary{len(all), all[len(all)-1].Arrived}
		}
	case req.verb == verbGet:
		a.Held, err = get(queue, strings.Split(req.args, " ")...)
	case req.verb == verbShow:
		if a.Held, err = getSome(queue, req.args); err == nil {
			err = queue.WriteContent(content, req.args)
		}
	case req.verb == verbRelease:
		id, mailbox, _ := strings.Cut(req.args, " ")
		a, err = release(ctx, queue, id, mailbox)
	case req.verb == verbDelete:
		a.Held, err = remove(ctx, queue, strings.Split(req.args, " "))
	default:
		err = errUsage
	}
	if errors.Is(err, postfix.ErrNotHeld) {
		err = ErrNotFound
	}
	return a, err
}

func release(ctx context.Context, queue *postfix.HoldQueue, id, mailbox string) (a answer, err error) {
	if a.Held, err = getSome(queue, id); err != nil {
		return a, err
	}
	if err = queue.Release(ctx, id, mailbox); errors.Is(err, postfix.ErrNotSent) {
		a.Delay, err = err.Error(), nil
	}
	return a, err
}

// remove returns what it deleted, also beside an error.
func remove(ctx context.Context, queue *postfix.HoldQueue, ids []string) ([]held, error) {
	found, err := getSome(queue, ids...)
	if err != nil {
		return nil, err
	}
	ids = make([]string, len(found))
	for i, h := range found {
		ids[i] = h.ID
	}
	deleted, err := queue.Delete(ctx, ids...)
	return slices.DeleteFunc(found, func(h held) bool { return !slices.Contains(deleted, h.ID) }), err
}

// list returns the mail that we held, newest first.
func list(ctx context.Context, queue *postfix.HoldQueue, limit int) ([]held, error) {
	var all []held
	for m, err := range queue.Messages(ctx) {
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		if h, ok := ours(queue, m); ok {
			all = append(all, h)
		}
		if len(all) == limit {
			break
		}
	}
	slices.SortFunc(all, func(a, b held) int {
		return cmp.Or(b.Arrived.Compare(a.Arrived), cmp.Compare(a.ID, b.ID))
	})
	return all, nil
}

// get returns those of the mails that we hold, and opens no others.
func get(queue *postfix.HoldQueue, ids ...string) ([]held, error) {
	var found []held
	for _, id := range ids {
		m, err := queue.Message(id)
		if err != nil && !errors.Is(err, postfix.ErrNotHeld) {
			return nil, err
		}
		if h, ok := ours(queue, m); ok {
			found = append(found, h)
		}
	}
	return found, nil
}

// getSome is get, for which finding none is an error.
func getSome(queue *postfix.HoldQueue, ids ...string) ([]held, error) {
	found, err := get(queue, ids...)
	if err == nil && len(found) == 0 {
		err = ErrNotFound
	}
	return found, err
}

// ours reports whether we held m. Only a verdict that a milter wrote into the
// queue file counts: mail that goes round the filter keeps whatever headers its
// sender forged. Any prefix will do, for header_prefix may have changed since.
func ours(queue *postfix.HoldQueue, m postfix.Message) (held, bool) {
	for _, f := range m.Fields {
		prefix, isVerdict := strings.CutSuffix(f.Name, "Verdict")
		if !isVerdict || !f.ByMilter {
			continue
		}
		verdict, err := verdictheader.Parse(f.Value)
		if err != nil || !verdict.Held() {
			continue
		}
		h := held{Excerpt: excerpt(m), Mail: Mail{
			ID: m.ID, Arrived: m.Arrived, Size: m.Size, Sender: m.Sender, Mailboxes: map[string][]string{},
			VerdictID: verdict.ID, List: policy.List(verdict.List),
		}}
		// Read as JSON, which has no NaN: a later milter may have rewritten it.
		_ = json.Unmarshal([]byte(field(m, prefix+"Score")), &h.Score)
		for _, r := range m.Recipients {
			h.Recipients = append(h.Recipients, r.Address)
			if mailbox := queue.Mailbox(r.Address); !r.Bcc {
				h.Mailboxes[mailbox] = append(h.Mailboxes[mailbox], r.Original)
			}
		}
		return h, true
	}
	return held{}, false
}

// excerpt returns a mail's From and Subject. Where they hold raw bytes of some
// charset, it adds the start of the body, whose charset that usually is.
func excerpt(m postfix.Message) (text []byte) {
	add := func(names ...string) {
		for _, name := range names {
			if value := field(m, name); value != "" {
				text = fmt.Appendf(text, "%s: %s\n", name, strings.TrimSpace(value[:min(len(value), maxField)]))
			}
		}
	}
	const escape = 0x1b // ISO 2022 needs no eighth bit
	if add("From", "Subject"); !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf || b == escape }) {
		return append(text, '\n')
	}
	add("Content-Type", "Content-Transfer-Encoding")
	return append(append(text, '\n'), m.BodyStart...)
}

func field(m postfix.Message, name string) string {
	for _, f := range m.Fields {
		if strings.EqualFold(f.Name, name) {
			return f.Value
		}
	}
	return ""
}
