package corpus

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bayesmilter/model"
)

// whyNotFolder gives the reason to leave out a folder or mbox that was found
// inside a source, if its name contradicts the source's label. A whole Maildir
// given as ham nearly always holds a Junk folder.
func (f file) whyNotFolder() string {
	if !f.labelled {
		return ""
	}
	var why string
	switch role := roleOf(levelsOf(filepath.Base(f.path))); {
	case f.label == model.Spam:
		if role == NotJunk {
			why = skipHam
		}
	case role == Trash:
		why = skipTrash
	case role == Junk || role == Doubtful:
		why = skipJunk
	}
	if why != "" && isUser(f.path) {
		return ""
	}
	return why
}

// isUser reports whether a directory is somebody's home or mailbox, so that its
// name, such as bin or ham, is a person's and no folder's.
func isUser(path string) bool {
	name := filepath.Base(path)
	if isSpecialFolder(name) || (&Mailbox{Name: name}).CollectsSpam() {
		return false
	}
	children, _ := os.ReadDir(path) // an mbox has none
	return isMaildir(children) && domainName.MatchString(filepath.Base(filepath.Dir(path))) ||
		slices.ContainsFunc(children, func(child fs.DirEntry) bool {
			return slices.Contains(homeFolders, child.Name()) || child.Name()[0] == '.' && isSpecialFolder(child.Name())
		})
}

// hasJunkFolder reports whether a Maildir is a whole mailbox, with an inbox.
func hasJunkFolder(children []fs.DirEntry) bool {
	return isMaildir(children) && slices.ContainsFunc(children, func(child fs.DirEntry) bool {
		return child.IsDir() && roleOf(levelsOf(child.Name())) == Junk
	})
}

func isMaildir(children []fs.DirEntry) bool {
	return slices.ContainsFunc(children, func(child fs.DirEntry) bool {
		return child.IsDir() && (child.Name() == "cur" || child.Name() == "new")
	})
}

func inMaildir(path string) bool {
	parent := filepath.Base(filepath.Dir(path))
	return parent == "cur" || parent == "new"
}

// isSingle reports whether the file holds one message, by its name or place.
// Nobody quotes the From lines in such a file's text.
func isSingle(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	for _, compressed := range []string{".gz", ".bz2", ".zst"} {
		name = strings.TrimSuffix(name, compressed)
	}
	extension := filepath.Ext(name)
	return extension == ".eml" || (inMaildir(path) && extension != ".mbox")
}

// isBookkeeping knows the files that mail software keeps beside the mail.
// They are too many, and too expected, to be worth a line in a summary.
func isBookkeeping(name string) bool {
	switch name {
	case "maildirfolder", "maildirsize", "subscriptions", ".subscriptions", "dovecot-keywords", "dovecot-acl", "dovecot-acl-list",
		"courierimapuiddb", "courierimapsubscribed", "courierimapkeywords", "courierimapacl", "courierpop3dsizelist",
		"Info.plist", "table_of_contents", "msgFilterRules.dat", "popstate.dat",
		".imap", ".notmuch", ".uidvalidity", ".mbsyncstate", ".mh_sequences", ".git", ".DS_Store", "__MACOSX":
		return true
	}
	for _, prefix := range []string{"dovecot.index", "dovecot.list.index", "dovecot.mailbox.log", "dovecot-uid", ".dovecot.", "._"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return strings.HasSuffix(name, ".msf")
}
