package console

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/cluster"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
)

func TestTheOverviewCountsThePeriodsMail(t *testing.T) {
	v := signedIn(t, "[actions]\nquarantine = 10")
	v.mail(-3, "Minutes", "one")
	v.mail(12, "Prize", "two")
	v.post("/history/"+v.mail(6, "Invoice", "three"), "label", "ham")
	v.record(time.Now().AddDate(0, 0, -10), 7, mime.FromText("older"))

	week := v.get("/").want(200, "Shadow mode", "The model is not ready", "Ham1 / 200", "Tag 1 33% · in shadow",
		"Mail that reaches it2 67% Known ham that reaches it1 / 1")
	v.get("/"+week.find(`href="(history\?action=tag[^"]*)"`)).want(200, "Invoice", "!Prize", "!7.0")
	v.get("/?period=30d").want(200, "Tag 2 50%")
	v.get("/?period=1d").want(200, "Quarantine 1 33%")
}

func TestARecipientsOwnThresholdIsWeighedButHasNoSlider(t *testing.T) {
	v := signedIn(t, "[recipients.\"example.org\"]\nshadow = false\nreject = 12")
	v.mail(-3, "Minutes", "one")
	page := v.get("/").want(200, "Enforcing for some", "Reject 12.0 for example.org")
	if sliders := strings.Count(page.Body.String(), `type="range"`); sliders != 3 {
		t.Errorf("%d sliders", sliders)
	}
}

func TestTheSlidersCountAsThePolicyWould(t *testing.T) {
	v, r := signedIn(t, ""), rand.New(rand.NewPCG(1, 1))
	var all []float64
	for i := range 300 {
		all = append(all, 12*r.NormFloat64())
		v.record(time.Now(), all[i], mime.FromText(fmt.Sprint(i)))
	}
	page := v.get("/")
	var reach map[string][]int
	if err := json.Unmarshal([]byte(page.find(`data-reach="([^"]*)"`)), &reach); err != nil || len(reach["all"]) < 200 {
		t.Fatal(reach, err)
	}
	low := testenv.Must(strconv.Atoi(page.find(`type="range"[^>]* min="(-?\d+)"`)))
	for step, got := range reach["all"] {
		thresholds, want := policy.Thresholds{Tag: policy.At(float64(10*low+step) / 10)}, 0
		for _, score := range all {
			if thresholds.Action(score) == policy.Tag {
				want++
			}
		}
		if got != want {
			t.Fatalf("%d reach %v, not %d", got, thresholds.Tag, want)
		}
	}
}

func TestPeriodsEndAfterNowAndFollowTheClock(t *testing.T) {
	now := time.Date(2027, 3, 1, 0, 20, 0, 0, time.FixedZone("", 8*3600))
	for p, want := range map[period]string{
		{days: 1, hours: 1}:   "25 02-28 01:00 03-01 01:00",
		{days: 30, hours: 24}: "31 01-31 00:00 03-02 00:00",
	} {
		edges := p.edges(now)
		if got := fmt.Sprintf("%d %s %s", len(edges), edges[0].Format("01-02 15:04"), edges[len(edges)-1].Format("01-02 15:04")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEachNodesConditionIsShown(t *testing.T) {
	v := signedIn(t, "")
	page := answer{httptest.NewRecorder(), t}
	err := v.languages()[0].templates().ExecuteTemplate(page, "cluster", cluster.Status{Problem: "no route", Nodes: []cluster.NodeStatus{
		{Name: "mx1", Self: true}, {Name: "mx2", InStep: true, Lessons: 1200}, {Name: "mx3", Lag: 7},
		{Name: "mx4", Silent: 600}, {Name: "mx5", Differs: "other settings"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	page.want(200, "Cut off", "no route", "mx1 This node", "mx2 In step 0 s 1,200", "mx3 Catching up 7 s", "mx4 Silent for 10 min", "mx5 Not sharing other settings")
}
