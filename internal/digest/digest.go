// Package digest tells users of their held mail, and lets them release it.
//
// [Send] mails each mailbox a list, with a mailto: link for every held mail. The
// mail that such a link prepares has a signed token for its subject, and is taken
// in by the [Desk] of whichever host's milter it passes.
package digest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"bayesmilter/internal/config"
	"bayesmilter/internal/postfix"
	"bayesmilter/internal/quarantine"
)

// perDigest keeps a digest under 100 KB, past which Gmail cuts a mail short. A
// mailbox with more gets several.
const perDigest = 100

// A Result says what one run did.
type Result struct {
	Digests int // sent
	Listed  int // held mails in them, counted once for each mailbox
	Deleted int // after keep_days

	// Foreign counts the mailboxes that got no digest, since this Postfix does
	// not take mail for their domain: what is held for them was on its way out.
	Foreign int
}

// Send mails each mailbox the held mail that no digest has yet shown it, and then
// deletes what was listed keep_days ago. Trouble with one mailbox stops no others.
func Send(ctx context.Context, cfg *config.Config, now time.Time) (Result, error) {
	book, err := openLedger(cfg.StateDir, now)
	if err != nil {
		return Result{}, err
	}
	defer book.close()
	r := &run{settings: cfg.Quarantine, postfix: postfix.Instance{ConfigDir: cfg.Postfix.ConfigDir}, ledger: book, now: now}
	if r.key, err = readOrMakeKey(cfg.StateDir); err != nil {
		return Result{}, err
	}
	q := quarantine.New(cfg)
	mails, err := q.List(ctx)
	if err != nil {
		return Result{}, err
	}
	book.keepOnly(mails)
	unsent := r.send(ctx, mails)
	if err := book.save(); err != nil {
		return r.Result, errors.Join(unsent, err)
	}
	deleted, err := q.DeleteEach(ctx, book.expired(mails, cfg.Quarantine.KeepDays)...)
	r.Deleted = len(deleted)
	return r.Result, errors.Join(unsent, err)
}

type run struct {
	Result
	settings config.Quarantine
	postfix  postfix.Instance
	key      key
	ledger   *ledger
	now      time.Time
}

func (r *run) send(ctx context.Context, mails []quarantine.Mail) error {
	news, aliases := map[string][]quarantine.Mail{}, map[string][]string{}
	for _, m := range mails {
		for mailbox, written := range m.Mailboxes {
			if !r.ledger.has(m, mailbox) {
				news[mailbox], aliases[mailbox] = append(news[mailbox], m), append(aliases[mailbox], written...)
			}
		}
	}
	if len(news) == 0 {
		return nil
	}
	mailboxes := slices.Sorted(maps.Keys(news))
	hosted, failures := r.askPostfix(ctx, mailboxes, slices.Concat(slices.Collect(maps.Values(aliases))...))
	for _, mailbox := range mailboxes {
		if !hosted(mailbox) && !slices.ContainsFunc(aliases[mailbox], hosted) {
			r.Foreign++
		} else if err := r.sendTo(ctx, mailbox, news[mailbox]); err != nil {
			failures = errors.Join(failures, fmt.Errorf("the digest for %q: %w", mailbox, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return failures
}

// askPostfix notes who is behind each mailbox, and returns a test for the site's
// own addresses. If a table cannot be read, all count as such: a digest too many
// does less harm than good mail that nobody hears of.
func (r *run) askPostfix(ctx context.Context, mailboxes, aliases []string) (hosted func(string) bool, err error) {
	all := func(string) bool { return true }
	c, err := r.postfix.Config(ctx)
	if err != nil {
		return all, err
	}
	if hosted, err = r.postfix.Hosted(ctx, c, slices.Concat(mailboxes, aliases)); err != nil {
		return all, err
	}
	members, err := r.postfix.Members(ctx, c, mailboxes)
	if err == nil {
		r.ledger.noteMembers(mailboxes, members)
	}
	return hosted, err
}

func (r *run) sendTo(ctx context.Context, mailbox string, mails []quarantine.Mail) error {
	// What is most likely to be good comes first.
	slices.SortStableFunc(mails, func(a, b quarantine.Mail) int { return cmp.Compare(a.Score, b.Score) })
	for part := range slices.Chunk(mails, perDigest) {
		var digest bytes.Buffer
		if err := r.compose(&digest, mailbox, part); err != nil {
			return err
		}
		if err := r.postfix.Submit(ctx, mailbox, &digest); err != nil {
			return err
		}
		r.ledger.note(part, mailbox)
		r.Digests++
		r.Listed += len(part)
	}
	return nil
}
