package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bayesmilter/model"
)

// A file is something to read, and what its place says about it.
type file struct {
	path     string
	size     int64
	label    model.Label
	labelled bool

	stdin    bool
	named    bool // given by the user, so that a failure is an error and not a skip
	single   bool // one message, whatever From lines it holds
	trusted  bool // read as mail even if it does not look like any
	table    bool
	encoding string // of a table

	key   Key                 // of a message from a mailbox
	picks map[Key]model.Label // of an mbox from a mailbox: the messages that are wanted

	opened *os.File // if it has been prefetched

	skip     string // why it is not read
	skipMbox string // why it is not read, should it turn out to be an mbox
	err      error  // why it cannot be read
}

func (f file) item() Item {
	return Item{Name: f.path, Label: f.label, Labelled: f.labelled, Key: f.key}
}

func (f file) skipped(why string) entry {
	e := entry{Item: f.item()}
	e.Skip = why
	return e
}

// A finder walks folders.
type finder struct {
	files []file
	// taken holds the real paths of the sources and of the folders walked so
	// far. A source inside another keeps its own label, and links cannot loop.
	taken map[string]bool
}

func findLabelled(spam, ham []string) ([]file, error) {
	var roots []file
	labels := map[string]model.Label{}
	w := finder{taken: map[string]bool{}}
	for i, path := range slices.Concat(spam, ham) {
		label := model.Ham
		if i < len(spam) {
			label = model.Spam
		}
		resolved := realPath(path)
		if earlier, ok := labels[resolved]; !ok {
			roots = append(roots, file{path: path, label: label, labelled: true})
		} else if earlier != label {
			return nil, fmt.Errorf("%s is given as both --spam and --ham", path)
		}
		labels[resolved], w.taken[resolved] = label, true
	}
	for _, root := range roots {
		if err := w.addRoot(root); err != nil {
			return nil, fmt.Errorf("--%s: %w", root.label, err)
		}
	}
	return w.files, nil
}

// findNamed finds the files of a command's arguments, which take their label from like.
func findNamed(paths []string, like file) iter.Seq[file] {
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	return func(yield func(file) bool) {
		for _, path := range paths {
			w := finder{taken: map[string]bool{}}
			root := file{path: path, label: like.label, labelled: like.labelled, trusted: true}
			if path == "-" {
				root.path, root.stdin, root.named = "stdin", true, true
				w.files = []file{root}
			} else if err := w.addRoot(root); err != nil {
				w.files = []file{{named: true, err: err}}
			}
			for _, f := range w.files {
				if !yield(f) {
					return
				}
			}
		}
	}
}

func findTable(path, encoding string) (file, error) {
	f := file{path: path, named: true, table: true, encoding: encoding}
	info, err := os.Stat(path)
	if err != nil {
		return f, err
	}
	if info.IsDir() {
		return f, fmt.Errorf("%s is a folder, not a CSV file", path)
	}
	f.size = info.Size()
	return f, nil
}

func (w *finder) addRoot(f file) error {
	info, err := os.Stat(f.path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		f.named = true
		return w.addFolder(f, realPath(f.path))
	}
	f.named, f.size, f.single = true, info.Size(), isSingle(f.path)
	w.files = append(w.files, f)
	return nil
}

func (w *finder) addFolder(folder file, resolved string) error {
	children, err := os.ReadDir(folder.path)
	if err != nil {
		return err
	}
	w.taken[resolved] = true
	switch {
	case slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == "storage" }) && isMdbox(folder.path):
		return refusal{fmt.Errorf("%s: %w", folder.path, ErrMdbox)}
	case folder.labelled && folder.label == model.Spam && !folder.named && hasJunkFolder(children) && !isSpecialFolder(filepath.Base(folder.path)):
		return refusal{fmt.Errorf("%s is a whole mailbox, whose inbox would be learned as spam: use train --mailboxes", folder.path)}
	}
	maildir := isMaildir(children)
	var index dboxIndex
	if filepath.Base(folder.path) == dboxMails {
		index = readDboxIndex(folder.path)
	}
	for _, child := range children {
		name := child.Name()
		if isBookkeeping(name) || (maildir && name == "tmp") {
			continue
		}
		f := file{path: filepath.Join(folder.path, name), label: folder.label, labelled: folder.labelled}
		target := filepath.Join(resolved, name)
		if child.Type()&fs.ModeSymlink != 0 {
			target = realPath(target)
		}
		if w.taken[target] {
			continue
		}
		_, has := maildirFlags(name)
		if uid, ok := dboxUID(name); ok {
			has, _ = index.flags(uid)
		}
		if has&flagDeleted != 0 { // a client that moves a message by copying it leaves the original behind
			f.skip = SkipDeleted
			w.files = append(w.files, f)
		} else if err := w.addChild(f, target); err != nil {
			return err
		}
	}
	return nil
}

// A refusal is a reason to read nothing at all, however deep in a source it was found.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func (w *finder) addChild(f file, resolved string) error {
	info, err := os.Stat(f.path)
	switch {
	case err != nil:
		f.err = err
	case info.IsDir():
		if f.skip = f.whyNotFolder(); f.skip != "" {
			break
		}
		f.err = w.addFolder(f, resolved)
		if _, refused := errors.AsType[refusal](f.err); refused || f.err == nil {
			return f.err
		}
	case !info.Mode().IsRegular(): // opening a pipe would wait for ever
		f.skip = skipNotMail
	default:
		f.size, f.single = info.Size(), isSingle(f.path)
		f.trusted = f.size > 0 && inMaildir(f.path) && strings.Contains(info.Name(), ":2,")
		if !f.single {
			f.skipMbox = f.whyNotFolder()
		}
	}
	w.files = append(w.files, f)
	return nil
}

// realPath gives one spelling to all the ways of naming a file. A path that
// does not resolve stands for itself, and fails when it is opened.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
