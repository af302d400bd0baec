package mime

import (
	"bytes"
	"cmp"
	"io"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // registers the charsets
	"github.com/zeebo/xxh3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// A Parser reads one message as its bytes come.
type Parser struct {
	options Options
	raw     []byte
}

// NewParser returns a parser for one message.
func NewParser(o Options) *Parser { return &Parser{options: o} }

// Write takes the next bytes of the message. It never fails.
func (p *Parser) Write(b []byte) (int, error) {
	p.raw = append(p.raw, b[:min(len(b), 1<<20-len(p.raw))]...)
	return len(b), nil
}

// Parse reads a whole message. Its only errors are the reader's.
func Parse(r io.Reader, o Options) (*Document, error) {
	p := NewParser(o)
	if _, err := io.Copy(p, r); err != nil {
		return nil, err
	}
	return p.Document(), nil
}

// ParseAttached reads the messages inside a forward.
func ParseAttached(r io.Reader, o Options) ([]*Document, error) {
	e, err := message.Read(r)
	if e == nil {
		return nil, err
	}
	var docs []*Document
	err = e.Walk(func(_ []int, part *message.Entity, _ error) error {
		if t, _, _ := part.Header.ContentType(); t != "message/rfc822" {
			return nil
		}
		d, err := Parse(part.Body, o)
		docs = append(docs, d)
		return err
	})
	return docs, err
}

// FromText makes a document of plain text.
func FromText(s string) *Document {
	return &Document{Identity: xxh3.HashString128(s).Bytes(), Text: strings.ToValidUTF8(s, " "), GTUBE: strings.Contains(s, gtube)}
}

const gtube = "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"

func lookupCharset(label string) encoding.Encoding {
	e, _ := htmlindex.Get(label)
	return e
}

func (p *Parser) text(s string) string {
	if strings.ToValidUTF8(s, "") == s {
		return s
	}
	s, _ = lookupCharset(cmp.Or(p.options.FallbackCharset, defaultCharset)).NewDecoder().String(s)
	return s
}

// Document ends the message and returns what was read.
func (p *Parser) Document() *Document {
	raw := bytes.ReplaceAll(p.raw, []byte("\r\n"), []byte("\n"))
	if bytes.HasPrefix(raw, []byte("From ")) {
		_, raw, _ = bytes.Cut(raw, []byte("\n"))
	}
	e, _ := message.Read(bytes.NewReader(raw))
	if e == nil {
		return FromText(p.text(string(raw)))
	}
	d := &Document{GTUBE: bytes.Contains(raw, []byte(gtube))}
	for f := e.Header.Fields(); f.Next(); {
		name := strings.ToLower(f.Key())
		if strings.HasPrefix(name, p.options.prefix()) || name == "return-path" || name == "delivered-to" || name == "x-original-to" {
			continue
		}
		v, _ := f.Text()
		d.Headers = append(d.Headers, Header{name, p.text(v)})
	}
	d.Subject = d.Header("subject")
	_ = e.Walk(func(_ []int, part *message.Entity, _ error) error {
		t, params, _ := part.Header.ContentType()
		d.Structure = append(d.Structure, "type:"+p.text(t))
		if strings.HasPrefix(t, "multipart/") {
			return nil
		}
		if !strings.HasPrefix(t, "text/") {
			d.Attachments = append(d.Attachments, Attachment{p.text(params["name"]), p.text(t)})
			return nil
		}
		b, _ := io.ReadAll(part.Body)
		s := p.text(string(b))
		if t == "text/html" {
			if page, err := goquery.NewDocumentFromReader(strings.NewReader(s)); err == nil {
				page.Find("style,script,title").Remove()
				page.Find("a[href]").Each(func(_ int, a *goquery.Selection) {
					d.Links = append(d.Links, Link{URL: a.AttrOr("href", ""), Text: a.Text()})
				})
				s = page.Text()
			}
		}
		d.Text += strings.TrimSpace(s) + "\n"
		return nil
	})
	d.Text = strings.TrimSpace(strings.ToValidUTF8(d.Text[:min(len(d.Text), 16<<10)], ""))
	d.Identity = xxh3.HashString128(d.Header("from") + d.Header("date") + d.Subject + d.Header("message-id") + d.Text).Bytes()
	return d
}
