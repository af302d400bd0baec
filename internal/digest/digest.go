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

	ByRule int // held mails left out, since a HOLD rule holds them too
	Failed int // earlier digests that did not arrive, whose mail is listed again

	// Unconfirmed counts, if keep_days is set, the earlier digests that Postfix's
	// log does not show as delivered. Their mail is kept.
	Unconfirmed int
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
	if r.config, err = r.postfix.Config(ctx); err != nil {
		return Result{}, err
	}
	book.keepOnly(mails)
	unsent := errors.Join(r.followUp(ctx), r.send(ctx, mails))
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
	config   *postfix.Config
	key      key
	ledger   *ledger
	now      time.Time
}

// followUp finds out what became of earlier digests. They have the null sender,
// so only Postfix's log tells of a bounce.
func (r *run) followUp(ctx context.Context) error {
	if len(r.ledger.Underway) == 0 {
		return nil
	}
	since := r.now
	for _, d := range r.ledger.Underway {
		if d.Time.Before(since) && r.now.Sub(d.Time) < digestLife {
			since = d.Time
		}
	}
	fates, err := r.config.Fates(ctx, since, slices.Collect(maps.Keys(r.ledger.Underway)))
	deletes := r.settings.KeepDays > 0
	if r.Failed = r.ledger.settle(fates, deletes); !deletes {
		return nil // without the log, nothing is lost
	}
	if r.Unconfirmed = len(r.ledger.Underway); err != nil {
		return fmt.Errorf("keep_days needs Postfix's log, in the journal or in maillog_file: %w", err)
	}
	return nil
}

// unlisted returns the mail that some mailbox has yet to hear of. What one of the
// postmaster's own rules holds too is not for users to release.
func (r *run) unlisted(ctx context.Context, mails []quarantine.Mail) ([]quarantine.Mail, error) {
	mails = slices.DeleteFunc(slices.Clone(mails), func(m quarantine.Mail) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Keys(m.Mailboxes)), func(mailbox string) bool { return !r.ledger.has(m, mailbox) })
	})
	queue, err := r.postfix.HoldQueue(ctx)
	if err != nil {
		return nil, err
	}
	ruled, err := queue.HeldByRule(ctx, r.config, quarantine.IDs(mails))
	if err != nil {
		return nil, fmt.Errorf("no digest is sent until Postfix's HOLD rules can be read: %w", err)
	}
	free := slices.DeleteFunc(mails, func(m quarantine.Mail) bool { return ruled[m.ID] })
	r.ByRule = len(mails) - len(free)
	return free, nil
}

func (r *run) send(ctx context.Context, mails []quarantine.Mail) error {
	mails, err := r.unlisted(ctx, mails)
	if err != nil {
		return err
	}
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
	if hosted, err = r.postfix.Hosted(ctx, r.config, slices.Concat(mailboxes, aliases)); err != nil {
		return func(string) bool { return true }, err
	}
	members, err := r.postfix.Members(ctx, r.config, mailboxes)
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
		id := r.messageID(mailbox)
		if err := r.compose(&digest, id, mailbox, part); err != nil {
			return err
		}
		if err := r.postfix.Submit(ctx, mailbox, &digest); err != nil {
			return err
		}
		r.ledger.note(part, mailbox, id)
		r.Digests++
		r.Listed += len(part)
	}
	return nil
}
