package postfix

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// ErrNotSent means that a mail has left the hold queue, but Postfix could not be
// asked to deliver it now. It goes out when Postfix next runs.
var ErrNotSent = errors.New("it waits in the queue until Postfix runs")

// Release takes a mail off hold and has Postfix deliver it at once: to all its
// recipients or, if mailbox is not "", to that [HoldQueue.Mailbox] alone, while
// the others' copy stays held under the same ID.
//
// The mail goes on from where it was stopped, with the content filter, redirect
// and copies that its queue file names. That rules out postsuper -r and
// sendmail, which both drop the first two and add the copies a second time. So
// we change the file as Postfix's own daemons do: a field at a time, in place.
func (h *HoldQueue) Release(ctx context.Context, id, mailbox string) error {
	id, err := h.takeOffHold(ctx, id, mailbox)
	if err != nil {
		return err
	}
	if _, err := h.postfix.run(ctx, "postqueue", "-i", id); err != nil {
		return fmt.Errorf("%w (%w)", ErrNotSent, err)
	}
	return nil
}

// takeOffHold returns the ID under which the mail, or a mailbox's share, has left.
func (h *HoldQueue) takeOffHold(ctx context.Context, id, mailbox string) (string, error) {
	path, err := h.path(id)
	if err != nil {
		return "", err
	}
	unlock, err := h.lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	file, err := openHeld(path, os.O_RDWR)
	if err != nil {
		return "", err
	}
	defer file.Close()
	m, err := file.message()
	if err != nil {
		return "", err
	}
	leaving, staying := h.divide(m.Recipients, mailbox)
	if len(leaving) == 0 {
		return "", ErrNotHeld
	}
	if err := m.restartTimers(file, time.Now()); err != nil {
		return "", err
	}
	if len(staying) > 0 {
		// After a crash between any two steps, each recipient is in a held file.
		if id, err = copyWithout(file, staying); err != nil {
			return "", fmt.Errorf("copying the mail for %s: %w", mailbox, err)
		}
		if err := markDone(file.File, leaving); err != nil {
			return "", err
		}
	}
	gone, err := h.postsuper(ctx, "-H", id)
	if err == nil && len(gone) == 0 {
		err = ErrNotHeld
	}
	return id, err
}

// divide picks the recipients that leave with a mailbox. A Bcc copy leaves once,
// with the first recipient that it is a copy of.
func (h *HoldQueue) divide(all []Recipient, mailbox string) (leaving, staying []Recipient) {
	if mailbox == "" {
		return all, nil
	}
	mailbox = h.Mailbox(mailbox)
	chosen := func(r Recipient) bool { return !r.Bcc && h.Mailbox(r.Address) == mailbox }
	copied := map[string]bool{}
	for _, r := range all {
		if chosen(r) {
			copied[r.Original], copied[""] = true, true
		}
	}
	for _, r := range all {
		if chosen(r) || r.Bcc && copied[r.bccOf] {
			leaving = append(leaving, r)
		} else {
			staying = append(staying, r)
		}
	}
	if len(leaving) > 0 && !slices.ContainsFunc(staying, func(r Recipient) bool { return !r.Bcc }) {
		return all, nil
	}
	return leaving, staying
}

// restartTimers takes the time on hold off a mail's age. It would count against
// maximal_queue_lifetime, so that one temporary failure could bounce the mail.
func (m Message) restartTimers(file io.WriterAt, now time.Time) error {
	if m.created.seconds == 0 {
		return nil
	}
	for _, t := range []timer{m.created, m.warn} {
		digits := fmt.Appendf(nil, "%*d", t.width, t.seconds+now.Unix()-m.created.seconds)
		if t.seconds == 0 || len(digits) != t.width {
			continue
		}
		if _, err := file.WriteAt(digits, t.offset); err != nil {
			return err
		}
	}
	return nil
}

// markDone strikes recipients off, as the delivery agents do.
func markDone(file *os.File, recipients []Recipient) error {
	for _, r := range recipients {
		if _, err := file.WriteAt([]byte{recordDone}, r.offset); err != nil {
			return err
		}
	}
	return file.Sync()
}

// copyWithout puts a copy of a mail on hold beside it, less some recipients,
// and returns the copy's ID.
func copyWithout(original heldFile, recipients []Recipient) (id string, err error) {
	path := filepath.Dir(original.Name())
	dir, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	// Postfix, too, gives a file a name with a dot until it knows the inode.
	file, err := os.CreateTemp(path, "*.copy")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := io.Copy(file, io.NewSectionReader(original, 0, original.info.Size())); err != nil {
		return "", err
	}
	owner := original.info.Sys().(*syscall.Stat_t)
	info, err := file.Stat()
	if err := errors.Join(err, file.Chmod(0o700), file.Chown(int(owner.Uid), int(owner.Gid)), markDone(file, recipients)); err != nil {
		return "", err
	}
	id = withInode(original.info.Name(), info.Sys().(*syscall.Stat_t).Ino)
	if err := os.Rename(file.Name(), filepath.Join(path, id)); err != nil {
		return "", err
	}
	return id, dir.Sync()
}
