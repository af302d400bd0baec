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
	"bayesmilter/internal/report"
	"bayesmilter/internal/site"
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

func TestTheColumnsCoverThePeriodAndFollowTheLocalClock(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, zone := range []string{"UTC", "Asia/Kolkata", "Asia/Kathmandu", "America/New_York", "America/Santiago", "Australia/Lord_Howe"} {
		for range 200 {
			now := time.Date(2027, 1, 1, 0, r.IntN(365*24*60), 1, 0, testenv.Must(time.LoadLocation(zone)))
			for _, p := range []period{{days: 1, hours: 1}, {days: 7, hours: 4}, {days: 30, hours: 24}} {
				covered := report.LastDays(p.days, now).InWholeHours()
				edges := p.edges(covered)
				if !edges[0].Equal(covered.Since) || !edges[len(edges)-1].After(now) {
					t.Fatalf("at %v the chart is from %v to %v", now, edges[0], edges[len(edges)-1])
				}
				for i, end := range edges[1:] {
					lastHour := end.Add(-time.Hour)
					if lastHour.Day() != edges[i].Day() || lastHour.Sub(edges[i]) > time.Duration(p.hours)*time.Hour || end.Unix()%3600 != 0 {
						t.Fatalf("a column of %d hours is from %v to %v", p.hours, edges[i], end)
					}
				}
			}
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

func TestEveryPageTellsOfTroubleWithTheState(t *testing.T) {
	page, f := answer{httptest.NewRecorder(), t}, frame{Status: site.Status{Building: true}}
	f.Status.Troubles = site.Troubles{DiskFull: "no space left", LostLessons: "lessons.db was missing", OverCap: "12 too many"}
	testenv.Check(t, loadLanguages()[0].templates().ExecuteTemplate(page, "top", f))
	page.want(200, "The disk is full", "no space left", "lessons.db was missing", "12 too many", "being built")
}
