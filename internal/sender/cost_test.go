package sender

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"bayesmilter/internal/signals"
	"bayesmilter/mime"
)

func madeUpDomain(r *rand.Rand) string {
	const letters = "eeeeetttaaaooonnniiisssrrrhhlldcumfpgwybvkx" // about as frequent as in English
	var label strings.Builder
	for range 5 + r.IntN(10) {
		label.WriteByte(letters[r.IntN(len(letters))])
	}
	return label.String() + ".com"
}

func heapMB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// BenchmarkExamine is the worst case of 100,000 correspondents: each has a domain
// of its own, and each message is from a stranger. With -index it examines real ham.
func BenchmarkExamine(b *testing.B) {
	r, empty := rand.New(rand.NewPCG(1, 2)), heapMB()
	f := newSite(b)
	for i := range 100_000 {
		f.send(fmt.Sprintf("user%d@northwind.example", i%1000), "dana@"+madeUpDomain(r), fmt.Sprint(i, "@northwind.example"))
	}
	full := heapMB()
	mail := make([]*mime.Document, 1000)
	for i := range mail {
		domain := madeUpDomain(r)
		mail[i] = f.parse("From: Pat Quillfeather <pat@"+domain+">", toAnn, signedBy(domain), "In-Reply-To: <1@"+domain+">")
	}
	if *indexes != "" {
		mail = readHam(b, *indexes)
	}
	a := Arrival{Time: today, Envelope: Envelope{Recipients: []string{ann}}, AuthservID: verifier, Weights: signals.DefaultWeights()}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		a.Document = mail[i%len(mail)]
		f.Examine(a).Remember(1)
	}
	b.ReportMetric(full-empty, "MB")
}
