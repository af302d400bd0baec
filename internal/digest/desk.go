package digest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"time"

	"bayesmilter/internal/cluster"
	"bayesmilter/internal/config"
	"bayesmilter/internal/quarantine"
	"bayesmilter/milter"
	"bayesmilter/mime"
)

// requestTimeout is well within Postfix's wait, and that of a mail client.
const requestTimeout = 25 * time.Second

// An outcome is what came of a request.
type outcome string

const (
	notOurs     outcome = "" // another host issued the token, or none did
	granted     outcome = "granted"
	notHeld     outcome = "not held"
	wrongSender outcome = "wrong sender"
	unreachable outcome = "unreachable"
)

// refusals are what the user's mail client shows.
var refusals = map[outcome]string{
	notOurs:     "550 5.7.1 This server does not know that release link; ask your postmaster for the mail",
	notHeld:     "550 5.7.1 That mail was already released or deleted, or the link was changed",
	wrongSender: "550 5.7.1 Send this from the address that the digest was sent to, or ask your postmaster for the mail",
	unreachable: "451 4.3.0 The quarantine that holds that mail cannot be reached now; try again later",
}

// A request is a token that has come by mail.
type request struct {
	Token token

	// Senders are the names under which a request for a release was sent.
	Senders []string

	// DigestTo is set instead for a mail that claims to be a digest.
	DigestTo string
}

// A Desk takes in the mail that digests' links prepare.
type Desk struct {
	Config func() *config.Config // the one in force
	Log    *slog.Logger

	// ReportHam teaches a mail as a user's own report.
	ReportHam func(ctx context.Context, user string, doc *mime.Document, delivery mime.Delivery) error
}

// Before returns a filter that deals with release requests and lets digests
// through, and leaves all other mail to next.
func (d *Desk) Before(next milter.Filter) milter.Filter {
	return func(m *milter.Message) milter.Scan {
		scan, cfg := next(m), d.Config()
		if cfg.Quarantine.DigestFrom == "" {
			return scan
		}
		toDesk := isOnlyFor(cfg.Quarantine.DigestFrom, m)
		if !toDesk && (m.Sender != "" || len(m.Recipients) != 1) {
			return scan
		}
		parser, respond := mime.NewParser(cfg.Reading), scan.Respond
		if scan.Content == nil {
			scan.Content = io.Discard
		}
		scan.Content = io.MultiWriter(parser, scan.Content)
		scan.Respond = func() (milter.Response, error) {
			doc := parser.Document()
			if d.isDigest(m, doc) {
				d.Log.Info("not filtered", "queue_id", m.QueueID, "reason", "digest")
				return milter.Response{}, nil
			}
			if t, found := findToken(doc.Subject); found && toDesk {
				result := d.decide(request{Token: t, Senders: []string{m.Sender, m.Login, doc.Sender()}})
				d.Log.Info("release request", "queue_id", m.QueueID, "sender", m.Sender, "held", t.ID, "refusal", refusals[result])
				return milter.Response{Discard: result == granted, Reject: refusals[result]}, nil
			}
			return respond()
		}
		return scan
	}
}

// isOnlyFor reports whether a mail is for an address and nobody else. Some
// clients add the sender to every mail, as a Bcc.
func isOnlyFor(address string, m *milter.Message) bool {
	isIt := func(to string) bool { return strings.EqualFold(to, address) }
	isOther := func(to string) bool { return !isIt(to) && !strings.EqualFold(to, m.Sender) }
	return slices.ContainsFunc(m.Recipients, isIt) && !slices.ContainsFunc(m.Recipients, isOther)
}

func (d *Desk) isDigest(m *milter.Message, doc *mime.Document) bool {
	t, found := findToken(doc.Header("message-id"))
	return found && m.Sender == "" && d.decide(request{Token: t, DigestTo: strings.ToLower(m.Recipients[0])}) == granted
}

// Serve carries out, until ctx ends, the requests that reach other hosts of a
// cluster with tokens from this one.
func (d *Desk) Serve(ctx context.Context) {
	if d.Config().Cluster.URL == "" {
		return
	}
	err := cluster.Answer(ctx, d.Config().Cluster, func(question string) string {
		var r request
		if json.Unmarshal([]byte(question), &r) != nil {
			return string(notOurs)
		}
		return string(d.decideHere(ctx, r))
	})
	if err != nil {
		d.Log.Error("release requests from other hosts cannot reach this one", "error", err)
	}
}

// decide has a request carried out by the host that issued its token.
func (d *Desk) decide(r request) outcome {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	result, others := d.decideHere(ctx, r), d.Config().Cluster
	if result != notOurs || others.URL == "" {
		return result
	}
	question, _ := json.Marshal(r) // it is all strings
	answer, err := cluster.Ask(ctx, others, string(question))
	if result = outcome(answer); err != nil || result != granted && refusals[result] == "" {
		d.Log.Warn("the host that issued a digest's token was not reached", "error", err)
		return unreachable
	}
	return result
}

func (d *Desk) decideHere(ctx context.Context, r request) outcome {
	k, err := readKey(d.Config().StateDir)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && r.Token.Issuer != k.issuer():
		return notOurs
	case err != nil:
		d.Log.Error("digests' tokens cannot be checked", "error", err)
		return unreachable
	case r.DigestTo == "":
		return d.release(ctx, k, r)
	case k.isDigestToken(r.Token, r.DigestTo, time.Now()):
		return granted
	}
	return notHeld
}

func (d *Desk) release(ctx context.Context, k key, r request) outcome {
	q := quarantine.New(d.Config())
	m, err := q.Get(ctx, r.Token.ID)
	for mailbox, aliases := range m.Mailboxes {
		if !r.Token.equal(k.releaseToken(m, mailbox)) {
			continue
		}
		if !d.speaksFor(r.Senders, mailbox, aliases) {
			return wrongSender
		}
		report := func(ctx context.Context, doc *mime.Document) error {
			// From the queue file: the mail's own delivery headers are the sender's.
			return d.ReportHam(ctx, mailbox, doc, mime.Delivery{VerdictID: m.VerdictID, OriginalTo: aliases, DeliveredTo: []string{mailbox}})
		}
		var released bool
		if released, err = q.Release(ctx, quarantine.Release{ID: m.ID, Mailbox: mailbox, TeachHam: report}); released {
			d.Log.Info("released on request", "queue_id", m.ID, "recipient", mailbox, "error", err)
			return granted
		}
	}
	if err == nil || errors.Is(err, quarantine.ErrNotFound) {
		return notHeld
	}
	d.Log.Error("a release request failed", "queue_id", r.Token.ID, "error", err)
	return unreachable
}

// speaksFor reports whether one of the senders' names is a mailbox's: its own,
// its login, an alias that led to it, or an address that it leads to. So a
// digest that was passed on gives its reader no say for the mailbox.
func (d *Desk) speaksFor(senders []string, mailbox string, aliases []string) bool {
	login, _, _ := strings.Cut(mailbox, "@")
	isSender := func(name string) bool {
		return slices.ContainsFunc(senders, func(sender string) bool { return sender != "" && strings.EqualFold(sender, name) })
	}
	if isSender(mailbox) || isSender(login) || slices.ContainsFunc(aliases, isSender) {
		return true
	}
	book, err := readLedger(d.Config().StateDir)
	return err == nil && slices.ContainsFunc(book.Members[mailbox], isSender)
}
