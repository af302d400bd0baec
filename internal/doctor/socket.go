package doctor

import (
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"bayesmilter/internal/postfix"
)

// movedSocket is where, under the queue directory, every Postfix daemon can see us.
const movedSocket = "bayesmilter/milter.sock"

func chrooted(l list) bool {
	return slices.ContainsFunc(l.users, func(s postfix.Service) bool { return s.Chroot })
}

// socketPlace finds a unix socket that Postfix cannot get at where it is.
func (e *exam) socketPlace() []Finding {
	if _, inside := e.inQueueDir(); e.address.path == "" || inside {
		return nil
	}
	lists := e.ourLists()
	for _, l := range e.listsOf(e.entrances()) {
		if !slices.ContainsFunc(lists, func(other list) bool { return other.String() == l.String() }) {
			lists = append(lists, l)
		}
	}
	f := Finding{Level: Problem}
	switch closed := e.closedDirectories(); {
	case slices.ContainsFunc(lists, chrooted):
		f.Text = "Postfix is chrooted to " + e.queueDir() + ", so it cannot see " + e.address.path + "."
	case len(closed) > 0:
		// Opening the directory would expose whatever else is in it.
		f.Text = "Postfix may not enter " + closed[0] + ", so it cannot open " + e.address.path + "."
	default:
		return nil
	}

	path := filepath.Join(e.queueDir(), movedSocket)
	var changes []string
	for _, l := range lists {
		changes = append(changes, e.setList(l, "unix:"+movedSocket))
	}
	// Without systemd the daemon makes the socket, and may be unable to give it
	// to a group that it is not in. In a setgid directory it has that group anyway.
	f.Fix = chain(
		command("install", "-d", "-m", "2755", "-o", e.daemonUser().name, "-g", e.postfixGroup(), filepath.Dir(path)),
		e.setConfig("listen", "unix:"+path),
		e.openToPostfix(),
	)
	f = e.thenRestart(f)
	f.Fix = chain(f.Fix, e.inPostfix(changes...))
	return []Finding{f}
}

// socketPath finds an entry that names our socket in a way that fails in, or
// outside, the chroot.
func (e *exam) socketPath() []Finding {
	var found []Finding
	for _, l := range e.ourLists() {
		path := parseAddress(e.ours(l).Address).path
		for _, s := range l.users {
			if seen := e.resolve(path, s.Chroot); path != "" && !e.isOurSocket(seen) {
				where := map[bool]string{true: "chrooted", false: "not chrooted"}[s.Chroot]
				found = append(found, e.listFinding(l, "%s is %s, so it looks for %s at %s.", s.Key(), where, e.ours(l).Address, seen))
				break
			}
		}
	}
	return found
}

// socketAccess finds a socket in the right place that Postfix may not open.
func (e *exam) socketAccess() []Finding {
	if e.address.path == "" {
		return nil
	}
	var found []Finding
	if closed := e.closedDirectories(); len(closed) > 0 {
		found = append(found, Finding{
			Level: Problem,
			Text:  "Postfix may not enter " + closed[0] + ", so it cannot open the socket.",
			Fix:   command(append([]string{"chmod", "a+x"}, closed...)...),
		})
	}
	if !e.postfixMay(e.address.path, 0o2) {
		f := Finding{
			Level: Problem,
			Text:  "The socket " + e.address.path + " exists, but the user " + e.postfix.Main["mail_owner"] + " may not open it.",
			Fix:   chain(e.openToPostfix(), command("chgrp", e.postfixGroup(), e.address.path), command("chmod", "0660", e.address.path)),
		}
		if e.Systemd {
			f = e.thenRestart(f)
		} else {
			f.Note = "To set that group at its next start, the daemon must be root or a member."
		}
		found = append(found, f)
	}
	return found
}

func (e *exam) openToPostfix() string {
	fix := e.setConfig("socket_group", e.postfixGroup())
	if e.Config.SocketMode&0o060 != 0o060 {
		fix = chain(fix, e.setConfig("socket_mode", "0660"))
	}
	return fix
}

// closedDirectories returns those on the way to our socket that Postfix may
// not enter, outermost first. It enters the queue directory while still root.
func (e *exam) closedDirectories() []string {
	var closed []string
	for dir := filepath.Dir(realPath(e.address.path)); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if !e.postfixMay(dir, 0o1) {
			closed = append(closed, dir)
		}
		if dir == realPath(e.queueDir()) {
			break
		}
	}
	slices.Reverse(closed)
	return closed
}

// postfixMay reports whether Postfix's user has a permission, given as the bit
// for "others". What cannot be found out counts as allowed.
func (e *exam) postfixMay(path string, permission fs.FileMode) bool {
	info, err := os.Stat(path)
	if err != nil {
		return true
	}
	owner, err := user.Lookup(e.postfix.Main["mail_owner"])
	if err != nil {
		return true
	}
	groups, _ := owner.GroupIds() // the primary group is there in any case
	stat := info.Sys().(*syscall.Stat_t)
	switch {
	case strconv.Itoa(int(stat.Uid)) == owner.Uid:
		permission <<= 6
	case slices.Contains(append(groups, owner.Gid), strconv.Itoa(int(stat.Gid))):
		permission <<= 3
	}
	return info.Mode()&permission != 0
}

func (e *exam) postfixGroup() string {
	name := e.postfix.Main["mail_owner"]
	if owner, err := user.Lookup(name); err == nil {
		if group, err := user.LookupGroupId(owner.Gid); err == nil {
			return group.Name
		}
	}
	return name
}
