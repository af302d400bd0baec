// Package charset finds the decoder for the charset labels that mail uses, and
// for text that has none.
package charset

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Lookup returns nil for a label that says nothing about 8-bit bytes. Labels
// are in lower case.
func Lookup(label string) encoding.Encoding {
	if e := LookupStandard(label); e != nil || label == "" {
		return e
	}
	label = punctuation.Replace(label)
	for _, prefix := range [...]string{"x", "windows", "win", "cp", "ms", "dos", "ansi"} {
		label = strings.TrimPrefix(label, prefix)
	}
	if part, ok := strings.CutPrefix(label, "iso8859"); ok {
		return LookupStandard("iso-8859-" + part)
	}
	if page, _ := strconv.Atoi(label); page > iso8859Pages && page <= iso8859Pages+16 {
		return LookupStandard("iso-8859-" + strconv.Itoa(page-iso8859Pages))
	}
	return cmp.Or(LookupStandard(aliases[label]), LookupStandard("windows-"+label), LookupStandard("ibm"+label), LookupStandard(label))
}

var punctuation = strings.NewReplacer("-", "", "_", "", " ", "")

// iso8859Pages plus n is the Windows code page of ISO 8859-n.
const iso8859Pages = 28590

// aliases has Windows code pages, and other names that the registries lack,
// without their punctuation.
var aliases = func() map[string]string {
	all := map[string]string{}
	for standard, names := range map[string]string{
		"gb18030": "936 20936 51936 54936", "hz-gb-2312": "52936", "big5": "950 951 51950", "euc-kr": "949 20949 51949 uhc euckr",
		"shift_jis": "932 shiftjis", "euc-jp": "20932 51932 eucjp",
		"iso-2022-jp": "50220 50221 50222 iso2022jp iso2022jp1 iso2022jp2 iso2022jp3 iso2022jpms",
		"utf-16le":    "1200 utf16 utf16le", "utf-16be": "1201 utf16be", "utf-8": "65001",
		"koi8-r": "20866 koi8r", "koi8-u": "21866 koi8u", "windows-874": "tis620", "iso-8859-8": "38598",
		"macintosh": "10000 macroman", "x-mac-cyrillic": "10007 maccyrillic",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = standard
		}
	}
	return all
}()

// LookupStandard is Lookup for the names of the WHATWG and IANA. Identities
// depend on it, so it must not learn more.
func LookupStandard(label string) encoding.Encoding {
	switch label {
	case "", "us-ascii", "ascii", "ansi_x3.4-1968":
		return nil
	case "utf-8", "utf8":
		return unicode.UTF8
	case "euc-cn", "cp936", "ms936", "windows-936", "gb2312_charset":
		return simplifiedchinese.GB18030
	case "hz-gb-2312":
		return simplifiedchinese.HZGB2312
	}
	e, err := htmlindex.Get(label)
	if err != nil {
		e, _ = ianaindex.MIME.Encoding(label)
	}
	switch e {
	case simplifiedchinese.GBK: // mail labelled so has four-byte characters too
		return simplifiedchinese.GB18030
	case encoding.Replacement:
		return nil
	}
	return e
}

// Decode returns s in UTF-8, with U+FFFD for what is not in the encoding. No
// encoding means UTF-8.
func Decode(s string, e encoding.Encoding) string {
	if e == nil {
		e = unicode.UTF8
	}
	buf := scratch.Get().(*[]byte)
	defer scratch.Put(buf)
	// These decoders replace what they cannot read, and fail only at a cut end.
	both := append(slices.Grow((*buf)[:0], 3*len(s)+utf8.UTFMax), s...)
	*buf, _, _ = transform.Append(e.NewDecoder(), both, both)
	return string((*buf)[len(s):])
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}
