package history

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

const (
	pitch   = "Our warehouse is closing and every watch in stock must go by Friday. Order %d now and the second one ships free to any address, with a two year guarantee and a gift box. Stocks are low, so reply today to keep your place in the line."
	pitchZh = "本公司长期代开各类发票，点数从优，验证后付款，欢迎新老客户来电咨询洽谈，联系人陈经理，电话%d，如有打扰敬请谅解，祝您生意兴隆。"
)

func TestReviewHasTheMostDoubtfulFirstAndOneOfEachCampaign(t *testing.T) {
	h := open(t, defaults())
	record(h, 6.9, "Minutes", "We agreed to move the meeting to the small room.")
	record(h, 2.9, "Sure ham", "See you at noon.")
	record(h, 7.1, "Sure spam", "Win a prize.")
	watches := record(h, 5.1, "Watches", fmt.Sprintf(pitch, 1))
	record(h, 5.5, "Last chance", "Dear Ann, "+fmt.Sprintf(pitch, 22))
	record(h, 4.5, "发票", fmt.Sprintf(pitchZh, 5550100))
	record(h, 4.4, "合作", fmt.Sprintf(pitchZh, 5550199))
	record(h, 4.0, "Parcel 1234", "It left the depot.")
	record(h, 3.9, "PARCEL 98", "Nobody was at home.")
	record(h, 3.5, "", "")
	record(h, 3.4, "", "7")

	expect := func(want ...string) {
		t.Helper()
		q := testenv.Must(h.Unsure(t.Context(), 3))
		if got := subjects(q.Records); !slices.Equal(got, want[:3]) || q.Waiting != len(want) {
			t.Errorf("the queue starts %q and has %d, want %q", got, q.Waiting, want)
		}
	}
	expect("Watches", "发票", "Parcel 1234", "", "", "Minutes")
	teach(h, watches, Reviewed, model.Spam)
	expect("发票", "Parcel 1234", "", "", "Minutes")
	teach(h, watches, Forgotten, model.Ham)
	expect("Watches", "发票", "Parcel 1234", "", "", "Minutes")
}

func TestTheFlaggedSampleReachesAllUncheckedMail(t *testing.T) {
	h := open(t, defaults())
	record(h, 9.9, "below", "")
	teach(h, record(h, 15, "checked", ""), Reviewed, model.Spam)
	for i := range 4 {
		record(h, 10+float64(i), fmt.Sprint(i), "")
	}
	seen := map[string]bool{}
	for range 60 {
		q := testenv.Must(h.Flagged(t.Context(), 10, 2))
		if q.Waiting != 4 || len(q.Records) != 2 {
			t.Fatalf("%d of %d waiting, want 2 of 4", len(q.Records), q.Waiting)
		}
		seen[q.Records[0].Subject], seen[q.Records[1].Subject] = true, true
	}
	if fmt.Sprint(seen) != "map[0:true 1:true 2:true 3:true]" {
		t.Errorf("the samples held %v", seen)
	}
}

func TestOnlyOldMailThatWasDeliveredWithATagIsUndisputed(t *testing.T) {
	h, now := open(t, defaults()), time.Now()
	add := func(subject string, days int, score float64, mode policy.Mode, source Source) {
		e, doc := verdict(now.AddDate(0, 0, -days), score), document(subject, "")
		e.Mode = mode
		h.Record(e, doc)
		if source != Unmarked {
			h.Mark(doc.Identity, Mark{Source: source, Time: now})
		}
	}
	add("undisputed", 8, 7, policy.Enforce, Unmarked)
	add("too new", 6, 7, policy.Enforce, Unmarked)
	add("in shadow", 8, 7, policy.Shadow, Unmarked)
	add("held", 8, 12, policy.Enforce, Unmarked)
	add("not tagged", 8, 4, policy.Enforce, Unmarked)
	add("disputed", 8, 7, policy.Enforce, Reported)
	add("forgotten", 8, 7, policy.Enforce, Forgotten)
	add("learned already", 8, 7, policy.Enforce, Automatic)
	if got := subjects(testenv.Must(h.Undisputed(t.Context(), now.AddDate(0, 0, -7), 10))); !slices.Equal(got, []string{"undisputed"}) {
		t.Errorf("undisputed: %q", got)
	}
}
