package link

import (
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"pgregory.net/rapid"

	"bayesmilter/internal/testenv/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestAddressLeadsWhereABrowserGoes(t *testing.T) {
	for address, want := range map[string]Link{
		"https://shop.example/a?b#c":                {Scheme: "https", Host: "shop.example", Query: true},
		"http://www.bank.example:443@evil.example/": {Scheme: "http", Host: "evil.example", User: true},
		`http://evil.example\@bank.example/`:        {Scheme: "http", Host: "evil.example"},
		"http://evil.example#@bank.example/?":       {Scheme: "http", Host: "evil.example"},
		" HT\nTP:\\\\Evil.%65xample.:80":            {Scheme: "http", Host: "evil.example"},
		"https:evil.example:8443":                   {Scheme: "https", Host: "evil.example", Port: true},
		"http://Bücher。example/":                    {Scheme: "http", Host: "xn--bcher-kva.example"},
		"http://0xc0.0.513/":                        {Scheme: "http", Host: "192.0.2.1", IP: true},
		"http://3221225985/":                        {Scheme: "http", Host: "192.0.2.1", IP: true},
		"http://[2001:DB8::1]/":                     {Scheme: "http", Host: "[2001:db8::1]", IP: true},
		"file://evil.example/share":                 {Scheme: "file", Host: "evil.example"},
		"file:///etc/hosts":                         {Scheme: "file"},
		"//evil.example/":                           {Host: "evil.example"},
		"go.evil.example":                           {Host: "go.evil.example"},
		"Shop.fr:8080/a":                            {Host: "shop.fr", Port: true},
		"192.0.2.1/a":                               {Host: "192.0.2.1", IP: true},
		"MAILTO:a@b.example":                        {Scheme: "mailto"},
		"http://a b/":                               {Scheme: "http"},
		"logo.png":                                  {},
		"/shop.fr":                                  {},
		"../a":                                      {},
		"1.5":                                       {},
		"":                                          {},
	} {
		if got := Parse(address); got != want {
			t.Errorf("%q: got %+v, want %+v", address, got, want)
		}
	}
}

func TestRedirectGivesItsTargetEvenWhenShortened(t *testing.T) {
	long := strings.Repeat("x", 400)
	for rest, want := range map[string]string{
		"/url?q=https%3A%2F%2Fevil.example%2Fx&s=1":                    "evil.example",
		"/url?q=https:%2F%2Fevil.example":                              "evil.example",
		"/url?q=https%253A%252F%252Fevil.example":                      "evil.example",
		"/?t=" + long + "&u=http://evil.example/" + long:               "evil.example",
		"/L0/https:%2F%2Fevil.example%2F" + strings.Repeat("%2F", 200): "evil.example",
		"/?u=https%3A%2F%2Fb.example%2F%3Fq%3Dhttp://evil.example":     "evil.example",
		"/?u=aHR0cHM6Ly9ldmlsLmV4YW1wbGUv&x":                           "evil.example",
		"/?u=www.evil.example":                                         "www.evil.example",
		"/?u=//evil.example":                                           "evil.example",
		"/v3/__https://evil.example/x__;!!a$":                          "evil.example",
		"/v2/url?u=https-3A__evil-2Dx.example_x&d=1":                   "evil-x.example",
		"/" + long + "/amp/s/evil.example/x":                           "evil.example",
		"/ck/a?p=1&u=a1aHR0cHM6Ly9ldmlsLmV4YW1wbGUv&n=1":               "evil.example",
		"/?url=evil.example/x":                                         "evil.example",
		"/#https://evil.example":                                       "evil.example",
		"/?u=%68ttp%3A%2F%2Fevil.example%2F100%zz":                     "evil.example",
		"/?u=https://bank.example%40evil.example":                      "evil.example",
		"/?ref=https://www.r.example/&u=https://evil.example":          "evil.example",
		"/?u=https://evil.example/&ref=https://r.example/":             "evil.example",
		"/?url=logo.png&source=shop.example":                           "",
		"/a//b.example/http?u=httpd":                                   "",
		"/" + long:                                                     "",
	} {
		for _, origin := range []string{"https://r.example", "https://" + long + "@r.example"} {
			short := Shorten(origin+rest, 256)
			for _, address := range []string{origin + rest, short} {
				if l := Parse(address); l.Host != "r.example" || l.Target != want || len(short) > 256 {
					t.Errorf("%q: got %+v, want the target %q", address, l, want)
				}
			}
		}
	}
}

func TestTextShowsAHostOnlyIfItIsAnAddress(t *testing.T) {
	for text, want := range map[string]string{
		"https://Bank.example/login now": "bank.example",
		"<www.gmx.de>":                   "www.gmx.de",
		"gmx.de":                         "gmx.de",
		"Shop.fr has a sale":             "",
		"help@gmx.de":                    "",
		"invoice.pdf":                    "",
		"19.99":                          "",
		"More...":                        "",
		"it.":                            "",
	} {
		if got := Shown(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestWrittenAddressEndsWhereTheSentenceGoesOn(t *testing.T) {
	for text, want := range map[string]string{
		"http://shop.example, or":   "shop.example",
		"http://shop.example!\nNow": "shop.example",
		"http://shop.example欢迎光临":   "shop.example",
		"http://shop.example。Next":  "shop.example",
		"http://bücher.example]":    "xn--bcher-kva.example",
		"http://例え.jp/":             "xn--r8jz45g.jp",
	} {
		if got := ParseWritten(text).Host; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestShortcutsAgreeWithTheLibrary(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Fields(`a B _ b.de . - 0x 0X 1 XN-- xn-- xn--bcher-kva @ : / \ ? # %41 É [ ] =http://`))
	rapid.Check(t, func(t *rapid.T) {
		address := "http:" + strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), "")
		want := ""
		if u, err := whatwg.Parse(address); err == nil {
			want = strings.TrimRight(u.Hostname(), ".")
		}
		if got := Parse(address).Host; got != want {
			t.Fatalf("%q leads to %q, want %q", address, got, want)
		}
	})
}

func BenchmarkTrackingLink(b *testing.B) {
	address := "https://click.news.shop.example/?qs=" + strings.Repeat("0123456789abcdef", 14)
	for b.Loop() {
		Parse(address)
	}
}

func TestPunctuationEndsAWrittenAddressButNotItsUserName(t *testing.T) {
	for text, want := range map[string]string{
		"http://www.bank.example,x@evil.example/": "evil.example",
		"http://bank.example'@evil.example, now":  "evil.example",
		"http://a.example, or ann@b.example":      "a.example",
		"www.a.example,ann@b.example":             "www.a.example",
	} {
		if got := ParseWritten(text).Host; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
