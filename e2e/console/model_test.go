package console

import (
	"fmt"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

func (s site) train(from, to int) {
	s.Run(append([]string{"train"}, testenv.SampleFolders(s.t, from, to)...)...)
}

// mislabel trains on samples with the wrong label.
func (s site) mislabel(from, to int) {
	folders := testenv.SampleFolders(s.t, from, to)
	s.Run("train", "--spam", folders[1], "--ham", folders[3])
}

func (b browser) rollBack(t *testing.T, version string, question ...string) {
	t.Helper()
	b.visit("/model")
	b.Follow(fmt.Sprintf(`[name=version][value="%s"]`, version))
	wantIn(t, b.Text(".question"), question...)
	b.Follow(".question button")
}

func (b browser) liveVersion() string {
	b.visit("/model")
	return strings.TrimPrefix(b.Text("tbody tr:has(.steady) b"), "v")
}

func TestPromoteGivesTheModelThatWasCompared(t *testing.T) {
	s := startSite(t, "[history]\nkeep_text = \"all\"")
	s.train(0, 40)
	b := s.signIn()
	b.visit("/model")
	b.Follow(`[action$="/retrain"] button`)
	b.settle(t, "The candidate is made")
	s.mislabel(40, 100)

	s.send(testenv.Sample(200))
	b.visit("/history")
	b.Follow(".what a")
	compared := b.Eval(`[...document.querySelectorAll("dt")].find(e => e.textContent === "Candidate").nextElementSibling.textContent`)
	b.visit("/model")
	wantIn(t, b.Text("#candidate"), "20 spam, 20 ham")
	b.Follow("#candidate .primary")
	b.settle(t, "now the live model", "Lessons suspended: 60.")
	s.wantLessons(20, 20)
	if live := s.send(testenv.Sample(200)); live != compared {
		t.Errorf("the promoted model scores %s, and the candidate scored %s", live, compared)
	}
}

func TestARollbackCountsTheFlipsThatItUndoes(t *testing.T) {
	s := startSite(t, "")
	s.train(0, 30)
	b := s.signIn()
	good := b.liveVersion()
	s.mislabel(0, 30)
	b.rollBack(t, good)
	b.settle(t, "Rolled back to v"+good+". Lessons back at their earlier label: 30.")
}
