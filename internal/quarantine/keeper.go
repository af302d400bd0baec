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

	"bayesmilter/internal/config"
	"bayesmilter/internal/postfix"
	"bayesmilter/internal/verdictheader"
)

type verb string

const (
	verbCount   verb = "count"
	verbList    verb = "list"
	verbNewest  verb = "newest"
	verbShow    verb = "show"
	verbRelease verb = "release"
	verbDelete  verb = "delete"
)

type request struct {
	verb verb
	id   string
}

type answer struct {
	Summary Summary
	Held    []held
	Delay   string // why a released mail is not on its way yet
}

// held is a Mail whose subject is still as the sender wrote it. Decoding is
// left to the asker, so that the helper never parses mail as root.
type held struct {
	Mail
	RawSubject []byte
}

// maxSubject keeps a list of thousands small. Show has the whole subject.
const maxSubject = 2048

// A keeper does the part of the work that needs root.
type keeper struct{ postfix postfix.Instance }

func keeperOf(cfg *config.Config) keeper {
	return keeper{postfix.Instance{ConfigDir: cfg.Postfix.ConfigDir}}
}

// answer streams the mail to content if the request is to show one.
func (k keeper) answer(ctx context.Context, req request, content io.Writer) (answer, error) {
	queue, err := k.postfix.HoldQueue(ctx)
	if err != nil {
		return answer{}, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	switch req {
	case request{verb: verbList}:
		all, err := list(ctx, queue, math.MaxInt)
		return answer{Held: all}, err
	case request{verb: verbNewest}:
		some, err := list(ctx, queue, NewestCount)
		return answer{Held: some}, err
	case request{verb: verbCount}:
		all, err := list(ctx, queue, math.MaxInt)
		if err != nil || len(all) == 0 {
			return answer{}, err
		}
		return answer{Summary: Summary{len(all), all[len(all)-1].Arrived}}, nil
	}
	if req.verb != verbShow && req.verb != verbRelease && req.verb != verbDelete {
		return answer{}, errors.New("the requests are count, list, newest, show ID, release ID and delete ID")
	}

	h, err := find(ctx, queue, req.id)
	if err != nil {
		return answer{}, err
	}
	a := answer{Held: []held{h}}
	switch req.verb {
	case verbRelease:
		if err = queue.Release(ctx, h.ID); errors.Is(err, postfix.ErrNotSent) {
			a.Delay, err = err.Error(), nil
		}
	case verbDelete:
		err = queue.Delete(ctx, h.ID)
	default:
		err = queue.WriteContent(content, h.ID)
	}
	if errors.Is(err, postfix.ErrNotHeld) {
		err = ErrNotFound // someone else was quicker
	}
	return a, err
}

// list returns the mail that we held, newest first.
func list(ctx context.Context, queue *postfix.HoldQueue, limit int) ([]held, error) {
	var all []held
	for m, err := range queue.Messages(ctx) {
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		if h, ok := ours(m); ok {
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

// find takes a queue ID, or the verdict's ID that history shows.
func find(ctx context.Context, queue *postfix.HoldQueue, id string) (held, error) {
	m, err := queue.Message(id)
	if h, ok := ours(m); ok && err == nil {
		return h, nil
	}
	if err != nil && !errors.Is(err, postfix.ErrNotHeld) {
		return held{}, err
	}
	all, err := list(ctx, queue, math.MaxInt)
	if err != nil {
		return held{}, err
	}
	if i := slices.IndexFunc(all, func(h held) bool { return h.VerdictID == id }); i >= 0 {
		return all[i], nil
	}
	return held{}, ErrNotFound
}

// ours reports whether we held m. Only a verdict that a milter wrote into the
// queue file counts: mail that goes round the filter keeps whatever headers its
// sender forged. Any prefix will do, for header_prefix may have changed since.
func ours(m postfix.Message) (held, bool) {
	for _, f := range m.Fields {
		prefix, isVerdict := strings.CutSuffix(f.Name, "Verdict")
		if !isVerdict || !f.ByMilter {
			continue
		}
		verdict, err := verdictheader.Parse(f.Value)
		if err != nil || !verdict.Held() {
			continue
		}
		// Read as JSON, which has no NaN: a later milter may have rewritten it.
		var score float64
		_ = json.Unmarshal([]byte(field(m, prefix+"Score")), &score)
		subject := field(m, "Subject")
		return held{
			Mail: Mail{
				ID: m.ID, Arrived: m.Arrived, Size: m.Size, Sender: m.Sender, Recipients: m.Recipients,
				Score: score, VerdictID: verdict.ID,
			},
			RawSubject: []byte(subject[:min(len(subject), maxSubject)]),
		}, true
	}
	return held{}, false
}

func field(m postfix.Message, name string) string {
	for _, f := range m.Fields {
		if strings.EqualFold(f.Name, name) {
			return f.Value
		}
	}
	return ""
}
