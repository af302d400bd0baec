package doctor

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"bayesmilter/internal/postfix"
)

var authservLine = regexp.MustCompile(`(?im)^[ \t]*AuthservID[ \t]+"?([^\s"#]+)`)

// authservID proposes the name of the site's verifier, if authserv_id is not that.
func (e *exam) authservID(ctx context.Context) []Finding {
	configs, isVerifier := verifierConfigs(), verifiers()
	var guess string
	var names []string
	var verifier postfix.Milter
	for _, s := range e.entrances() {
		for _, m := range e.withoutUs(e.milters(s)) {
			if e.socketMissing(m) {
				continue
			}
			// Unless it has a name of its own, a verifier takes the one that Postfix gives it.
			host := e.postfix.Value(s, "myhostname")
			if i := slices.IndexFunc(configs, func(c verifierConfig) bool { return c.listensOn(m) }); i >= 0 {
				verifier, names = m, append(names, cmp.Or(configs[i].name, host))
			} else if isVerifier(m) && len(names) == 0 {
				verifier, guess = m, host
			}
		}
	}
	id, present := guess, e.Config.Policy.AuthservID
	if len(names) > 0 {
		id = names[len(names)-1] // DMARC runs last, and says most
	}
	right := func(name string) bool { return strings.EqualFold(name, present) }
	if id == "" || present != "" && (len(names) == 0 || slices.ContainsFunc(names, right)) {
		return nil
	}

	f := Finding{Level: Advice, Text: verifier.Address + " verifies senders under the name " + id + ", but authserv_id "}
	if present == "" {
		f.Text += "is not set. With it, forged senders are told from proven ones."
	} else {
		f.Text += "is " + present + ", so no sender counts as proven."
	}
	if len(names) == 0 {
		f.Note = "Its own configuration was not found: check the name in the top Authentication-Results header of a delivered mail."
	}
	// The name must not be believed before Postfix deletes forgeries of it.
	after, config := *e, *e.Config
	config.Policy.AuthservID = id
	after.Config = &config
	for _, guard := range after.forgedProof(ctx) {
		f.Fix, f.Note = chain(f.Fix, guard.Fix), strings.TrimSpace(f.Note+" "+guard.Note)
	}
	f.Fix = chain(f.Fix, e.setConfig("authserv_id", id))
	return []Finding{e.thenReload(f)}
}

// socketMissing reports whether a milter is listed under a unix socket that nothing has opened.
func (e *exam) socketMissing(m postfix.Milter) bool {
	path := parseAddress(m.Address).path
	missing := func(chroot bool) bool {
		_, err := os.Stat(e.resolve(path, chroot))
		return errors.Is(err, fs.ErrNotExist)
	}
	return path != "" && missing(false) && missing(true)
}

// A verifierConfig is what the file of an OpenDKIM or OpenDMARC says.
type verifierConfig struct {
	socket address
	name   string // "" leaves it to Postfix
}

func (c verifierConfig) listensOn(m postfix.Milter) bool {
	theirs := parseAddress(m.Address)
	if c.socket.port != "" {
		return c.socket.port == theirs.port
	}
	return c.socket.path != "" && filepath.Base(c.socket.path) == filepath.Base(theirs.path) // a chroot shortens the path
}

// verifierConfigs reads the usual files, and those that running verifiers were started with.
func verifierConfigs() (configs []verifierConfig) {
	var files []string
	processes, _ := filepath.Glob("/proc/[0-9]*/cmdline") // the pattern is valid
	for _, process := range processes {
		line, _ := os.ReadFile(process) // it may have ended
		args := strings.Split(string(line), "\x00")
		flag := map[string]string{"opendkim": "-x", "opendmarc": "-c"}[filepath.Base(args[0])]
		// Any user can start a program of that name.
		if i := slices.Index(args, flag); flag != "" && i > 0 && i+1 < len(args) && ownedByRoot(args[i+1]) {
			files = append(files, args[i+1])
		}
	}
	for _, file := range append(files, "/etc/opendkim.conf", "/etc/opendmarc.conf") {
		text, _ := os.ReadFile(file) // most machines lack one of them
		socket := socketLine.FindSubmatch(text)
		if socket == nil {
			continue
		}
		c := verifierConfig{socket: parseAddress(string(socket[1]))}
		if name := authservLine.FindSubmatch(text); name != nil {
			c.name = string(name[1])
		}
		if c.name == "HOSTNAME" {
			c.name, _ = os.Hostname() // or else Postfix's name is the best guess
		}
		configs = append(configs, c)
	}
	return configs
}

func ownedByRoot(path string) bool {
	var info unix.Stat_t
	return unix.Stat(path, &info) == nil && info.Uid == 0 && info.Mode&unix.S_IFMT == unix.S_IFREG
}
