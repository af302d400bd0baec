package doctor

import (
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"bayesmilter/internal/config"
)

// serviceUser is the one that the package makes and the units name.
const serviceUser = "bayesmilter"

type account struct {
	name string
	uid  int
}

func accountOf(uid int) account {
	if u, err := user.LookupId(strconv.Itoa(uid)); err == nil {
		return account{u.Username, uid}
	}
	return account{strconv.Itoa(uid), uid}
}

func ownerOf(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// daemonUser returns whom the daemon runs as: the service user of a package,
// or else whoever owns the state, unless that is root and we are not.
func (e *exam) daemonUser() account {
	if u, err := user.Lookup(serviceUser); err == nil && (e.Systemd || e.Config.StateDir == config.Default().StateDir) {
		uid, _ := strconv.Atoi(u.Uid) // always a number on Unix
		return account{serviceUser, uid}
	}
	if info, err := os.Stat(e.Config.StateDir); err == nil && ownerOf(info) != 0 {
		return accountOf(ownerOf(info))
	}
	return accountOf(os.Geteuid())
}

func (e *exam) stateOwner() []Finding {
	daemon := e.daemonUser()
	dir, err := filepath.EvalSymlinks(e.Config.StateDir)
	if err != nil || daemon.uid == 0 {
		return nil
	}
	paths := []string{dir}
	entries, _ := os.ReadDir(dir) // the readiness check tells of a folder that cannot be read
	for _, entry := range entries {
		if entry.Name() != "lost+found" {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && ownerOf(info) != daemon.uid {
			return []Finding{{
				Level: Problem,
				Text:  fmt.Sprintf("%s belongs to %s, so the daemon, which runs as %s, cannot open it.", path, accountOf(ownerOf(info)).name, daemon.name),
				Fix:   command("chown", "-hR", daemon.name, dir),
			}}
		}
	}
	return nil
}

func (e *exam) stateWritable() []Finding {
	problem := e.Status.Problem()
	if problem == "" {
		return nil
	}
	return []Finding{{Level: Problem, Text: "The daemon cannot learn: " + problem + ".", Note: "Mend that, then restart the daemon."}}
}

func (e *exam) readiness() []Finding {
	switch {
	case e.StatusErr != nil:
		return []Finding{{Level: Problem, Text: "The model cannot be read: " + e.StatusErr.Error()}}
	case e.Status.Ready:
		return nil
	case e.Status.Building:
		return []Finding{{Level: Advice, Text: "The model is " + e.Status.Readiness() + "."}}
	}
	return []Finding{{
		Level: Advice,
		Text:  "The model is " + e.Status.Readiness() + ".",
		Fix:   e.ourCommand("train", "--spam", "SPAM", "--ham", "HAM"),
		Note:  "For SPAM and HAM, name your own Maildirs, mboxes or folders.",
	}}
}
