package console

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// BenchmarkPages makes each page over a million verdicts of 29 days, a quarter
// of them spam, with ten users' reports and a candidate beside the live model.
func BenchmarkPages(b *testing.B) {
	const verdicts, reports, span = 1_000_000, 2000, 29 * 24 * time.Hour
	v, r := signedIn(b, ""), rand.New(rand.NewPCG(1, 1))
	for n := range 100 {
		v.post("/history/"+v.mail(6, fmt.Sprint(n), testenv.Sample(n)), "label", []string{"ham", "spam"}[n%2])
	}
	for n := range reports {
		doc := testenv.Must(mime.Parse(strings.NewReader(testenv.Sample(1000+n)+strings.Repeat(testenv.Sample(n%2), 10)), mime.Options{}))
		testenv.Must(v.site.Learn(b.Context(), site.Teaching{Label: model.Label(n % 2), Document: doc, User: fmt.Sprint("user", n/200)}))
	}
	v.post("/model/retrain")
	start := time.Now().Add(-span)
	for i := range verdicts {
		doc := &mime.Document{Subject: fmt.Sprintf("Your order %d, 订单 %d", r.IntN(1e6), i)}
		for range 40 {
			doc.Text += string(rune('a' + r.IntN(26)))
		}
		copy(doc.Identity[:], doc.Text)
		v.record(start.Add(time.Duration(i)*(span/verdicts)), []float64{-12, -12, -12, 14}[i%4]+6*r.NormFloat64(), doc)
		if i%1000 == 0 {
			_ = v.site.History().Flush(b.Context())
		}
	}
	long := v.mail(5, "A long mail", strings.Repeat(testenv.Sample(1), 200))
	v.get("/?period=30d").want(http.StatusOK, "Volume by action", "!History has lost")

	for _, page := range [][2]string{
		{"overview of 7 days", "/"}, {"overview of 30 days", "/?period=30d"},
		{"history", "/history"}, {"search without a match", "/history?find=发票"},
		{"message", "/history/" + long}, {"review", "/review"}, {"review of flagged mail", "/review?queue=flagged"},
		{"model", "/model"}, {"lists", "/lists"}, {"reporter", "/reporters/one?name=user1"},
	} {
		b.Run(page[0], func(b *testing.B) {
			before := cpuTime()
			for b.Loop() {
				if a := v.get(page[1]); a.Code != http.StatusOK {
					b.Fatal(a.text())
				}
			}
			b.ReportMetric(1000*(cpuTime()-before).Seconds()/float64(b.N), "cpu-ms/op")
		})
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
