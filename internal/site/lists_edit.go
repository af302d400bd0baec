package site

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"bayesmilter/internal/domain"
	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/postfix"
	"bayesmilter/model"
)

// A ListEdit names entries to add or to remove.
type ListEdit struct {
	Text      []string // as typed or pasted; see [policy.SplitEntries]
	Recipient string   // "" for the whole site

	// The rest is for adding.
	List       policy.List
	Unverified bool
	Confirmed  bool // the questions have been answered
}

// ListEdited is what came of an edit. If there are questions, nothing has changed.
type ListEdited struct {
	Changes   []ListChange
	Questions []*policy.Objection
}

// A ListChange is one entry that was added or removed.
type ListChange struct {
	Entry    policy.Entry
	Before   policy.Entry // what an added one replaces, which may be the same
	InShadow bool         // it is an added block, and is carried out for nobody
}

// AddToLists stores entries, all or none. They count from the next message.
// What is on another list moves.
func (s *Site) AddToLists(ctx context.Context, edit ListEdit) (edited ListEdited, _ error) {
	matches, err := policy.SplitEntries(strings.Join(edit.Text, "\n"))
	if err != nil {
		return ListEdited{}, err
	}
	p, seen, fresh := s.Policy(), map[string]bool{}, 0
	own := sync.OnceValue(func() []string { return s.ownNames(ctx) })
	var stored []model.Entry
	for _, match := range matches {
		e, err := admit(&s.Config().Policy, policy.Entry{List: edit.List, Match: match, Recipient: edit.Recipient, Unverified: edit.Unverified})
		if err != nil {
			return ListEdited{}, err
		}
		if seen[e.Match] {
			continue
		}
		before, listed := s.lists.find(e)
		if seen[e.Match] = true; !listed {
			fresh++
		}
		if !edit.Confirmed && before != e {
			if q := question(e, own); q != nil {
				edited.Questions = append(edited.Questions, q)
			}
		}
		edited.Changes = append(edited.Changes, ListChange{e, before, e.List == policy.Block && !p.EnforcingFor(e.Recipient)})
		stored = append(stored, storedForm(e))
	}
	switch {
	case fresh > 0 && s.lists.len()+fresh > maxStoredEntries:
		return ListEdited{}, policy.Object("the lists take at most %s stored entries; remove some, or list domains and networks", strconv.Itoa(maxStoredEntries))
	case len(edited.Questions) > 0:
		return ListEdited{Questions: edited.Questions}, nil
	}
	return s.storeListEdit("listed", edited, stored)
}

// question returns why an entry is more likely a slip than meant, or nil.
func question(e policy.Entry, ownNames func() []string) *policy.Objection {
	covered := func(name string) bool {
		name = domain.ASCII(name[strings.LastIndexByte(name, '@')+1:])
		return name == e.Match || strings.HasSuffix(name, "."+e.Match)
	}
	const widestIPv4, widestIPv6 = 12, 24 // the largest providers have no more
	switch network, err := policy.ParseNetwork(e.Match); {
	case err == nil:
		if network.Bits() < widestIPv4 || network.Addr().Is6() && network.Bits() < widestIPv6 {
			return policy.Object("%s takes in the clients of many providers.", e.Match)
		}
	case strings.Contains(e.Match, "@"):
	case e.List == policy.Block && domain.Suffix(e.Match) == e.Match:
		return policy.Object("This blocks every sender whose address ends in .%s.", e.Match)
	case e.Unverified && (covered(e.Recipient) || slices.ContainsFunc(ownNames(), covered)):
		return policy.Object("%s is your own domain, which is the first that spam forges: unverified, all of that gets through.", e.Match)
	}
	return nil
}

// ownNames returns addresses and hosts in the site's own domains, as far as the
// config, recent mail and Postfix's main.cf show them.
func (s *Site) ownNames(ctx context.Context) []string {
	cfg := s.Config()
	names := slices.AppendSeq([]string{cfg.Policy.AuthservID}, maps.Keys(cfg.Policy.Recipients))
	if page, err := s.history.Search(ctx, history.Query{Limit: history.MaxPage}); err == nil {
		for _, r := range page.Records {
			names = append(names, r.Recipients...)
		}
	}
	if main, err := (postfix.Instance{ConfigDir: cfg.Postfix.ConfigDir}).Config(ctx); err == nil {
		for _, parameter := range []string{"myhostname", "mydestination", "virtual_mailbox_domains", "virtual_alias_domains", "relay_domains"} {
			names = append(names, postfix.SplitList(main.Value(postfix.Service{}, parameter))...)
		}
	}
	return names
}

// RemoveFromLists removes the stored entries for addresses, domains or networks, all or none.
func (s *Site) RemoveFromLists(_ context.Context, edit ListEdit) (edited ListEdited, err error) {
	if edit.Recipient != "" {
		if edit.Recipient, err = policy.ParseRecipient(edit.Recipient); err != nil {
			return ListEdited{}, err
		}
	}
	var deletions []model.Entry
	for _, written := range edit.Text {
		e, err := s.storedEntry(policy.Entry{Match: written, Recipient: edit.Recipient})
		if err != nil {
			return ListEdited{}, err
		}
		edited.Changes, deletions = append(edited.Changes, ListChange{Entry: e}), append(deletions, model.Entry{Key: keyOf(e)})
	}
	return s.storeListEdit("unlisted", edited, deletions)
}

func (s *Site) storedEntry(like policy.Entry) (_ policy.Entry, err error) {
	// Whatever is shown can be removed, even if it does not parse here.
	if e, ok := s.lists.find(like); ok {
		return e, nil
	}
	if matches, _ := policy.SplitEntries(like.Match); len(matches) == 1 {
		like.Match = matches[0]
	}
	if like.Match, err = policy.ParseMatch(like.Match); err != nil {
		return policy.Entry{}, err
	}
	if e, ok := s.lists.find(like); ok {
		return e, nil
	}
	if _, ok := s.Config().Policy.Lists.Find(like); ok {
		return policy.Entry{}, policy.Object("%s is listed in %s; remove it there and reload", like.Match, s.Config().Path)
	}
	for _, e := range s.Policy().Lists.Entries() {
		if e.Match == like.Match && e.Recipient != "" {
			return policy.Entry{}, policy.Object("%s is listed for %s; name that recipient", e.Match, e.Recipient)
		}
	}
	return policy.Entry{}, policy.Object("%s is on no list", like.Match)
}

func (s *Site) storeListEdit(what string, edited ListEdited, stored []model.Entry) (ListEdited, error) {
	if len(stored) == 0 {
		return ListEdited{}, policy.Object("name an address, a domain or a network")
	}
	if err := s.learner.SetEntries(stored...); err != nil {
		return ListEdited{}, err
	}
	if s.access == Serve {
		s.log.Info(what, "entry", edited.Changes[0].Entry.String(), "more", len(stored)-1)
	}
	return edited, nil
}
