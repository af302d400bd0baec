package policy

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
)

func TestMostSpecificEntryWins(t *testing.T) {
	ip := netip.MustParseAddr
	p := enforcing(t,
		Entry{List: Block, Match: "example.net"},
		Entry{List: Allow, Match: "news.example.net", Unverified: true},
		Entry{List: VIP, Match: "ann@example.net", Unverified: true},
		Entry{List: Block, Match: "ann+ads@example.net"},
		Entry{List: Allow, Match: "bob@example.net"},
		Entry{List: Allow, Match: "example.com", Unverified: true},
		Entry{List: Block, Match: "192.0.2.0/24"},
		Entry{List: Allow, Match: "192.0.2.7"},
		Entry{List: Block, Match: "2001:db8::/32"},
	)
	for _, c := range []struct {
		in   Input
		want string
	}{
		{Input{From: "x@example.net"}, "example.net"},
		{Input{Sender: "<X@Deep.Sub.Example.NET>"}, "example.net"},
		{Input{From: "x@notexample.net"}, ""},
		{Input{From: "x@example.net.evil.example"}, ""},
		{Input{From: "example.net", Sender: "<>"}, ""},
		{Input{From: `"x@example.com"@evil.example`}, ""},
		{Input{From: "x@a.news.example.net"}, "news.example.net"},
		{Input{From: "ann+home@example.net"}, "ann@example.net"},
		{Input{From: "ann+ads@example.net"}, "ann+ads@example.net"},
		{Input{From: "x@example.net", Sender: "ann@example.net"}, "ann@example.net"},
		{Input{From: "x@example.net", Sender: "x@example.com"}, "example.com"},
		{Input{From: "x@example.com", Sender: "x@example.net"}, "example.com"},
		{Input{From: "bob@example.net"}, "example.net"}, // unproven, so the block stands
		{Input{Client: ip("192.0.2.8")}, "192.0.2.0/24"},
		{Input{Client: ip("::ffff:192.0.2.7")}, "192.0.2.7/32"},
		{Input{Client: ip("192.0.2.7"), From: "x@example.net"}, "example.net"},
		{Input{Client: ip("2001:db8:1::1")}, "2001:db8::/32"},
		{Input{Client: ip("192.0.3.1")}, ""},
	} {
		v := p.Decide(c.in)
		if v.Entry.Match != c.want || v.VIP != (c.want == "ann@example.net") {
			t.Errorf("%+v: got %v (VIP %t), want %q", c.in, v.Entry, v.VIP, c.want)
		}
	}
}

func TestEntriesHaveOneSpelling(t *testing.T) {
	for written, want := range map[string]string{
		"<Ann@Example.ORG>":    "ann@example.org",
		"@example.org":         "example.org",
		"*@example.org":        "example.org",
		"*.example.org":        "example.org",
		".example.org":         "example.org",
		"example.org.":         "example.org",
		"163.com":              "163.com",
		"例子.example":           "xn--fsqu00a.example",
		"a/b@example.org":      "a/b@example.org",
		"192.0.2.7":            "192.0.2.7/32",
		"[2001:DB8::]/32":      "2001:db8::/32",
		"::ffff:192.0.2.0/120": "192.0.2.0/24",
	} {
		got, err := ParseMatch(written)
		if again, _ := ParseMatch(got); err != nil || got != want || again != want {
			t.Errorf("%q: got %q, then %q, %v; want %q", written, got, again, err, want)
		}
	}
}

func TestBadEntriesSayWhatToWrite(t *testing.T) {
	p := Default()
	for _, c := range []struct {
		entry Entry
		want  string
	}{
		{Entry{List: "white", Match: "example.org"}, "use allow, block or vip"},
		{Entry{List: Allow, Match: "ann@example.org"}, "set authserv_id"},
		{Entry{List: VIP, Match: "example.org"}, "mark the entry unverified"},
		{Entry{List: Allow, Match: "co.uk", Unverified: true}, "anyone can get a domain under co.uk"},
		{Entry{List: Block, Match: ""}, "not an address or a domain"},
		{Entry{List: Block, Match: "."}, "is not a network"},
		{Entry{List: Block, Match: "ann*@example.org"}, "wildcards"},
		{Entry{List: Block, Match: "Ann <ann@example.org>"}, "without a name"},
		{Entry{List: Block, Match: "a@example.org, b@example.org"}, "not one address"},
		{Entry{List: Block, Match: "a\x1b@example.org"}, "not one address"},
		{Entry{List: Block, Match: "@a.example:b@example.org"}, "not one address"},
		{Entry{List: Block, Match: "ann@"}, "not one address"},
		{Entry{List: Block, Match: "192.0.2"}, "not a network"},
		{Entry{List: Block, Match: "192.0.2.7/24"}, "write 192.0.2.0/24"},
		{Entry{List: Block, Match: "0.0.0.0/0"}, "every client"},
	} {
		if _, err := p.CheckEntry(c.entry); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want %q", c.entry, err, c.want)
		}
	}
}

func TestOwnEntriesOutrankAddedOnes(t *testing.T) {
	p := enforcing(t, Entry{List: Block, Match: "example.net"})
	merged := p.WithEntries([]Entry{{List: Allow, Match: "example.net", Unverified: true}, {List: Block, Match: "example.com"}})
	if got := fmt.Sprint(merged.Lists.Entries(), p.Lists.Entries()); got != "[block example.net block example.com] [block example.net]" {
		t.Errorf("got %s", got)
	}
}

func BenchmarkDecide(b *testing.B) {
	for _, n := range []int{0, 10_000} {
		var entries []Entry
		for i := range n / 2 {
			entries = append(entries,
				Entry{List: Allow, Match: fmt.Sprintf("u@d%d.example", i)},
				Entry{List: Block, Match: fmt.Sprintf("172.%d.%d.0/24", 16+i/256, i%256)})
		}
		p := enforcing(b, entries...)
		in := Input{
			Score: 7.31, Ready: true, Client: netip.MustParseAddr("192.0.2.1"),
			Sender: "<bounce@mail.example.net>", From: "news@example.net", Recipients: to("<ann@example.org>"),
		}
		b.Run(fmt.Sprint(n, " entries"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				p.Decide(in)
			}
		})
	}
}
