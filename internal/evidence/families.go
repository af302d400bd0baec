package evidence

// A family is that of the features named "family:member". Its first phrase
// whose pattern fits the member is used.
type family struct {
	kind    Kind
	phrases []phrase
	header  string // whose value the members are from; the formats' first argument
}

// A phrase has a format with a %s for each placeholder of its pattern: {} for
// any text, {n} for a count, {shape} for one of the shapes of a token, and
// {trait} for another member of the same family.
type phrase struct{ pattern, format string }

var families = map[string]family{
	"subject":     {kind: Words, phrases: []phrase{{"{}", "“%s” in the subject"}}},
	"start":       {kind: Words, phrases: []phrase{{"{}", "“%s” at the start of the text"}}},
	"end":         {kind: Words, phrases: []phrase{{"{}", "“%s” at the end of the text"}}},
	"punctuation": {kind: Words, phrases: []phrase{{"{}", "the punctuation in “%s”"}}},
	"header": {kind: Headers, phrases: []phrase{
		{"{} after {}", "the header %s comes after %s"},
		{"{}", "it has the header %s"},
	}},
	"route": {kind: Headers, phrases: []phrase{
		{"{} is in the sender's domain", "the header %s is in the sender's domain"},
		{"{} is not in the sender's domain", "the header %s is outside the sender's domain"},
		{"{n} recipients", "recipients in the headers: %s"},
		{"{n} hops", "servers that it passed: %s"},
		{"a hop in the sender's domain", "it passed a server of the sender's domain"},
		{"no hop in the sender's domain", "it passed no server of the sender's domain"},
	}},
	"sender": {kind: Sender, phrases: []phrase{
		{"@{}", "it is from the domain %s"},
		{".{}", "the sender's domain ends in .%s"},
		{"{}@", "the sender's address starts with %s@"},
		{"{}", "it is from %s"},
	}},
	"list-id": {kind: Sender, phrases: []phrase{{"{}", "it came by the mailing list %s"}}},
	"proof": {kind: Sender, phrases: []phrase{
		{"from {}", "it is proven to be from %s"},
		{"none for {}", "nothing proves that it is from %s"},
		{"failed", "the sender fails its proof"},
		{"failed for {}", "it fails the proof for %s"},
		{"signed by {}", "it is signed by %s"},
	}},
	"shape": {kind: Sender, phrases: []phrase{
		{"new suffix", "the sender's domain has one of the newer suffixes"},
		{"a subdomain", "the sender uses a subdomain"},
		{"no subdomain", "the sender uses no subdomain"},
		{"domain of {n} letters", "the sender's domain has %s letters"},
		{"domain of {n} letters and digits", "the sender's domain has %s letters and digits"},
		{"no name", "the sender gives no name"},
		{"name fits the domain", "the sender's name fits its domain"},
		{"name fits in part", "part of the sender's name is in its address"},
		{"name fits nothing", "the sender's name is not in its address"},
		{"name in another script", "the sender's name is not in Latin letters"},
		{"text names the domain", "the text names the sender's domain"},
		{"text does not name the domain", "the text does not name the sender's domain"},
		{"a link to it", "a link leads to the sender's domain"},
		{"no link to it", "no link leads to the sender's domain"},
		{"no links", "it has no links"},
		{"random local part", "the start of the sender's address looks random"},
		{"random host name", "the sender's host name looks random"},
		{"ornamental letters", "the sender's name or the subject has ornamental letters"},
		{"recipients undisclosed", "the header To names no address"},
		{"name or subject has the recipient's domain", "the sender's name or the subject has the recipient's domain"},
		{"replies go to another free mailbox", "replies go to another address, at a free provider"},
		{"name and links agree with the domain", "both the sender's name and a link fit its domain"},
		{"name is another domain", "the sender's name is a domain other than its own"},
		{"a page that never names its domain", "an HTML mail that never names the sender's domain"},
		{"a page without a secure link", "an HTML mail whose links are all plain http"},
		{"Re: without a reply", "the subject starts with Re:, but it answers no message"},
		{"subject in capitals", "the subject is all in capitals"},
		{"name in capitals", "the sender's name is all in capitals"},
		{"text gives another free mailbox", "the text gives another address, at a free provider"},
		{"greets the recipient's address", "it greets the recipient by the start of their address"},
		{"a link hands on the recipient's address", "a link hands the recipient's address to its page"},
		{"free mailbox, {trait}", "it is from a free provider; %s"},
		{"{trait}, {trait}", "%s; %s"},
	}},
	"links": {kind: Links, phrases: []phrase{
		{"{n} domains", "domains that it links to: %s"},
		{"one without TLS", "a link is plain http"},
		{"none without TLS", "no link is plain http"},
		{"{n} pictures", "pictures: %s"},
	}},
	"link": {kind: Links, phrases: []phrase{
		{"{n} in the markup", "links and pictures: %s"},
		{"shows another address", "a link shows one address and leads to another"},
		{"has a user name", "a link has a user name before its host"},
		{"has a port", "a link names a port"},
		{"has a query", "a link has parameters"},
		{"redirects", "a link redirects to another domain"},
		{"is a number", "a link leads to an IP address"},
		{"{}:", "a link of the kind %s:"},
		{".{}", "a link to a domain in .%s"},
		{"{}", "a link to %s"},
	}},
	"image": {kind: Links, phrases: []phrase{
		{"has a user name", "a picture's address has a user name"},
		{"has a port", "a picture's address names a port"},
		{"has a query", "a picture's address has parameters"},
		{"redirects", "a picture's address redirects to another domain"},
		{"is a number", "a picture comes from an IP address"},
		{"{}:", "a picture of the kind %s:"},
		{".{}", "a picture from a domain in .%s"},
		{"{}", "a picture from %s"},
	}},
	"length": {kind: Layout, phrases: []phrase{{"about {n} words", "the text has about %s words"}}},
	"subject-form": {kind: Layout, phrases: []phrase{
		{"{n} words", "words in the subject: %s"},
		{"starts {shape}", "the subject starts with %s"},
		{"ends {shape}", "the subject ends with %s"},
		{"{shape} (wide gap) {shape}", "the subject has %s, a wide gap and %s"},
		{"{shape} {shape}", "the subject has %s, a space and %s"},
		{"{shape}{shape}", "the subject has %s right before %s"},
	}},
	"line": {kind: Layout, phrases: []phrase{
		{"starts {shape}", "a line starts with %s"},
		{"starts {shape} {shape}", "a line starts with %s and %s"},
		{"indented, starts {shape}", "an indented line starts with %s"},
		{"indented, starts {shape} {shape}", "an indented line starts with %s and %s"},
		{"ends {shape} after {n} columns", "a line ends with %s after %s columns"},
	}},
	"type":     {kind: Layout, phrases: []phrase{{"{}", "a part of the type %s"}}},
	"charset":  {kind: Layout, phrases: []phrase{{"{}", "text in the charset %s"}}},
	"encoding": {kind: Layout, phrases: []phrase{{"{}", "a part encoded as %s"}}},
	"tag": {kind: Layout, phrases: []phrase{
		{"unknown", "a made-up HTML tag"},
		{"{}", "the HTML tag <%s>"},
	}},
	"form": {kind: Layout, phrases: []phrase{{"password", "a form that asks for a password"}}},
	"hidden": {kind: Layout, phrases: []phrase{
		{"some text", "a little hidden text"},
		{"much text", "much hidden text"},
		{"color", "text in the color of its background"},
		{"size", "text too small to read"},
		{"{}", "text hidden by its style (%s)"},
	}},
	"attachment": {kind: Layout, phrases: []phrase{
		{".{}", "an attachment that ends in .%s"},
		{"{}/{}", "an attachment of the type %s/%s"},
		{"{}", "“%s” in an attachment's name"},
	}},
	"defect": {kind: Layout, phrases: []phrase{
		{"no-header", "it has none of a mail's usual headers"},
		{"header-8bit", "a header has raw bytes that should be encoded"},
		{"header-malformed", "a header line is broken"},
		{"content-type-malformed", "a part's type is written wrongly"},
		{"boundary-missing", "its parts lack their boundary"},
		{"multipart-unclosed", "its last part is not closed"},
		{"alternative-differs", "its plain text and its HTML say different things"},
		{"charset-missing", "its text names no charset"},
		{"charset-wrong", "its text is not in the charset that it names"},
		{"base64-junk", "a base64 part has stray characters"},
	}},

	"received":     {Headers, inHeader, "Received"},
	"from":         {Sender, inHeader, "From"},
	"to":           {Headers, inHeader, "To"},
	"cc":           {Headers, inHeader, "Cc"},
	"reply-to":     {Sender, inHeader, "Reply-To"},
	"x-mailer":     {Headers, inHeader, "X-Mailer"},
	"user-agent":   {Headers, inHeader, "User-Agent"},
	"date":         {Headers, inHeader, "Date"},
	"message-id":   {Headers, inHeader, "Message-ID"},
	"content-type": {Headers, inHeader, "Content-Type"},
}

var inHeader = []phrase{
	{"pattern {}", "the %s header has the form %s"},
	{"lengths {}", "the %s header has parts of the lengths %s"},
	{"zone {}", "the %s header has the time zone %s"},
	{"{}", "the %s header has “%s”"},
}

// words are the features without a family.
var words = family{phrases: []phrase{
	{"{} {}", "the words “%s %s”"},
	{"{}", "the word “%s”"},
}}

var shapes = family{phrases: []phrase{
	{"a", "a word in lower case"},
	{"Aa", "a capitalized word"},
	{"AA", "a word in capitals"},
	{"#", "a number"},
	{"[armor]", "a block of encoded data"},
	{"字", "a Chinese character"},
	{"{}", "“%s”"},
}}

var limits = family{phrases: []phrase{
	{"text", "too much text"},
	{"links", "too many links"},
	{"attachments", "too many attachments"},
	{"headers", "too many headers"},
	{"markup", "too much HTML"},
	{"parts", "too many parts"},
	{"depth", "parts nested too deeply"},
	{"lines", "too many lines"},
}}
