package console

import (
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"sync"
	"time"
)

// LinkLife is how long a sign-in link can be used.
const LinkLife = 5 * time.Minute

const (
	sessionLife = 12 * time.Hour
	idleLife    = 2 * time.Hour
)

// Secrets are looked up by their hash, so the time that takes tells nothing.
type secretHash = [sha256.Size]byte

func hashOf(secret string) secretHash { return sha256.Sum256([]byte(secret)) }

// sessions are kept in memory only: a restart signs everyone out.
type sessions struct {
	mu     sync.Mutex
	tokens map[secretHash]time.Time // of unused links, with when they were made
	open   map[secretHash]*session
}

// A key opens a session. Browsers send a host's cookies to all its ports, so the
// cookie is confined to a path that no other server here can guess.
type key struct {
	root   string // the path that the session's pages lie under
	secret string // in the cookie
}

const rootPrefix = "/s/"

func (k key) hash() secretHash { return hashOf(k.root + " " + k.secret) }

// A session is what one link opened. A browser may have several.
type session struct {
	browser     string
	formToken   string
	began, used time.Time // guarded by sessions.mu

	trail   trail
	samples samples
	results []notice // of finished jobs; guarded by jobs.mu

	mu      sync.Mutex
	notices []notice
}

func (s *session) expired() bool {
	return time.Since(s.began) > sessionLife || time.Since(s.used) > idleLife
}

func (s *sessions) newToken() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tokens == nil {
		s.tokens, s.open = map[secretHash]time.Time{}, map[secretHash]*session{}
	}
	s.sweep()
	token := rand.Text()
	s.tokens[hashOf(token)] = time.Now()
	return token
}

// begin uses up a link's token, and returns the key of a new session.
func (s *sessions) begin(token, browser string) (k key, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweep()
	if _, ok := s.tokens[hashOf(token)]; !ok {
		return key{}, false
	}
	delete(s.tokens, hashOf(token))
	k = key{rootPrefix + rand.Text(), rand.Text()}
	s.open[k.hash()] = &session{browser: browser, formToken: rand.Text(), began: time.Now(), used: time.Now()}
	return k, true
}

// find returns nil unless the key is that of an open session.
func (s *sessions) find(k key) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweep()
	found := s.open[k.hash()]
	if found != nil {
		found.used = time.Now()
	}
	return found
}

// end closes every session of a browser.
func (s *sessions) end(browser string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.open, func(_ secretHash, one *session) bool { return one.browser == browser })
}

func (s *sessions) sweep() {
	maps.DeleteFunc(s.tokens, func(_ secretHash, made time.Time) bool { return time.Since(made) > LinkLife })
	maps.DeleteFunc(s.open, func(_ secretHash, one *session) bool { return one.expired() })
}

// A notice tells, on the next page, what came of a form.
type notice struct {
	Text    string
	Detail  string // an error's own words
	Bad     bool
	Warning bool // it was done, but may not do what the visitor wants
}

func (s *session) notify(n ...notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notices = append(s.notices, n...)
}

func (s *session) takeNotices() (taken []notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken, s.notices = s.notices, nil
	return taken
}
