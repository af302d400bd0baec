package corpus

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bayesmilter/model"
)

// What mail clients call their folders. Dovecot and Courier keep names that
// are not ASCII in IMAP's modified UTF-7 (RFC 3501, 5.1.3).
var (
	hamName = folderName(`ham|(not|non|no)[ _-]?(spam|junk)`, "正常", "非垃圾", "不是垃圾",
		"&a2NeO", "&l15Xg1c+", "&Tg1mL1eDVz")
	junkName = folderName(`spams?|junk|(spam|junk)(e?mail|box|folder|verdacht)|(caught|probably|missed)spam|bulk|quarantine|no deseado|indesiderata|`+
		`ind(é|&AOk-)sirables?|unerw(ü|&APw-)nscht`, "垃圾", "迷惑メール", "&V4NXP", "&j,dg0TDhMPww6w-")
	trashName = folderName(`trash|deleted|bin|papierkorb|corbeille|papelera|cestino|gel(ö|&APY-)schte?`, "已删除", "已刪除", "废件箱", "ゴミ箱",
		"&XfJSIJZk", "&XfJSKpZk", "&Xp9O9nux", "&MLQw33ux")
)

// folderName matches the words as whole words, and the others anywhere.
func folderName(words string, others ...string) *regexp.Regexp {
	pattern := `(?i:(^|[^a-z])(` + words + `)($|[^a-z]))`
	for _, other := range others {
		pattern += "|" + regexp.QuoteMeta(other)
	}
	return regexp.MustCompile(pattern)
}

// whyNotFolder gives the reason to leave out a folder or mbox that was found
// inside a source, if its name contradicts the source's label. A whole Maildir
// given as ham nearly always holds a Junk folder.
func (f file) whyNotFolder() string {
	name := filepath.Base(f.path)
	switch {
	case !f.labelled:
	case f.label == model.Spam:
		if hamName.MatchString(name) {
			return skipHam
		}
	case trashName.MatchString(name):
		return skipTrash
	case junkName.MatchString(name) && !hamName.MatchString(name):
		return skipJunk
	}
	return ""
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
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".eml" || (inMaildir(path) && extension != ".mbox")
}

// isTrashed reads the flags in a Maildir file's name. A client that moves a
// message by copying it leaves the original behind with the flag T.
func isTrashed(name string) bool {
	_, flags, _ := strings.Cut(name, ":2,")
	return strings.Contains(flags, "T")
}

// isBookkeeping knows the files that mail software keeps beside the mail.
// They are too many, and too expected, to be worth a line in a summary.
func isBookkeeping(name string) bool {
	switch name {
	case "maildirfolder", "maildirsize", "subscriptions", ".subscriptions", "dovecot-keywords", "dovecot-acl", "dovecot-acl-list",
		"courierimapuiddb", "courierimapsubscribed", "courierimapkeywords", "courierimapacl", "courierpop3dsizelist",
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
