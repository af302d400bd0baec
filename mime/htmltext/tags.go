package htmltext

import "strings"

// A tag is what is known about the elements of one name.
type tag struct {
	name    string
	number  uint8  // 0 if it is unknown
	feature string // its entry in Page.Structure
	traits  trait
	bare    element // one without attributes
}

// maxTagNumber is more than the tags that are known.
const maxTagNumber = 127

type trait uint16

const (
	block trait = 1 << iota // on a line of its own
	cell
	tabular // it grows to fit its content, whatever its size
	preformatted
	unshown
	selfStyled // it does not take its font and colors from around it
	void       // has no content
	inline     // its start tag closes no other element
	formatting // the parser opens it again after each block that cuts it off
	rawText    // its content is not markup
	heading
	drawn    // part of an SVG drawing
	nestable // mayContain knows all that the parser does with it
)

func (t *tag) is(traits trait) bool { return t.traits&traits != 0 }

var (
	unknownTag = newTag("unknown", 0, 0)

	tags = func() (all nameTable[*tag]) {
		var count uint8
		for traits, names := range map[trait]string{
			block | nestable:               "article aside blockquote center div footer header li main nav ol p section ul",
			block | nestable | heading:     "h1 h2 h3 h4 h5 h6",
			block | nestable | void:        "hr",
			block | nestable | tabular:     "table tbody thead tfoot tr",
			cell | nestable | tabular:      "td th",
			inline | nestable:              "span sub sup",
			inline | nestable | void:       "br img wbr",
			inline | nestable | formatting: "a b big code em font i s small strike strong tt u",
			nestable | void:                "link meta",
			nestable:                       "abbr cite del ins label o:p picture q",
			block:                          "address dd details dir dl dt fieldset figcaption figure form menu summary",
			block | preformatted:           "pre listing",
			block | preformatted | rawText: "xmp plaintext",
			block | selfStyled:             "option",
			block | drawn:                  "text",
			drawn:                          "g image tspan",
			drawn | unshown:                "desc metadata",
			cell | tabular:                 "caption",
			unshown:                        "template datalist",
			unshown | rawText:              "title style script noembed noframes",
			selfStyled:                     "button mark select svg",
			selfStyled | rawText:           "textarea",
			rawText:                        "iframe",
			formatting:                     "nobr",
			0: "area audio base bgsound blink body col colgroup embed frame frameset head html input " +
				"map marquee math noscript object param source video",
		} {
			for name := range strings.FieldsSeq(names) {
				count++
				all.add(name, newTag(name, count, traits))
			}
		}
		return all
	}()
)

func newTag(name string, number uint8, traits trait) *tag {
	t := &tag{name: name, number: number, feature: "tag:" + name, traits: traits}
	t.bare.tag = t
	return t
}

// lookupTag takes a name in lower case.
func lookupTag(name string) *tag {
	if t := tags.find(name); t != nil {
		return t
	}
	return unknownTag
}

// standIn returns the tag that the parser gets in place of one that it would
// read otherwise than the scanner does, or that would make it drop the body.
func standIn(t *tag, inSVG bool) *tag {
	switch {
	case t.is(rawText) && t.is(unshown):
		return lookupTag("link")
	case t.is(rawText) && t.is(preformatted):
		return lookupTag("pre")
	case t.is(drawn) && !inSVG && t.name != "image":
		return unknownTag
	case t.name == "noscript", t.name == "frameset": // mail clients run no scripts
		return lookupTag("span")
	case t.name == "frame", t.is(rawText) && inSVG:
		return lookupTag("embed")
	}
	return t
}
