package console

import (
	"errors"
	"net/http"

	"bayesmilter/internal/corpus"
	"bayesmilter/internal/history"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/quarantine"
	"bayesmilter/mime"
)

var (
	errNoPage      = errors.New("no such page")
	errBadForm     = errors.New("the form cannot be read")
	errForeignForm = errors.New("the form is not from this session")
	errNoSample    = errors.New("the session no longer has that sample")
	errStale       = errors.New("the page was out of date")
)

// A trouble is an error in the visitor's language, with what to do about it.
type trouble struct {
	Status           int
	Headline, Advice string
	Detail           string // the error's own words, where they add something
}

func (l *language) troubleOf(err error) trouble {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	objection, objected := errors.AsType[*policy.Objection](err)
	format, unread := errors.AsType[corpus.FormatError](err)
	switch {
	case errors.Is(err, errNoPage):
		return trouble{http.StatusNotFound, l.T("There is no such page"), l.T("Choose one from the menu."), ""}
	case tooLarge:
		return trouble{http.StatusRequestEntityTooLarge, l.T("That is too large"), l.T("The console takes up to %d MB. `bayesmilter explain FILE` takes any size.", maxForm>>20), ""}
	case errors.Is(err, errBadForm):
		return trouble{http.StatusBadRequest, l.T("The form could not be read"), l.T("Nothing was changed. Load the page again."), ""}
	case errors.Is(err, errForeignForm):
		return trouble{http.StatusForbidden, l.T("The form is not from this session"), l.T("Nothing was changed. Load the page again."), ""}
	case errors.Is(err, errStale), errors.Is(err, learner.ErrChanged), errors.Is(err, learner.ErrNoCandidate):
		return trouble{http.StatusConflict, l.T("The page was out of date"), l.T("Something changed meanwhile. Look again before you go on."), ""}
	case errors.Is(err, history.ErrOff):
		return trouble{http.StatusOK, l.T("History is off"), l.T("Set `days` under `[history]` in the config to keep verdicts."), ""}
	case errors.Is(err, history.ErrNotFound):
		return trouble{http.StatusNotFound, l.T("There is no such verdict"), l.T("It may have expired, or be on another host."), ""}
	case errors.Is(err, history.ErrNoText):
		return trouble{http.StatusNotFound, l.T("The text of this mail was not kept"), l.T("Choose its file to teach it."), ""}
	case errors.Is(err, errNoSample):
		return trouble{http.StatusNotFound, l.T("That mail is no longer kept"), l.T("Paste it or choose its file again."), ""}
	case errors.Is(err, corpus.ErrNoMessage):
		return trouble{http.StatusBadRequest, l.T("The file holds no mail and no text"), l.T("Save the mail as an .eml file, and choose that."), ""}
	case format == corpus.ErrOutlookMessage, errors.Is(err, mime.ErrOutlookAttached):
		return trouble{http.StatusBadRequest, l.T("That is Outlook's own format"), l.T("Save the mail as an .eml file, and choose that."), err.Error()}
	case unread:
		return trouble{http.StatusBadRequest, l.T("That format is not read"), l.T("Save the mail as an .eml file, and choose that."), format.Error()}
	case errors.Is(err, corpus.ErrSeveral):
		return trouble{http.StatusBadRequest, l.T("That is more than one mail"), l.T("Save one of them as an .eml file. `bayesmilter scan FILE` scores them all."), ""}
	case errors.Is(err, quarantine.ErrNotFound):
		return trouble{http.StatusNotFound, l.T("That mail is no longer held"), l.T("Someone has released or deleted it."), ""}
	case errors.Is(err, quarantine.ErrWaiting):
		return trouble{http.StatusServiceUnavailable, l.T("Postfix has not sent it yet"), l.T("The mail is out of the quarantine, and goes out once Postfix is running."), err.Error()}
	case errors.Is(err, quarantine.ErrNotLearned):
		return trouble{http.StatusInternalServerError, l.T("The lesson could not be stored"), l.T("The mail is delivered all the same. Teach it later from History."), err.Error()}
	case errors.Is(err, quarantine.ErrHelperSilent):
		return trouble{http.StatusServiceUnavailable, l.T("The quarantine's helper does not answer"),
			l.T("Held mail is safe in Postfix's hold queue. Run `systemctl restart bayesmilter-helper`, or use `bayesmilter quarantine` as root."), ""}
	case errors.Is(err, quarantine.ErrUnavailable):
		return trouble{http.StatusServiceUnavailable, l.T("The quarantine cannot be read"),
			l.T("Held mail is safe in Postfix's hold queue. Start the helper with `systemctl enable --now bayesmilter-helper.socket`, or use `bayesmilter quarantine` as root."), err.Error()}
	case objected && objection.Format == policy.Unverifiable:
		return trouble{http.StatusBadRequest, l.T("Nothing can vouch for this sender"), l.T("A sender can be forged. Set `authserv_id` in the config, or tick “Unverified”."), ""}
	case objected:
		return trouble{http.StatusBadRequest, l.T("The lists do not take that"), "", l.objection(objection)}
	}
	return trouble{http.StatusInternalServerError, l.T("Something went wrong"), "", err.Error()}
}

type troublePage struct {
	frame
	Trouble trouble
}

// finish shows the error, if any, that a page ended with.
func (v *visit) finish(err error) {
	if err == nil || v.ctx.Err() != nil {
		return
	}
	t := v.troubleOf(err)
	if v.status = t.Status; t.Status == http.StatusInternalServerError {
		v.log.Error("a page of the console failed", "page", v.r.Pattern, "error", err)
	}
	if err := render(v, "trouble", troublePage{v.frame(t.Headline), t}); err != nil {
		http.Error(v.w, err.Error(), http.StatusInternalServerError)
	}
}

// complain puts an error on the next page.
func (v *visit) complain(text string, err error) { v.session.notify(v.complaint(text, err)) }

func (l *language) complaint(text string, err error) notice {
	t := l.troubleOf(err)
	if t.Advice != "" {
		text = l.T("%s %s. %s", text, t.Headline, t.Advice)
	}
	return notice{Text: text, Detail: t.Detail, Bad: true}
}
