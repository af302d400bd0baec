package site

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"bayesmilter/internal/config"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

// A listSite is a serving site whose lists are under test.
type listSite struct {
	*Site
	t    *testing.T
	path string
}

func newListSite(t *testing.T, settings string) *listSite {
	s := &listSite{t: t, path: filepath.Join(t.TempDir(), "b.toml")}
	s.configure(settings)
	s.open()
	t.Cleanup(func() { s.must(s.Close()) })
	return s
}

func (s *listSite) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *listSite) configure(settings string) {
	s.must(os.WriteFile(s.path, []byte("state_dir = 'state'\n"+settings), 0o600))
}

func (s *listSite) open() {
	cfg, err := config.Load(s.path)
	s.must(err)
	s.Site, err = Open(s.t.Context(), cfg, Serve, slog.New(slog.DiscardHandler))
	s.must(err)
}

func (s *listSite) reload(settings string) {
	s.configure(settings)
	_, err := s.Reload(s.t.Context(), None{})
	s.must(err)
}

func (s *listSite) add(list policy.List, matches ...string) error {
	_, err := s.AddToLists(s.t.Context(), ListEdit{List: list, Text: matches})
	return err
}

func (s *listSite) remove(matches ...string) error {
	_, err := s.RemoveFromLists(s.t.Context(), ListEdit{Text: matches})
	return err
}

// wantOn checks the list that a proven sender at a domain is on.
func (s *listSite) wantOn(want policy.List, domain string) {
	s.t.Helper()
	v := s.Policy().Decide(policy.Input{From: "ann@" + domain, AuthResults: []string{"mx; dkim=pass header.d=" + domain}})
	if v.Entry.List != want {
		s.t.Errorf("%s is on list %q, want %q", domain, v.Entry.List, want)
	}
}

func (s *listSite) shown() []Listed {
	all, err := s.Lists(s.t.Context(), None{})
	s.must(err)
	return all
}

func TestListEditsCountAtOnceAndOutliveReloadAndRestart(t *testing.T) {
	const settings = "authserv_id = 'mx'\nlists.block = ['own.example']"
	s := newListSite(t, settings)
	s.must(s.add(policy.Block, "A.example", "b.example", "c.example"))
	s.must(s.add(policy.VIP, "@b.example"))
	s.must(s.remove("C.example."))
	for _, next := range []func(){func() {}, func() { s.reload(settings) }, func() { s.must(s.Close()); s.open() }} {
		next()
		s.wantOn(policy.Block, "own.example")
		s.wantOn(policy.Block, "a.example")
		s.wantOn(policy.VIP, "b.example")
		s.wantOn("", "c.example")
		if got := s.shown(); len(got) != 3 || !got[0].InConfig || got[1].InConfig || got[2].Match != "b.example" {
			t.Errorf("shown: %v", got)
		}
	}
}

func TestRefusedListEditChangesNothing(t *testing.T) {
	s := newListSite(t, "lists.allow_unverified = ['own.example']")
	s.must(s.add(policy.Block, "kept.example"))
	for want, err := range map[string]error{
		"is not an address or a domain":             s.add(policy.Block, "new.example", "no good"),
		"set authserv_id":                           s.add(policy.Allow, "new.example"),
		"use allow, block or vip":                   s.add("", "kept.example"),
		"the config file has allow own.example":     s.add(policy.Block, "new.example", "own.example"),
		"other.example is on no list":               s.remove("kept.example", "other.example"),
		"listed in " + s.path + "; remove it there": s.remove("own.example"),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	s.wantOn("", "new.example")
	s.wantOn(policy.Block, "kept.example")
	s.wantOn(policy.Allow, "own.example")
}

func TestStoredEntriesYieldToALaterConfigAndSaySo(t *testing.T) {
	s := newListSite(t, "authserv_id = 'mx'")
	s.must(s.add(policy.Allow, "a.example", "b.example"))
	s.reload("lists.block = ['a.example']")
	s.wantOn(policy.Block, "a.example")
	s.wantOn("", "b.example")
	if got := s.shown(); len(got) != 3 || got[1].Inactive == "" || !strings.Contains(got[2].Inactive, "authserv_id") {
		t.Errorf("shown: %+v", got)
	}
	s.reload("authserv_id = 'mx'")
	s.wantOn(policy.Allow, "a.example")
}

func TestNodesThatMergeTheirEntriesHaveTheSameLists(t *testing.T) {
	a, b := newListSite(t, "authserv_id = 'mx'"), newListSite(t, "authserv_id = 'mx'")
	exchange := func() {
		for _, pair := range [][2]*listSite{{a, b}, {b, a}} {
			entries, err := pair[0].Learner().Entries()
			a.must(err)
			a.must(pair[1].Learner().MergeEntries(entries))
		}
	}
	a.must(a.add(policy.Block, "both.example", "gone.example"))
	exchange()
	b.wantOn(policy.Block, "gone.example")
	b.must(b.add(policy.Allow, "both.example"))
	b.must(b.remove("gone.example"))
	exchange()
	for _, s := range []*listSite{a, b} {
		s.wantOn(policy.Allow, "both.example")
		s.wantOn("", "gone.example")
	}
}

func TestEntryOfAnUnknownListHasNoEffectAndCanBeRemoved(t *testing.T) {
	s := newListSite(t, "")
	s.must(s.Learner().SetEntries(model.Entry{Key: "list:a.example", Value: "grey"}, model.Entry{Key: "other", Value: "block"}))
	s.wantOn("", "a.example")
	if got := s.shown(); len(got) != 1 || got[0].Inactive == "" {
		t.Errorf("shown: %+v", got)
	}
	s.must(s.remove("a.example"))
}

func TestStoredListsHaveACap(t *testing.T) {
	s := newListSite(t, "")
	for i := range maxStoredEntries {
		s.lists.entries[fmt.Sprint(i)] = policy.Entry{}
	}
	if err := s.add(policy.Block, "a.example"); !strings.Contains(fmt.Sprint(err), "at most 100000") {
		t.Errorf("got %v", err)
	}
}

func TestNoListEditIsLostToAReload(t *testing.T) {
	const edits = 20
	s := newListSite(t, "")
	var editors sync.WaitGroup
	for i := range edits {
		editors.Go(func() {
			if err := s.add(policy.Block, fmt.Sprintf("d%d.example", i)); err != nil {
				t.Error(err)
			}
		})
		s.reload(fmt.Sprint("enforce_percent = ", i))
	}
	editors.Wait()
	if p := s.Policy(); p.Lists.Len() != edits || p.EnforcePercent != edits-1 {
		t.Errorf("%d entries, and the config of reload %d", p.Lists.Len(), p.EnforcePercent)
	}
}

func TestAnEditSaysWhatItDid(t *testing.T) {
	s := newListSite(t, "[recipients.'ann@example.org']\nshadow = false\nblock = ['own.example']")
	edit := func(e ListEdit) []ListChange {
		edited, err := s.AddToLists(t.Context(), e)
		s.must(err)
		return edited.Changes
	}
	allowed := edit(ListEdit{List: policy.Allow, Unverified: true, Recipient: "Bob@example.org", Text: []string{"a@b.example, A <A@b.example>", "a@b.example"}})
	blocked := edit(ListEdit{List: policy.Block, Recipient: "bob@example.org", Text: []string{"a@b.example"}})
	enforced := edit(ListEdit{List: policy.Block, Recipient: "example.org", Text: []string{"a@b.example"}})
	if len(allowed) != 1 || blocked[0].Before != allowed[0].Entry || !blocked[0].InShadow || enforced[0].InShadow || enforced[0].Before.List != "" {
		t.Errorf("allowed %+v, blocked %+v, enforced %+v", allowed, blocked, enforced)
	}
	s.must(s.Close())
	s.open()
	s.wantOn("", "own.example")
	if err := s.remove("a@b.example"); !strings.Contains(fmt.Sprint(err), "name that recipient") {
		t.Errorf("got %v", err)
	}
	_, err := s.RemoveFromLists(t.Context(), ListEdit{Text: []string{"a@b.example"}, Recipient: "example.org"})
	if got := fmt.Sprint(s.Policy().Lists.Entries()); err != nil || got != "[block own.example for ann@example.org block a@b.example for bob@example.org]" {
		t.Errorf("%s are left, %v", got, err)
	}
}

func TestAnEntryThatLooksLikeASlipIsAskedAbout(t *testing.T) {
	s := newListSite(t, "[recipients.'ann@mail.example.org']\ntag = 6")
	for _, edit := range []ListEdit{
		{List: policy.Block, Text: []string{"fine.example", "com"}},
		{List: policy.Block, Text: []string{"co.uk"}},
		{List: policy.Block, Text: []string{"192.0.0.0/2"}},
		{List: policy.Allow, Text: []string{"example.org"}, Unverified: true},
	} {
		before := len(s.shown())
		if edited, err := s.AddToLists(t.Context(), edit); err != nil || len(edited.Questions) != 1 || len(s.shown()) != before {
			t.Errorf("%+v gave %+v, %v", edit, edited, err)
		}
		edit.Confirmed = true
		if _, err := s.AddToLists(t.Context(), edit); err != nil || len(s.shown()) != before+len(edit.Text) {
			t.Errorf("%+v was not added: %v", edit, err)
		}
	}
}
