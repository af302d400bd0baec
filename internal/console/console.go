// Package console is the daemon's web console: server-rendered pages over the
// same calls to the site that the commands make.
//
// A page is a file of Go and a template of the same name. Its words are written
// in English where they are used, and translated in translations/.
package console

import (
	"embed"
	"log/slog"
	"net/http"
	"strings"
	"sync"

	"bayesmilter/internal/site"
)

//go:embed assets templates translations
var files embed.FS

// A Console is safe for concurrent use.
type Console struct {
	site     *site.Site
	log      *slog.Logger
	handler  http.Handler
	stopping <-chan struct{}
	sessions sessions
	jobs     jobs
	port     port

	// A job checks that its form is not out of date once those before it have ended.
	changingModel, changingQuarantine sync.Mutex

	// languages are loaded for the first page, and not at the daemon's start.
	languages func() []*language
}

// New returns the console of a site. It also serves metrics at /metrics, and
// /healthz, which fails once stopping is closed.
func New(s *site.Site, metrics http.Handler, stopping <-chan struct{}, log *slog.Logger) *Console {
	c := &Console{site: s, log: log, stopping: stopping, jobs: jobs{patience: quickJob}, languages: sync.OnceValue(loadLanguages)}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", metrics)
	mux.HandleFunc("GET /healthz", c.health)
	mux.HandleFunc("GET /assets/{name}", serveAsset)
	mux.HandleFunc("GET /signin", c.signIn)
	for pattern, page := range pages() {
		mux.Handle(strings.Replace(pattern, "/", rootPrefix+"{root}/", 1), c.signedIn(page))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		v := c.newVisit(w, r)
		v.finish(v.askToSignIn(false))
	})
	c.handler = guard(mux)
	return c
}

// pages are all that needs a sign-in. They lie under the session's root.
func pages() map[string]func(*visit) error {
	return map[string]func(*visit) error{
		"GET /{$}": (*visit).overview,

		"GET /history":       (*visit).history,
		"GET /history/{id}":  (*visit).message,
		"POST /history/{id}": (*visit).teach,

		"GET /review":       (*visit).review,
		"POST /review":      (*visit).answer,
		"POST /review/undo": (*visit).undo,

		"GET /quarantine":          (*visit).quarantine,
		"GET /quarantine/{id}":     (*visit).heldMail,
		"POST /quarantine/release": (*visit).release,
		"POST /quarantine/delete":  (*visit).deleteHeld,

		"GET /reporters":         (*visit).reporters,
		"GET /reporters/one":     (*visit).reporter,
		"POST /reporters/bar":    (*visit).bar,
		"POST /reporters/forget": (*visit).forgetReporter,

		"GET /lists":         (*visit).lists,
		"POST /lists":        (*visit).addToLists,
		"POST /lists/remove": (*visit).removeFromLists,

		"GET /model":           (*visit).model,
		"POST /model/retrain":  (*visit).retrain,
		"POST /model/promote":  (*visit).promote,
		"POST /model/discard":  (*visit).discard,
		"POST /model/rollback": (*visit).rollback,
		"POST /model/restore":  (*visit).restore,

		"GET /explain":        (*visit).explain,
		"POST /explain":       (*visit).submit,
		"POST /explain/teach": (*visit).teachSample,

		"GET /jobs":         (*visit).progress,
		"POST /preferences": (*visit).setPreferences,
		"POST /signout":     (*visit).signOut,
		"/":                 func(*visit) error { return errNoPage },
	}
}

// ServeHTTP implements [http.Handler].
func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) { c.handler.ServeHTTP(w, r) }

func (c *Console) health(w http.ResponseWriter, _ *http.Request) {
	select {
	case <-c.stopping:
		http.Error(w, "stopping", http.StatusServiceUnavailable)
	default:
		if c.site.Learner().Full() != nil {
			http.Error(w, "the disk is full: mail is filtered, but lessons and verdicts cannot be stored", http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = w.Write([]byte("ok\n"))
	}
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "max-age=86400")
	http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
}
