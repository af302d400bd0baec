package personal

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"bayesmilter/classify"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

// Users are all who have reports in one model. One goroutine at a time may
// change them, while any number read. The zero value has none.
type Users struct {
	pool atomic.Pointer[pool] // nil until there are two users

	mu        sync.RWMutex
	byOwner   map[string]*User
	byMailbox map[string][]string // owners, by the one spelling of their names
	directory Directory
}

// Get returns a user, who may have no reports.
func (us *Users) Get(owner string) *User {
	us.mu.RLock()
	defer us.mu.RUnlock()
	if u := us.byOwner[owner]; u != nil {
		return u
	}
	return new(User)
}

// All returns the users who have reports, by owner.
func (us *Users) All() map[string]*User {
	us.mu.RLock()
	defer us.mu.RUnlock()
	all := make(map[string]*User, len(us.byOwner))
	maps.Copy(all, us.byOwner)
	return all
}

// Len counts the users who have reports.
func (us *Users) Len() int {
	us.mu.RLock()
	defer us.mu.RUnlock()
	return len(us.byOwner)
}

// Set puts a user in the place of an owner's present one.
func (us *Users) Set(owner string, u *User) {
	before := us.Get(owner)
	if before == u {
		return
	}
	us.index(owner, u)
	if p := us.pool.Load(); p == nil {
		us.startPool()
	} else if !us.directory.Barred(owner) {
		p.change(before, -1)
		p.change(u, 1)
	}
}

func (us *Users) index(owner string, u *User) {
	us.mu.Lock()
	defer us.mu.Unlock()
	if us.byOwner == nil {
		us.byOwner, us.byMailbox = map[string]*User{}, map[string][]string{}
	}
	mailbox := policy.Mailbox(owner)
	namesakes := slices.DeleteFunc(us.byMailbox[mailbox], func(name string) bool { return name == owner })
	if delete(us.byOwner, owner); len(u.reports) > 0 {
		us.byOwner[owner], namesakes = u, append(namesakes, owner)
	}
	if us.byMailbox[mailbox] = namesakes; len(namesakes) == 0 {
		delete(us.byMailbox, mailbox)
	}
}

func (us *Users) startPool() {
	if len(us.byOwner) < 2 {
		return
	}
	p := newPool()
	for owner, u := range us.byOwner {
		if !us.directory.Barred(owner) {
			p.change(u, 1)
		}
	}
	us.pool.Store(p)
}

// Directory returns the directory that the users go by.
func (us *Users) Directory() Directory {
	us.mu.RLock()
	defer us.mu.RUnlock()
	return us.directory
}

// SetDirectory says which addresses lead to whom, and who is barred.
func (us *Users) SetDirectory(d Directory) {
	if p := us.pool.Load(); p != nil {
		for owner, u := range us.byOwner {
			if was := us.directory.Barred(owner); was && !d.Barred(owner) {
				p.change(u, 1)
			} else if !was && d.Barred(owner) {
				p.change(u, -1)
			}
		}
	}
	us.mu.Lock()
	defer us.mu.Unlock()
	us.directory = d
}

// Pooled returns the site's table with what the users bear out among them,
// which is what scores mail to anyone without reports.
func (us *Users) Pooled(site *model.Table) *model.Table {
	if p := us.pool.Load(); p != nil {
		return site.With(p)
	}
	return site
}

// Reports counts all users' reports, indexed by label.
func (us *Users) Reports() (n [2]int64) {
	us.mu.RLock()
	defer us.mu.RUnlock()
	for _, u := range us.byOwner {
		n[model.Ham] += u.words.totals.Lessons[model.Ham]
		n[model.Spam] += u.words.totals.Lessons[model.Spam]
	}
	return n
}

// Ready counts the users whose mail has a ready model, with their own reports.
func (us *Users) Ready(site *model.Table) (n int) {
	common := us.Pooled(site).Totals()
	for _, u := range us.All() {
		if classify.Ready(common.Plus(u.words.totals)) {
			n++
		}
	}
	return n
}

// Named reports whether an address is the very name of a user who has reports.
func (us *Users) Named(address string) bool {
	us.mu.RLock()
	defer us.mu.RUnlock()
	return len(us.byMailbox[policy.Mailbox(address)]) > 0
}

// Equal reports whether two sets that nobody is changing hold the same.
func (us *Users) Equal(other *Users) bool {
	pooled := func(us *Users) (t model.Totals) {
		if p := us.pool.Load(); p != nil {
			t = p.Totals()
		}
		return t
	}
	return maps.EqualFunc(us.byOwner, other.byOwner, (*User).Equal) && pooled(us) == pooled(other)
}
