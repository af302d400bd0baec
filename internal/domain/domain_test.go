package domain

import (
	"fmt"
	"testing"
)

func TestHostBelongsToItsRegisteredDomain(t *testing.T) {
	for _, c := range []struct {
		host, registered, suffix string
		listed                   bool
	}{
		{"www.gmx.de", "gmx.de", "de", true},
		{"GMX.de.", "gmx.de", "de", true},
		{"a.b.example.co.uk", "example.co.uk", "co.uk", true},
		{"co.uk", "co.uk", "co.uk", true},
		{"www.shop.github.io", "shop.github.io", "github.io", true},
		{"www。Bücher.de。", "xn--bcher-kva.de", "de", true},
		{"go.desk.example", "desk.example", "example", false},
		{"192.0.2.1", "192.0.2.1", "", false},
		{"[2001:db8::1]", "[2001:db8::1]", "", false},
		{"", "", "", false},
	} {
		host := ASCII(c.host)
		if Registered(host) != c.registered || Suffix(host) != c.suffix || HasListedSuffix(host) != c.listed {
			t.Errorf("%q: got %q, %q, %v; want %+v", c.host, Registered(host), Suffix(host), HasListedSuffix(host), c)
		}
	}
}

func TestRegisteredDomainDoesNotDependOnEarlierHosts(t *testing.T) {
	for i := range 10 * len(recent) {
		want := fmt.Sprintf("shop%d.co.uk", i)
		host := fmt.Sprintf("mx%d.%s", i%13, want)
		if first, again := Registered(host), Registered(host); first != want || again != want {
			t.Fatalf("%s: got %q and then %q", host, first, again)
		}
	}
}

func TestNamesAreSpelledBothWays(t *testing.T) {
	for _, c := range [][2]string{
		{OfAddress(`"a@b"@Bücher.de`), "xn--bcher-kva.de"},
		{OfAddress("postmaster"), ""},
		{Unicode("xn--bcher-kva.de"), "bücher.de"},
		{Unicode("xn--0.de"), "xn--0.de"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
