package policy

import "testing"

func TestAllowedSenderNeedsAnAlignedPass(t *testing.T) {
	const ours = "mx.example.org; "
	const signed = "dkim=pass header.d=example.net"
	p := enforcing(t, Entry{List: Allow, Match: "ann@example.net"})
	for _, c := range []struct {
		name           string
		from, envelope bool // whether ann is believed in each place
		headers        []string
	}{
		{"no header", false, false, nil},
		{"DMARC", true, false, to(ours + "dmarc=pass (p=none dis=none) header.from=example.net")},
		{"DKIM", true, false, to(ours + signed)},
		{"SPF", true, true, to(ours + "spf=pass smtp.mailfrom=ann@example.net")},
		{"as OpenDKIM writes it", true, false, to("MX.example.org;\n\tdkim=pass (2048-bit key; unprotected) header.d=Example.net " +
			`header.i=@example.net header.a=rsa-sha256 header.s=s1 header.b="a/b+c";` + "\n\tdkim-atps=neutral")},
		{"a subdomain signs", true, false, to(ours + "dkim=pass header.i=@mail.example.net")},
		{"the second signature", true, false, to(ours + "dkim=fail header.d=example.net; " + signed)},
		{"below another verifier", true, false, to("other.example; none", ours+signed)},
		{"another domain signs", false, false, to(ours + "dkim=pass header.d=evil.example; dmarc=pass header.from=evil.example")},
		{"a look-alike signs", false, false, to(ours + "dkim=pass header.d=example.net.evil.example")},
		{"a suffix signs", false, false, to(ours + "dkim=pass header.d=net")},
		{"HELO alone", false, false, to(ours + "spf=pass smtp.helo=example.net")},
		{"failed", false, false, to(ours + "dkim=fail header.d=example.net; spf=softfail smtp.mailfrom=example.net")},
		{"strict DMARC fails", false, false, to(ours + "dkim=pass header.d=a.example.net; dmarc=fail header.from=example.net")},
		{"another verifier", false, false, to("mx.example.org.evil.example; " + signed)},

		{"forged below a fail", false, false, to(ours+"dkim=fail header.d=example.net", ours+signed)},
		{"forged below none", false, false, to(ours+"none", ours+signed)},
		{"forged, by another method", false, false, to(ours+"dkim=none", ours+"spf=pass smtp.mailfrom=example.net")},
		{"forged below an unreadable one", false, false, to(ours+"???", ours+signed)},
		{"forged below another version", false, false, to("mx.example.org 2; none", ours+signed)},
		{"DMARC defers", true, false, to(ours+"dmarc=none header.from=example.net", ours+"spf=none", ours+signed)},
		{"forged after DMARC defers", false, false, to(ours+"dmarc=none", ours+"dkim=none", ours+signed+"; dmarc=pass header.from=example.net")},

		{"our name broken up", false, false, to(`mx."example".org; ` + signed)},
		{"in a comment", false, false, to(ours + "spf=fail (a (b) \\); " + signed + " ) smtp.mailfrom=evil.example")},
		{"in a quoted sender", false, false, to(ours + `spf=pass smtp.mailfrom="\"; ` + signed + ` "@evil.example`)},
		{"as a quoted local part", false, false, to(ours + `spf=pass smtp.mailfrom="ann@example.net "@evil.example`)},
		{"behind a wide space", false, false, to(ours + "spf=pass smtp.mailfrom=example.net\u3000@evil.example")},
	} {
		from := p.Decide(Input{From: "ann@example.net", Sender: "x@evil.example", AuthResults: c.headers}).Reason == ByList
		envelope := p.Decide(Input{From: "x@evil.example", Sender: "<ann@example.net>", AuthResults: c.headers}).Reason == ByList
		if from != c.from || envelope != c.envelope {
			t.Errorf("%s: believed in From: %t, in the envelope: %t; want %t, %t", c.name, from, envelope, c.from, c.envelope)
		}
	}
}

// A stored entry can outlive the authserv_id that it was added under.
func TestNothingIsProvenWithoutAVerifier(t *testing.T) {
	p := enforcing(t, Entry{List: Allow, Match: "example.net"})
	p.AuthservID = ""
	if v := p.Decide(Input{From: "ann@example.net", AuthResults: to("; dkim=pass header.d=example.net")}); v.Reason == ByList {
		t.Errorf("got %+v", v)
	}
}
