package doctor

import (
	"regexp"
	"slices"
	"strings"

	"bayesmilter/internal/config"
	"bayesmilter/internal/daemon"
	"bayesmilter/internal/postfix"
)

var bareWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// command quotes words for a shell.
func command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !bareWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// chain joins commands so that each runs only if the one before succeeded.
func chain(commands ...string) string {
	return strings.Join(slices.DeleteFunc(commands, func(c string) bool { return c == "" }), " && ")
}

func (e *exam) postfixCommand(name string, args ...string) string {
	if dir := e.instance.Dir(); dir != "" {
		args = append([]string{"-c", dir}, args...)
	}
	return command(append([]string{name}, args...)...)
}

// inPostfix makes changes to Postfix's configuration take effect.
func (e *exam) inPostfix(changes ...string) string {
	return chain(append(changes, e.postfixCommand("postfix", "reload"))...)
}

// setPostfix sets a parameter for one service, or in main.cf if that is nil.
func (e *exam) setPostfix(s *postfix.Service, name, value string) string {
	if s == nil {
		return e.postfixCommand("postconf", "-e", name+"="+value)
	}
	return e.postfixCommand("postconf", "-P", s.Key()+"/"+name+"="+value)
}

// setList is the one cure for all that can be wrong with a list, so that two
// findings never undo each other: we are on it once, under the given address,
// last, and mail goes on when we do not answer. The other milters keep their
// order and settings.
func (e *exam) setList(l list, entry string) string {
	var us postfix.Milter
	if slices.ContainsFunc(l.milters, e.isOurs) {
		us = e.ours(l)
	}
	us.Address = entry
	others := e.withoutUs(l.milters)
	value := postfix.FormatMilters(append(others, us.With("default_action", "accept")))
	set := e.setPostfix(l.service, l.parameter, value)

	// Adding us for incoming mail must not add us for the machine's own.
	if l.service == nil && l.parameter == smtpdMilters && e.localFollowsMain() && len(others) == len(l.milters) {
		return chain(e.setPostfix(nil, nonSMTPDMilters, postfix.FormatMilters(e.localList().milters)), set)
	}
	return set
}

// ourCommand runs this program with this config.
func (e *exam) ourCommand(args ...string) string {
	if e.Config.Path != "" && !e.Systemd {
		args = append([]string{"--config", e.Config.Path}, args...)
	}
	return command(append([]string{e.Program}, args...)...)
}

// setConfig changes a key of our config.
func (e *exam) setConfig(key string, values ...string) string {
	set := e.ourCommand(append([]string{"config", "set", key}, values...)...)
	if e.Config.Path == "" && e.Config.StateDir != config.Default().StateDir {
		// Once there is a file, the state is no longer looked for in the user's home.
		return chain(e.ourCommand("config", "set", "state_dir", e.Config.StateDir), set)
	}
	return set
}

// thenReload ends a finding's fix by having the daemon read its config again.
func (e *exam) thenReload(f Finding) Finding {
	if e.Status.Running {
		f.Fix = chain(f.Fix, e.ourCommand("reload"))
	}
	return f
}

// thenRestart ends a finding's fix by having the daemon open its sockets again.
func (e *exam) thenRestart(f Finding) Finding {
	if e.Systemd {
		f.Fix = chain(f.Fix, daemon.RestartUnits)
	} else {
		f.Note = "Then restart the daemon."
	}
	return f
}
