// Package charset finds the decoder for the charset labels that mail uses, and
// for text that has none.
package charset

import (
	"slices"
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
	for _, prefix := range [...]string{"x-", "windows", "win", "cp", "ms", "-", "_"} {
		label = strings.TrimPrefix(label, prefix)
	}
	if name, ok := aliases[label]; ok {
		return LookupStandard(name)
	}
	if e := LookupStandard("windows-" + label); e != nil {
		return e
	}
	return LookupStandard("ibm" + label)
}

// aliases has Windows code pages, and other names that the registries lack.
var aliases = map[string]string{
	"932": "shift_jis", "936": "gbk", "949": "euc-kr", "950": "big5", "951": "big5", "uhc": "euc-kr", "ks_c_5601": "euc-kr",
	"1200": "utf-16le", "1201": "utf-16be", "65001": "utf-8", "10000": "macintosh", "54936": "gb18030",
	"20866": "koi8-r", "21866": "koi8-u", "20932": "euc-jp", "51932": "euc-jp", "51936": "gbk", "51949": "euc-kr",
	"28591": "iso-8859-1", "28592": "iso-8859-2", "28595": "iso-8859-5", "28597": "iso-8859-7", "28599": "iso-8859-9", "28605": "iso-8859-15",
	"50220": "iso-2022-jp", "50221": "iso-2022-jp", "50222": "iso-2022-jp",
	"iso-2022-jp-1": "iso-2022-jp", "iso-2022-jp-2": "iso-2022-jp", "iso-2022-jp-3": "iso-2022-jp", "iso-2022-jp-ms": "iso-2022-jp",
	"latin-1": "iso-8859-1", "maccyrillic": "x-mac-cyrillic",
}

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
