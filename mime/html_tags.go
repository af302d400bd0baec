package mime

import "strings"

// A tag is what is known about the elements of one name.
type tag struct {
	name    string
	feature string // its entry in Document.Structure
	traits  trait
	number  int
}

type trait uint16

const (
	block      trait = 1 << iota // on a line of its own; ends an open paragraph
	void                         // has no content
	formatting                   // goes on after the block that it began in
	tablePart                    // means nothing outside a table
	cell
	barrier // other tags do not close what lies around it
	unshown
	preformatted
	item // ends the item before it
)

func (t *tag) is(traits trait) bool { return t.traits&traits != 0 }

const maxTags = 128

var (
	unknownTag = &tag{feature: "tag:unknown"}

	tags = func() map[string]*tag {
		all := map[string]*tag{}
		for _, group := range []struct {
			traits trait
			names  string
		}{
			{block, "address article aside blockquote center details dir div dl fieldset figcaption figure footer form " +
				"h1 h2 h3 h4 h5 h6 header main menu nav ol p section summary ul"},
			{block | item, "li dd dt"},
			{block | preformatted, "pre xmp listing plaintext"},
			{block | void, "hr"},
			{block | barrier, "table"},
			{block | tablePart, "tbody thead tfoot tr"},
			{tablePart | cell | barrier, "td th caption"},
			{void, "area base bgsound br col colgroup embed img input link meta param source wbr"},
			{formatting, "a b big code em font i nobr s small strike strong tt u"},
			{barrier, "button marquee object select"},
			{unshown | barrier, "template datalist"},
			{item, "option"},
			{0, "html head body title style script noscript iframe noembed noframes textarea abbr audio blink cite del " +
				"frame frameset ins label map mark o:p picture q span sub sup svg video"},
		} {
			for name := range strings.FieldsSeq(group.names) {
				all[name] = &tag{name, "tag:" + name, group.traits, len(all) + 1}
			}
		}
		return all
	}()
)

func lookupTag(name string) *tag {
	var buf [16]byte
	if len(name) > len(buf) {
		return unknownTag
	}
	for i := range len(name) {
		buf[i] = lower(name[i])
	}
	if t := tags[string(buf[:len(name)])]; t != nil {
		return t
	}
	return unknownTag
}
