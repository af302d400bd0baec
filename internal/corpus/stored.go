package corpus

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"net/mail"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Key stands for a message in a mailbox, whatever becomes of its flags and
// whichever folder it is moved to.
type Key uint64

// A Stored is a message in a [Folder], as listed without parsing it.
type Stored struct {
	Key     Key
	Arrived int64 // in Unix nanoseconds
	Role    Role  // its folder's, unless its own flags or labels say otherwise
	Read    bool

	MarkedJunk bool // by a keyword, which may outlast a move out of Junk

	folder *Folder
	file   string // below the folder; "" in an mbox
}

// Label is what the message's place says that it is.
func (s Stored) Label() model.Label {
	if s.Role == Junk {
		return model.Spam
	}
	return model.Ham
}

// settled is the age from which a message whose flags are lost counts as read.
const settled = 14 * 24 * time.Hour

// List calls visit for each message of the folder that is not marked as deleted.
func (f *Folder) List(ctx context.Context, visit func(Stored)) error {
	add := func(s Stored, has flags) {
		if s.folder, s.Read = f, has&flagSeen != 0; has&flagDraft != 0 {
			s.Role = Drafts
		}
		if has&flagDeleted == 0 {
			visit(s)
		}
	}
	switch f.format {
	case mboxFormat:
		return f.listMbox(ctx, add)
	case dboxFormat:
		return f.listDbox(ctx, add)
	default:
		return errors.Join(f.listMaildir(ctx, "cur", add), f.listMaildir(ctx, "new", add))
	}
}

func (f *Folder) listMaildir(ctx context.Context, part string, add func(Stored, flags)) error {
	keywords := readMaildirKeywords(f.path)
	return eachFile(ctx, filepath.Join(f.path, part), func(file fs.FileInfo) {
		name, modified := file.Name(), file.ModTime()
		// Copying a store resets the files' times, and migrating it over IMAP their names.
		digits, _, _ := strings.Cut(name, ".")
		if seconds, err := strconv.ParseInt(digits, 10, 64); err == nil && seconds > 1e8 && seconds < modified.Unix() {
			modified = time.Unix(seconds, 0)
		}
		unique, has := maildirFlags(name)
		add(Stored{
			Key: fileKey(unique, file), Arrived: modified.UnixNano(), Role: f.Role,
			MarkedJunk: hasJunkKeyword(keywords.of(name[len(unique):])), file: part + "/" + name,
		}, has)
	})
}

func (f *Folder) listDbox(ctx context.Context, add func(Stored, flags)) error {
	folder := filepath.Join(f.path, dboxMails)
	index := readDboxIndex(folder)
	return eachFile(ctx, folder, func(file fs.FileInfo) {
		name, modified := file.Name(), file.ModTime()
		uid, ok := dboxUID(name)
		if !ok {
			return
		}
		has, known := index.flags(uid)
		if !known && time.Since(modified) > settled {
			has = flagSeen
		}
		// A move changes the UID, and a folder that is made anew uses the same ones again.
		add(Stored{Key: fileKey(modified.UTC().String(), file), Arrived: modified.UnixNano(), Role: f.Role, file: dboxMails + "/" + name}, has)
	})
}

func dboxUID(name string) (uint32, bool) {
	digits, ok := strings.CutPrefix(name, "u.")
	uid, err := strconv.ParseUint(digits, 10, 32)
	return uint32(uid), ok && err == nil
}

func fileKey(unique string, file fs.FileInfo) Key {
	return Key(xxh3.HashStringSeed(unique, uint64(file.Size())))
}

// eachFile visits the regular files of a directory of any size, which need not exist.
func eachFile(ctx context.Context, path string, visit func(fs.FileInfo)) error {
	if info, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	for ctx.Err() == nil {
		files, err := dir.Readdir(1024)
		for _, file := range files {
			if file.Mode().IsRegular() && file.Name()[0] != '.' {
				visit(file)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (f *Folder) listMbox(ctx context.Context, add func(Stored, flags)) error {
	r := reader{hold: headBytes, headerOnly: true}
	for e, err := range r.entries(func(yield func(file) bool) { yield(file{path: f.path, named: true}) }) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if e.Skip != "" {
			continue
		}
		noted := stateOf(e.data)
		s := Stored{Key: entryKey(e.data), Arrived: arrivalOf(e.data), Role: f.Role, MarkedJunk: noted.markedJunk}
		if noted.gmail {
			s.Role = noted.role
		}
		if !noted.hasFlags && s.Role != Inbox { // an archive that a program wrote
			noted.flags |= flagSeen
		}
		add(s, noted.flags)
	}
	return nil
}

// entryKey goes by fields that stay when an mbox is rewritten.
func entryKey(message []byte) Key {
	var key uint64
	for name, value := range fields(message) {
		switch strings.ToLower(string(name)) {
		case "message-id", "date", "from", "subject", "received":
			key = xxh3.HashSeed(value, key)
		}
	}
	return Key(key)
}

// arrivalOf prefers the top Received field to Date, in which spam often lies.
func arrivalOf(message []byte) int64 {
	for _, field := range []string{"received", "date"} {
		for name, value := range fields(message) {
			if !strings.EqualFold(string(name), field) {
				continue
			}
			date := strings.Join(strings.Fields(string(value[bytes.LastIndexByte(value, ';')+1:])), " ")
			if t, err := mail.ParseDate(date); err == nil && t.Unix() > 0 && time.Until(t) < 24*time.Hour {
				return t.UnixNano()
			}
			break
		}
	}
	return 0
}

// ReadStored yields the messages with their labels and keys, in any order.
func ReadStored(ctx context.Context, messages []Stored, options mime.Options) iter.Seq2[Item, error] {
	r := reader{options: options, hold: holdBytes}
	return items(r.parseAll(ctx, filesOf(messages)))
}

// ReadHeaders is [ReadStored] without the messages' bodies.
func ReadHeaders(ctx context.Context, messages []Stored, options mime.Options) iter.Seq2[Item, error] {
	r := reader{options: options, hold: headBytes, headerOnly: true}
	return items(r.parseAll(ctx, filesOf(messages)))
}

func filesOf(messages []Stored) iter.Seq[file] {
	return func(yield func(file) bool) {
		var mboxes []file
		picks := map[*Folder]map[Key]model.Label{}
		for _, s := range messages {
			if s.file == "" {
				if picks[s.folder] == nil {
					picks[s.folder] = map[Key]model.Label{}
					mboxes = append(mboxes, file{path: s.folder.path, named: true, picks: picks[s.folder]})
				}
				picks[s.folder][s.Key] = s.Label()
			} else if !yield(file{path: s.folder.path + "/" + s.file, label: s.Label(), labelled: true, single: true, key: s.Key}) {
				return
			}
		}
		for _, f := range mboxes {
			if !yield(f) {
				return
			}
		}
	}
}
