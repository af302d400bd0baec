package mime

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"
)

const (
	offer   = "FREE voucher! Claim $500 NOW at http://prize-desk.example/?id=7731 or call 555-0100."
	padding = "The minutes of meeting # were read and approved, and the others went home for the evening.\n"
)

func TestPaddingInFrontHidesNothing(t *testing.T) {
	for _, size := range []int{20_000, 110_000, 131_000, 3_000_000} {
		pad := fill(padding, size)
		for name, message := range map[string]string{
			"plain":    envelope + "\n" + pad + offer,
			"base64":   asBase64 + wrapped(b64(pad+offer)),
			"UTF-16":   asBase64 + wrapped(b64("\xff\xfe"+encoded("utf-16le", pad+offer))),
			"GBK":      envelope + "Content-Type: text/plain; charset=gbk\n\n" + gb(fill("会议通知", size)) + "\n" + offer,
			"HTML":     asHTML + strings.ReplaceAll(pad, "\n", "<br>") + offer,
			"parts":    asMixed + fill(plainPart+fill(padding, 5000), size) + plainPart + offer,
			"attached": asFile("a.txt", "text/plain", pad+offer),
		} {
			d := read(message)
			equal(t, fmt.Sprint(name, " ", size), strings.HasSuffix(d.Text+d.Tail, offer), true)
			equal(t, name+": damaged characters", strings.Contains(d.Tail, "\uFFFD"), false)
			checkDocument(t, d)
		}
		equal(t, "text", strings.HasSuffix(FromText(pad+offer).Tail, offer), true)
	}
}

func TestPaddingOnBothSidesHidesNothingThatStandsOut(t *testing.T) {
	for _, size := range []int{20_000, 200_000, 2_000_000} {
		pad := fill(padding, size)
		equal(t, fmt.Sprint(size), strings.Contains(read(envelope+"\n"+pad+offer+"\n"+pad).Tail, offer), true)
	}
}

func TestTailContinuesTheText(t *testing.T) {
	text := strings.TrimSpace(fill(padding, maxWholeText-200))
	d := read(envelope + "\n" + text)
	equal(t, "whole text", d.Text+d.Tail, text)
	equal(t, "limits", d.Limits, nil)
}

func TestDroppedParserLeavesNoGoroutine(t *testing.T) {
	const parsers = 20
	before := runtime.NumGoroutine()
	for range parsers {
		feed(NewParser(Options{}), []byte(asMixed+plainPart+fill(padding, 2*chunkSize)))
	}
	for tries := 0; runtime.NumGoroutine() > before; tries++ {
		if tries == 10_000 {
			t.Fatalf("%d goroutines are left", runtime.NumGoroutine()-before)
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
}
