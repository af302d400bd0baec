package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Mailbox is one user's folders.
type Mailbox struct {
	Name    string // the user's address or login, as far as the path tells
	Path    string // absolute
	Folders []*Folder
	Err     error // why it cannot be read
}

// A Folder is one folder of a [Mailbox].
type Folder struct {
	Name string // as a mail client shows it
	Role Role

	path   string
	format folderFormat
}

type folderFormat uint8

const (
	notAFolder folderFormat = iota
	maildirFormat
	dboxFormat
	mboxFormat
)

const (
	// maxStoreDepth is how far below a root a mailbox may lie. A hashed layout
	// such as vmail/DOMAIN/a/n/n/ann/Maildir takes seven.
	maxStoreDepth = 8
	// maxSpoolDepth is the same for a lone mbox, as in DOMAIN/USER.
	maxSpoolDepth = 2
	dboxMails     = "dbox-Mails"
)

// homeFolders are the names that mail has in a user's home.
var homeFolders = []string{"Maildir", ".maildir", "maildir", "sdbox", "mdbox", "dbox"}

// FindMailboxes returns the mailboxes at or below the roots, by name. A root
// may be a pattern. The layouts are Maildir++, Maildirs in directories
// (Dovecot's LAYOUT=fs), sdbox and mbox.
func FindMailboxes(roots []string) ([]*Mailbox, error) {
	s := storeFinder{found: map[string]*Mailbox{}, taken: map[string]bool{}}
	for _, root := range roots {
		paths := []string{root}
		if _, err := os.Stat(root); err != nil {
			if paths, _ = filepath.Glob(root); len(paths) == 0 {
				return nil, err
			}
		}
		for _, path := range paths {
			path, err := filepath.Abs(path)
			if err != nil {
				return nil, err
			}
			s.visit(path, 0)
		}
	}
	if len(s.found) == 0 {
		return nil, fmt.Errorf("found no Maildir, sdbox or mbox in %s: name the folder that holds the users' mail, "+
			"which `doveconf mail_location` shows", strings.Join(roots, ", "))
	}
	return slices.SortedFunc(maps.Values(s.found), func(a, b *Mailbox) int { return cmp.Compare(a.Name, b.Name) }), nil
}

type storeFinder struct {
	found map[string]*Mailbox // by name, which joins /var/mail/ann to /home/ann/mail
	taken map[string]bool     // real paths, so that an alias's link counts once
	unwrapper
}

func (s *storeFinder) mailbox(path string) *Mailbox {
	name := mailboxName(path)
	if s.found[name] == nil {
		s.found[name] = &Mailbox{Name: name, Path: path}
	}
	return s.found[name]
}

func (s *storeFinder) visit(path string, depth int) {
	resolved := realPath(path)
	info, err := os.Stat(path)
	if err != nil || s.taken[resolved] {
		return
	}
	s.taken[resolved] = true
	if !info.IsDir() {
		if s.formatOf(path, info.Mode()) == mboxFormat {
			s.addFolders(s.mailbox(path), path, info.Mode(), levelsOfRoot(path))
		}
		return
	}
	children, err := os.ReadDir(path)
	switch {
	case err != nil:
		s.mailbox(path).Err = err
	case isMdbox(path):
		s.mailbox(path).Err = ErrMdbox
	case s.formatOf(filepath.Join(path, "mailboxes", "INBOX"), fs.ModeDir) == dboxFormat:
		s.addFolders(s.mailbox(path), filepath.Join(path, "mailboxes"), fs.ModeDir, nil)
	case s.isMailbox(path, children, depth):
		s.addFolders(s.mailbox(path), path, fs.ModeDir, levelsOfRoot(path))
	case depth < maxStoreDepth:
		s.visitChildren(path, children, depth+1)
	}
}

func (s *storeFinder) visitChildren(path string, children []fs.DirEntry, depth int) {
	inHome := func(child fs.DirEntry) bool { return slices.Contains(homeFolders, child.Name()) }
	isHome := slices.ContainsFunc(children, inHome)
	// Links come last, so that a mailbox is known by its own name.
	slices.SortStableFunc(children, func(a, b fs.DirEntry) int { return cmp.Compare(a.Type()&fs.ModeSymlink, b.Type()&fs.ModeSymlink) })
	for _, child := range children {
		name, isFile := child.Name(), child.Type().IsRegular()
		switch {
		case inHome(child):
		case name[0] == '.', name == "lost+found", isFile && depth > maxSpoolDepth:
			continue
		case isHome && depth > 1 && (isFile || !domainName.MatchString(name)): // the rest of a home is not mail, but /home/vmail has both
			continue
		}
		s.visit(filepath.Join(path, name), depth)
	}
}

// levelsOfRoot keeps a folder that was named without its mailbox, such as
// Maildir/.Junk, from being taken for an inbox.
func levelsOfRoot(path string) []string {
	if name := filepath.Base(path); isSpecialFolder(name) {
		return levelsOf(name)
	}
	return nil
}

// isSpecialFolder tells "Junk" and ".junk" from a user called junk, since
// logins start with a small letter.
func isSpecialFolder(name string) bool {
	return (name[0] < 'a' || name[0] > 'z') && roleOf(levelsOf(name)) != Archive
}

func (s *storeFinder) isMailbox(path string, children []fs.DirEntry, depth int) bool {
	ownsMboxes := isCalledMail(path) && (depth > 0 || isUserDir(filepath.Dir(path))) // unlike /var/mail
	return isMaildir(children) || slices.ContainsFunc(children, func(child fs.DirEntry) bool {
		name := child.Name()
		isOwn := isSpecialFolder(name) || ownsMboxes && child.Type().IsRegular() || slices.Contains(noLogins, name) && !isDomainDir(path)
		return isOwn && s.formatOf(filepath.Join(path, name), child.Type()) != notAFolder
	})
}

// noLogins are names that mark a mailbox whose folders are all in small letters.
var noLogins = []string{"inbox", "sent", "sent-mail", "drafts"}

func isCalledMail(path string) bool { return strings.EqualFold(filepath.Base(path), "mail") }

// isUserDir goes by the directory above, since a login such as john.doe looks like a domain.
func isUserDir(path string) bool {
	above := filepath.Base(filepath.Dir(path))
	return above == "home" || domainName.MatchString(above)
}

func isDomainDir(path string) bool { return domainName.MatchString(filepath.Base(path)) }

// addFolders adds the folder at path and those below it. It follows no links,
// by which a user could have another's mail, or any file, learned as their own.
func (s *storeFinder) addFolders(box *Mailbox, path string, mode fs.FileMode, levels []string) {
	format := s.formatOf(path, mode)
	if format != notAFolder {
		f := &Folder{Name: "INBOX", Role: Inbox, path: path, format: format}
		if len(levels) > 0 {
			f.Name, f.Role = strings.Join(levels, "/"), roleOf(levels)
		}
		box.Folders = append(box.Folders, f)
	}
	if !mode.IsDir() {
		return
	}
	children, err := os.ReadDir(path)
	if err != nil {
		box.Err = err
	}
	for _, child := range children {
		name, below := child.Name(), filepath.Join(path, child.Name())
		switch {
		case isBookkeeping(name), name == dboxMails:
		case format == maildirFormat && (!child.IsDir() || name == "cur" || name == "new" || name == "tmp"):
		case format == maildirFormat && isCalledMail(path) && isDomainDir(below) && s.formatOf(below, child.Type()) == notAFolder:
			s.visit(below, maxSpoolDepth) // cPanel keeps DOMAIN/USER inside the account's own Maildir
		default:
			s.addFolders(box, below, child.Type(), slices.Concat(levels, levelsOf(name)))
		}
	}
}

func (s *storeFinder) formatOf(path string, mode fs.FileMode) folderFormat {
	has := func(name string) bool {
		info, err := os.Lstat(filepath.Join(path, name))
		return err == nil && info.IsDir()
	}
	switch {
	case mode.IsDir() && has(dboxMails):
		return dboxFormat
	case mode.IsDir() && (has("cur") || has("new")):
		return maildirFormat
	case mode.IsRegular() && !isSingle(path):
		f, err := os.Open(path)
		if errors.Is(err, fs.ErrPermission) && filepath.Ext(path) == "" {
			return mboxFormat // listing it will say that it cannot be read
		} else if err != nil {
			return notAFolder
		}
		defer f.Close()
		if _, err := s.openMail(path, f); err == nil && envelopeLength(s.head) > 0 {
			return mboxFormat
		}
	}
	return notAFolder
}

func isMdbox(path string) bool {
	for _, pattern := range []string{"dovecot.map.index*", "m.[0-9]*"} {
		if found, _ := fs.Glob(os.DirFS(filepath.Join(path, "storage")), pattern); len(found) > 0 {
			return true
		}
	}
	return false
}

var domainName = regexp.MustCompile(`^([a-z0-9-]+\.)+[a-z][a-z0-9-]+$`)

// mailboxName makes ann@example.org of /var/vmail/example.org/ann/Maildir, and
// ann of /home/ann/mail.
func mailboxName(path string) string {
	for {
		above, name := filepath.Dir(path), filepath.Base(path)
		domain := above
		for len(filepath.Base(domain)) == 1 && domain != filepath.Dir(domain) { // a hashed layout
			domain = filepath.Dir(domain)
		}
		inDomain := isDomainDir(domain)
		inHome := !inDomain || isUserDir(above)
		isPart := slices.Contains(homeFolders, name) || isSpecialFolder(name) || inHome && (isCalledMail(path) || name == "mbox")
		switch {
		case isPart:
			path = above
		case inDomain && !strings.Contains(name, "@"):
			return name + "@" + filepath.Base(domain)
		default:
			return name
		}
	}
}

// CollectsSpam reports whether a mailbox is named like spam@ or abuse@, whose
// inbox is no place to find ham.
func (m *Mailbox) CollectsSpam() bool {
	login, _, _ := strings.Cut(m.Name, "@")
	key := nameKey(fileEndings.ReplaceAllString(login, ""))
	return roles[key] == Junk || slices.Contains([]string{"quarantine", "abuse", "virus", "trash"}, key) ||
		strings.Contains(key, "spam") && !mentionsHam.MatchString(login)
}
