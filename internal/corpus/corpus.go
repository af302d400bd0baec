// Package corpus reads the mail that people already have: a server's whole
// store, Maildirs, mboxes, folders of messages, an index in the TREC layout, and
// CSV files.
package corpus

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// Sources names labelled mail, as the command line gives it.
type Sources struct {
	Spam, Ham []string // messages, mboxes, Maildirs and other folders
	Index     []string // files of "spam|ham PATH" lines
	CSV       []string // tables of text and label
	Encoding  string   // of the tables; "" is UTF-8
}

// Empty reports whether s names nothing to read.
func (s Sources) Empty() bool {
	return len(s.Spam)+len(s.Ham)+len(s.Index)+len(s.CSV) == 0
}

// An Item is one message, or one thing that was passed over.
type Item struct {
	Name     string // "file", "table.csv:LINE" or "mbox#NUMBER"
	Label    model.Label
	Labelled bool // false if the source does not say, and Label means nothing
	Document *mime.Document
	Skip     string // why Document is nil; items skipped for one reason have the same text
	Key      Key    // of a message from [ReadStored]
}

// Unreadable reports whether the item was skipped for a fault that may pass.
func (i Item) Unreadable() bool { return strings.HasPrefix(i.Skip, skipUnreadable) }

// SkipDeleted is the reason to skip a message that waits to be expunged. Most
// such messages were moved, so the folder no longer gives their label.
const SkipDeleted = "marked as deleted"

// The other reasons to skip. A file that cannot be read adds the system's reason to
// skipUnreadable.
const (
	skipEmpty      = "empty"
	skipNotMail    = "not a mail"
	skipBinary     = "binary data, not a mail"
	skipInline     = "no message is attached: forward it as an attachment, not inline"
	skipGmailSpam  = "labelled Spam or Trash in Gmail"
	skipGmailHam   = "not labelled Spam in Gmail"
	skipUnreadable = "unreadable"
	skipInternal   = "the mailbox's own bookkeeping"
	skipTitle      = "a title above the table"
	skipJunk       = "a junk folder inside --ham (give it as --spam)"
	skipTrash      = "a trash folder inside --ham, which may hold spam (name it to have it read)"
	skipHam        = "a ham folder inside --spam (give it as --ham)"
)

// A Corpus is the files of some [Sources].
type Corpus struct {
	files   []file
	options mime.Options
	total   int64
	done    atomic.Int64
}

// Open finds the files of the sources. A source that is missing, or a faulty
// index, is an error here, before any mail is read.
func Open(sources Sources, options mime.Options) (*Corpus, error) {
	if sources.Empty() {
		return nil, errors.New("no mail to read: give --spam PATH, --ham PATH, --index FILE or --csv FILE")
	}
	if _, err := findEncoding(sources.Encoding); err != nil {
		return nil, err
	}
	files, err := findLabelled(sources.Spam, sources.Ham)
	if err != nil {
		return nil, err
	}
	for _, path := range sources.Index {
		listed, err := readIndex(path)
		if err != nil {
			return nil, err
		}
		files = append(files, listed...)
	}
	for _, path := range sources.CSV {
		table, err := findTable(path, sources.Encoding)
		if err != nil {
			return nil, err
		}
		table.labelled = true
		files = append(files, table)
	}
	c := &Corpus{files: files, options: options}
	for _, f := range files {
		c.total += f.size
	}
	return c, nil
}

// Items yields --spam, --ham, the indexes and the tables, each in its own
// order. Messages are parsed on all cores, a few megabytes ahead of the
// caller. An error ends the sequence.
func (c *Corpus) Items(ctx context.Context) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		c.done.Store(0)
		r := reader{options: c.options, hold: holdBytes}
		for e, err := range r.parseAll(ctx, slices.Values(c.files)) {
			c.done.Add(e.progress)
			if !yield(e.Item, err) || err != nil {
				return
			}
		}
		c.done.Store(c.total)
	}
}

// Progress tells how many bytes of the sources [Corpus.Items] has yielded.
// Any goroutine may call it.
func (c *Corpus) Progress() (done, total int64) {
	return min(c.done.Load(), c.total), c.total
}

// A Raw is a message as it was stored, less an mbox's From line and quoting.
type Raw struct {
	Name  string
	Label model.Label
	Data  []byte // the caller's to keep
}

// Raw yields the messages of [Corpus.Items] unparsed. It leaves out what
// Items skips, and the rows of tables, which are not mail.
func (c *Corpus) Raw(ctx context.Context) iter.Seq2[Raw, error] {
	return rawMessages(ctx, slices.Values(c.files), nil)
}

// Messages yields the messages in files, mboxes and folders, without labels.
// With no paths, or for the path "-", it reads stdin. A file that is named
// itself is read as mail however broken, binary data as an empty message, and
// failing to read it is an error.
func Messages(ctx context.Context, paths []string, stdin io.Reader, options mime.Options) iter.Seq2[Item, error] {
	r := reader{options: options, hold: holdBytes, stdin: stdin}
	return items(r.parseAll(ctx, findNamed(paths, file{})))
}

// MessagesAs is [Messages] for mail that is to be taught. As [Corpus.Items]
// does, it skips the folders and Gmail labels that contradict the label.
func MessagesAs(ctx context.Context, label model.Label, paths []string, stdin io.Reader, options mime.Options) iter.Seq2[Item, error] {
	r := reader{options: options, hold: holdBytes, stdin: stdin}
	return items(r.parseAll(ctx, findNamed(paths, file{label: label, labelled: true})))
}

// Texts yields the rows of a table that has a column of text and need not
// have labels.
func Texts(path, encoding string) iter.Seq2[Item, error] {
	table, err := findTable(path, encoding)
	table.err = err
	var r reader
	return items(r.parseAll(context.Background(), slices.Values([]file{table})))
}

func items(entries iter.Seq2[entry, error]) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for e, err := range entries {
			if !yield(e.Item, err) {
				return
			}
		}
	}
}

func rawMessages(ctx context.Context, files iter.Seq[file], stdin io.Reader) iter.Seq2[Raw, error] {
	return func(yield func(Raw, error) bool) {
		r := reader{hold: math.MaxInt64, stdin: stdin}
		for e, err := range r.entries(files) {
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				yield(Raw{}, err)
				return
			}
			if e.Skip == "" && e.row == nil && !yield(Raw{e.Name, e.Label, bytes.Clone(e.data)}, nil) {
				return
			}
		}
	}
}
