package personal

import (
	"slices"
	"strings"

	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

// A reader is a person who gets a message.
type reader struct {
	owners  []string
	words   stack
	byAlias bool // which may lead to others too, who have never reported
}

// A stack is one person's reports as one layer. They may be under two names:
// Dovecot gives a login, and a release from quarantine an address.
type stack struct {
	users  []*User
	totals model.Totals
}

// AddTo implements [model.Layer].
func (s *stack) AddTo(counts []model.Counts, slots []model.Slot) {
	for _, u := range s.users {
		u.words.AddTo(counts, slots)
	}
}

// Totals implements [model.Layer].
func (s *stack) Totals() model.Totals { return s.totals }

// ruleOn returns the firmest of the rulings under the reader's names.
func (r reader) ruleOn(site *model.Table, id model.Identity, from origin) (firmest ruling) {
	for _, u := range r.words.users {
		if next := u.ruleOn(site, id, from); next.moves > firmest.moves {
			firmest = next
		}
	}
	return firmest
}

// readers returns those whom recipients lead to, each once, and whether any
// recipient leads to nobody who has reports.
func (us *Users) readers(recipients []string) (found []reader, others bool) {
	us.mu.RLock()
	defer us.mu.RUnlock()
	if len(us.byOwner) == 0 {
		return nil, true
	}
	for _, recipient := range recipients {
		behind := us.behind(policy.Mailbox(recipient))
		others = others || len(behind) == 0
		for _, r := range behind {
			if !slices.ContainsFunc(found, func(f reader) bool { return f.byAlias == r.byAlias && slices.Equal(f.owners, r.owners) }) {
				found = append(found, r)
			}
		}
	}
	return found, others || len(found) == 0
}

// behind returns the person whose mailbox an address is, or else all who are
// known to get its mail as an alias.
func (us *Users) behind(address string) (found []reader) {
	readerOf := func(owners []string, byAlias bool) reader {
		r := reader{owners: owners, byAlias: byAlias}
		for _, owner := range owners {
			u := us.byOwner[owner]
			r.words = stack{append(r.words.users, u), r.words.totals.Plus(u.words.totals)}
		}
		return r
	}
	if owners := us.namesOf(address); len(owners) > 0 {
		return []reader{readerOf(owners, false)}
	}
	for _, a := range us.directory.byAddress[address] {
		if us.byOwner[a.Owner] != nil {
			found = append(found, readerOf([]string{a.Owner}, a.Alias))
		}
	}
	return found
}

// namesOf returns the owners that stand for a mailbox: its address, and its
// login. That is its local part, unless the login is known to be the same local
// part in another domain, or else the one login that the directory gives.
func (us *Users) namesOf(mailbox string) []string {
	owners := slices.Clone(us.byMailbox[mailbox])
	local, _, isAddress := strings.Cut(mailbox, "@")
	if !isAddress {
		return owners
	}
	var logins []string
	for _, owner := range us.byMailbox[local] {
		here, elsewhere := false, false
		for _, a := range us.directory.Addresses(owner) {
			here, elsewhere = here || a.Address == mailbox, elsewhere || strings.HasPrefix(a.Address, local+"@")
		}
		if here || !elsewhere {
			logins = append(logins, owner)
		}
	}
	if known := us.directory.byAddress[mailbox]; len(logins) == 0 && len(known) == 1 {
		if a := known[0]; !a.Alias && us.byOwner[a.Owner] != nil && !strings.Contains(a.Owner, "@") {
			logins = []string{a.Owner}
		}
	}
	return append(owners, logins...)
}

// Resolve returns the owner that an administrator means by a name: the name
// itself, unless it has no reports and is the address of one login that has.
func (us *Users) Resolve(name string) string {
	owner := model.Teacher{Role: model.ByUser, User: name}.Owner()
	us.mu.RLock()
	defer us.mu.RUnlock()
	if owners := us.namesOf(policy.Mailbox(name)); us.byOwner[owner] == nil && !us.directory.Barred(owner) && len(owners) == 1 {
		return owners[0]
	}
	return owner
}
