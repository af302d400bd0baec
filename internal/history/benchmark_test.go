package history

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

// load records n verdicts over 29 days. A fifth are spam and one in twenty is
// unsure; these keep their text, of the given size.
func load(b *testing.B, h *History, n, textBytes int) (middle Record) {
	r := rand.New(rand.NewPCG(1, 1))
	words := strings.Fields("Re: your order invoice meeting update the for about weekly report offer 发票 会议通知 关于 项目进度 优惠")
	text := strings.Repeat("some words ", textBytes/11)
	start, step := time.Now().AddDate(0, 0, -29), 29*24*time.Hour/time.Duration(n)
	doc := document("", "")
	for i := range n {
		score := pick(r, -12.0, -12, -12, 14) + 6*r.NormFloat64()
		e := verdict(start.Add(time.Duration(i)*step), policy.Round(score))
		e.QueueID, e.Client = fmt.Sprintf("4Z%012X", i), "192.0.2.10"
		e.Sender, e.Recipients[0] = fmt.Sprintf("bounce-%d@mail.example.com", r.IntN(1e6)), fmt.Sprintf("user%d@example.org", r.IntN(5000))
		e.Features, e.Unknown, e.SeenOnce = 500, r.IntN(200), r.IntN(50)
		copy(doc.Identity[:], e.ID[6:])
		doc.Subject, doc.Text = "", text
		for range 7 {
			doc.Subject += pick(r, words...) + " "
		}
		if e.Unsure() {
			doc.Text = ""
			for range 40 {
				doc.Text += string(rune('a' + r.IntN(26)))
			}
			doc.Text += text
		}
		if h.Record(e, doc); i%maxBatch == 0 {
			_ = h.Flush(b.Context())
		}
		if i == n/2 {
			middle, middle.Identity = e, doc.Identity
		}
	}
	if _ = h.Flush(b.Context()); h.Health() != (Health{}) {
		b.Fatal(h.Health())
	}
	return middle
}

// BenchmarkRecord includes the writer's work, and the making of the verdicts.
func BenchmarkRecord(b *testing.B) {
	h := open(b, defaults())
	b.ResetTimer()
	load(b, h, b.N, 4000)
}

func BenchmarkAMillionVerdicts(b *testing.B) {
	h := open(b, defaults())
	middle := load(b, h, 1_000_000, 0)
	ctx, now := b.Context(), time.Now()
	edges := func(n int, step time.Duration) (all []time.Time) {
		for i := n; i >= 0; i-- {
			all = append(all, now.Add(-time.Duration(i)*step))
		}
		return all
	}
	search := func(q Query) func() { return func() { testenv.Must(h.Search(ctx, q)) } }
	source := Corrected
	for _, c := range []struct {
		name string
		run  func()
	}{
		{"newest", search(Query{})},
		{"middle page", search(Query{Before: middle.ID})},
		{"no subject", search(Query{Subject: "report of nothing"})},
		{"no Chinese subject", search(Query{Subject: "发票代开"})},
		{"no text", search(Query{Text: "report of nothing"})},
		{"no label", search(Query{Labels: []model.Label{model.Ham}})},
		{"no day", search(Query{Until: now.AddDate(0, 0, -40)})},
		{"one recipient's summary", func() { testenv.Must(h.SummaryFor(ctx, "user7@example.org", now.AddDate(0, 0, -7), now)) }},
		{"no sender", search(Query{Sender: "example.edu"})},
		{"no recipient", search(Query{Recipient: "user5001@"})},
		{"no score", search(Query{MinScore: policy.At(99)})},
		{"every field and no match", search(Query{Subject: "order", Sender: "example", Recipient: "user1", Actions: []policy.Action{policy.Reject}})},
		{"queue ID", func() { testenv.Must(h.Resolve(ctx, middle.QueueID)) }},
		{"ID", func() { _, _, _ = h.Get(ctx, middle.ID) }},
		{"histograms", func() { lastDays(b, h, 30) }},
		{"days", func() { testenv.Must(h.Summaries(ctx, edges(30, 24*time.Hour))) }},
		{"volume by hour", func() { testenv.Must(h.Volume(ctx, edges(720, time.Hour))) }},
		{"unsure", func() { testenv.Must(h.Unsure(ctx, 50)) }},
		{"flagged", func() { testenv.Must(h.Flagged(ctx, 5, 50)) }},
		{"lesson", func() {
			source = Corrected + Reported - source
			teach(h, middle, source, model.Spam)
			_ = h.Flush(ctx)
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.run()
			}
		})
	}
}
