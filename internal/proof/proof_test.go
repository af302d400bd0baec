package proof

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

const (
	ours   = "mx.example.org; "
	signed = "dkim=pass header.d=example.net"
)

func TestStatusOfTheAuthor(t *testing.T) {
	for name, c := range map[string]struct {
		want    Status
		headers []string
	}{
		"no header":              {Unchecked, nil},
		"another verifier":       {Unchecked, []string{"other.example; dmarc=fail header.from=example.net"}},
		"arc=none above":         {Proven, []string{ours + "arc=none smtp.remote-ip=192.0.2.1", ours + signed}},
		"spf=none above":         {Proven, []string{ours + "spf=none smtp.mailfrom=esp.example", ours + signed}},
		"a forwarder fails SPF":  {Proven, []string{ours + "spf=fail smtp.mailfrom=example.net", ours + signed}},
		"OpenARC":                {Proven, []string{ours + "arc=pass header.oldest-pass=0 smtp.remote-ip=192.0.2.1", ours + signed}},
		"OpenARC in one header":  {Proven, []string{ours + "arc=pass header.oldest-pass=0; " + signed}},
		"DMARC below ARC":        {Proven, []string{ours + "arc=none", ours + "dmarc=pass header.from=example.net"}},
		"with the queue ID":      {Proven, []string{"mx.example.org/4F2A81C0; dmarc=pass (p=reject dis=none) header.from=example.net"}},
		"with versions":          {Proven, []string{"mx.example.org 1; dkim/1=pass header.d=example.net"}},
		"our name as a queue ID": {Unchecked, []string{"evil.example/mx.example.org; " + signed}},
		"DMARC forged below SPF": {Unchecked, []string{ours + "spf=none", ours + "dmarc=pass header.from=example.net"}},
		"SPF forged below SPF":   {Unchecked, []string{ours + "spf=none", ours + "spf=pass smtp.mailfrom=example.net"}},
		"forged below DKIM":      {Unproven, []string{ours + "arc=none", ours + "dkim=none", ours + signed}},
		"another domain signs":   {Unproven, []string{ours + "dkim=pass header.d=esp.example"}},
		"another domain fails":   {Unproven, []string{ours + "dkim=fail header.d=esp.example"}},
		"DMARC fails":            {Failed, []string{ours + "dmarc=fail header.from=example.net", ours + signed}},
		"the signature fails":    {Failed, []string{ours + "dkim=fail header.d=example.net"}},
		"SPF fails":              {Failed, []string{ours + "spf=fail smtp.mailfrom=ann@example.net"}},
		"a forger's DNS is down": {Failed, []string{ours + "dkim=temperror header.d=evil.example; dmarc=fail header.from=example.net"}},
		"the DNS is down":        {Unchecked, []string{ours + "dkim=temperror header.d=example.net; dmarc=fail header.from=example.net"}},
	} {
		if got := Read("mx.example.org", c.headers).Status("example.net"); got != c.want {
			t.Errorf("%s: status %d, want %d", name, got, c.want)
		}
	}
}

func TestFeaturesNameDomainsAndNoBarePass(t *testing.T) {
	for results, want := range map[string][]string{
		signed + "; dkim=pass header.d=a.esp.example": {"from example.net", "signed by esp.example"},
		"dmarc=fail header.from=mail.example.net":     {"failed", "failed for example.net"},
		"dkim=none":                      {"none for example.net"},
		"spf=pass smtp.helo=example.net": nil,
	} {
		if got := Read("mx.example.org", []string{ours + results}).Features("mail.example.net"); !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", results, got, want)
		}
	}
}

func TestNothingBelowTheVerifiersDKIMResultProvesAnything(t *testing.T) {
	clause := rapid.SampledFrom([]string{signed, "dmarc=pass header.from=example.net", "spf=pass smtp.mailfrom=example.net", "dmarc=none", "arc=pass", "(", `"`})
	rapid.Check(t, func(t *rapid.T) {
		headers := []string{ours + "arc=none", ours + "spf=none", ours + "dkim=none"}
		for _, forged := range rapid.SliceOfN(clause, 1, 5).Draw(t, "forged") {
			headers = append(headers, ours+forged)
		}
		if Read("mx.example.org", headers).Author("example.net") {
			t.Fatalf("believed %q", headers)
		}
	})
}
