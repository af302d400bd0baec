package training

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"bayesmilter/internal/control"
	"bayesmilter/internal/history"
	"bayesmilter/mime"
	"bayesmilter/model"
)

var (
	forwardSubject = regexp.MustCompile(`(?i)^\s*\[?(fwd?|wg|tr|rv|enc|doorst|转发|轉寄|転送)\s*[:：]`)
	// Clients quote a forwarded message's header, under a line of their own or not.
	quotedHeader = regexp.MustCompile(`(?is)(from|von|de|van|发件人|寄件者|差出人)\s*[:：].{0,200}@.{0,400}(subject|betreff|objet|asunto|assunto|onderwerp|主题|主旨|件名)\s*[:：]`)

	errAttachedForward = errors.New("this is a forward, so whoever forwarded it would be learned as spam: add --attached to learn the message inside")
	errInlineForward   = errors.New("this is a forward, so whoever forwarded it would be learned as spam: have it forwarded as an attachment, and add --attached")
)

// checkForward stops a spam lesson about the colleague who passed the spam on.
// A forward that the filter has scored came from outside, and may be the spam itself.
func (t Teacher) checkForward(ctx context.Context, d *mime.Document) error {
	if t.Label != model.Spam || t.AllowForwards || d.Delivery.VerdictID != "" {
		return nil
	}
	err := forwardError(d)
	if err == nil || t.wasScored(ctx, d) {
		return nil
	}
	return fmt.Errorf("%w. If the forward itself is the spam, add --attached=false", err)
}

func forwardError(d *mime.Document) error {
	attaches := func(extension string) bool {
		return slices.ContainsFunc(d.Attachments, func(a mime.Attachment) bool {
			return !a.Archived && strings.EqualFold(path.Ext(a.Name), extension)
		})
	}
	has := func(mediaType string) bool { return slices.Contains(d.Structure, "type:"+mediaType) }
	switch {
	case has("multipart/report"): // a bounce of forged mail
	case has("application/vnd.ms-outlook") || attaches(".msg"):
		return mime.ErrOutlookAttached
	case has("message/rfc822") || has("message/global") || attaches(".eml"):
		return errAttachedForward
	case forwardSubject.MatchString(d.Subject) && quotedHeader.MatchString(d.Text):
		return errInlineForward
	}
	return nil
}

// wasScored is false too where history is off or, as on a report socket, out of reach.
func (t Teacher) wasScored(ctx context.Context, d *mime.Document) bool {
	page, err := control.Call(ctx, t.Client, (*history.History).Search, history.Query{Identity: d.Identity, Limit: 1})
	return err == nil && len(page.Records) > 0 && page.Records[0].Judged()
}
