package htmltext

import "strings"

// A tag is what is known about the elements of one name.
type tag struct {
	name    string
	feature string // its entry in Document.Structure
	traits  trait
}

type trait uint16

const (
	block trait = 1 << iota // on a line of its own
	cell
	tabular // it grows to fit its content, whatever its size
	preformatted
	unshown
	selfStyled // it does not take its font and colours from around it
	void       // has no content
	inline     // its start tag closes no other element
	formatting // the parser opens it again after each block that cuts it off
	rawText    // its content is not markup
)

func (t *tag) is(traits trait) bool { return t.traits&traits != 0 }

var (
	unknownTag = &tag{feature: "tag:unknown"}

	tags = func() map[string]*tag {
		all := map[string]*tag{}
		for traits, names := range map[trait]string{
			block: "address article aside blockquote center dd details dir div dl dt fieldset figcaption figure footer " +
				"form h1 h2 h3 h4 h5 h6 header hr li main menu nav ol p section summary ul",
			block | preformatted:           "pre listing",
			block | preformatted | rawText: "xmp plaintext",
			block | tabular:                "table tbody thead tfoot tr",
			cell | tabular:                 "td th caption",
			unshown:                        "template datalist",
			unshown | rawText:              "title style script noembed noframes",
			block | selfStyled:             "option",
			selfStyled:                     "button mark select svg",
			selfStyled | rawText:           "textarea",
			rawText:                        "iframe",
			inline | void:                  "br img wbr",
			inline:                         "span sub sup",
			inline | formatting:            "a b big code em font i s small strike strong tt u",
			formatting:                     "nobr",
			0: "abbr area audio base bgsound blink body cite col colgroup del embed frame frameset head html input " +
				"ins label link map marquee math meta noscript o:p object param picture q source video",
		} {
			for name := range strings.FieldsSeq(names) {
				all[name] = &tag{name, "tag:" + name, traits}
			}
		}
		return all
	}()
)

// lookupTag takes a name in lower case.
func lookupTag(name string) *tag {
	if t := tags[name]; t != nil {
		return t
	}
	return unknownTag
}
