// Package doctor finds what is wrong between bayesmilter and Postfix, and
// writes the command that fixes it. It changes nothing itself.
package doctor

import (
	"context"
	"os"
	"os/exec"
	"slices"

	"bayesmilter/internal/config"
	"bayesmilter/internal/history"
	"bayesmilter/internal/postfix"
	"bayesmilter/internal/site"
)

// A Level says how much a finding matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Advice  Level = "advice"  // filtering works; the site may have its reasons
	Problem Level = "problem" // mail goes unfiltered, or may be delayed or lost
)

// A Finding is one result of one check.
type Finding struct {
	Check string `json:"check"`
	Level Level  `json:"level"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitempty"`  // a shell command, for root
	Note  string `json:"note,omitempty"` // what the command cannot do or know
}

// An Installation is what the doctor examines.
type Installation struct {
	Config *config.Config

	// Program is how a shell finds this binary.
	Program string

	// Systemd says that the daemon with this config is a systemd service.
	Systemd bool

	// Status is the site's, unless asking for it gave StatusErr.
	Status    site.Status
	StatusErr error

	// Search asks history, unless it is nil.
	Search func(history.Query) (history.Page, error)
}

// Installed fills in what can be told from the machine.
func Installed(cfg *config.Config, status site.Status, statusErr error) Installation {
	in := Installation{Config: cfg, Program: "bayesmilter", Status: status, StatusErr: statusErr}
	// root's PATH is not this user's, so only the usual places go without saying.
	if self, err := os.Executable(); err == nil && self != "/usr/bin/bayesmilter" && self != "/usr/local/bin/bayesmilter" {
		in.Program = self
	}
	if _, err := os.Stat("/run/systemd/system"); err == nil && (cfg.Path == "" || cfg.Path == config.DefaultPath) {
		in.Systemd = exec.Command("systemctl", "cat", "bayesmilter.socket").Run() == nil
	}
	return in
}

type exam struct {
	Installation
	instance postfix.Instance
	postfix  *postfix.Config
	address  address // where we listen
	scripts  []script
}

type check struct {
	name string
	fine string // said when there is no finding; "" says nothing
	run  func() []Finding
}

// Examine runs every check. The fixes do not undo each other, so any of them
// may be run, in the order given.
func Examine(ctx context.Context, in Installation) []Finding {
	e := &exam{Installation: in, instance: postfix.Instance{ConfigDir: in.Config.Postfix.ConfigDir}, address: parseAddress(in.Config.Listen)}
	e.scripts = sieveScripts(ctx)
	var findings []Finding
	var checks []check
	var err error
	if in.Config.ReportsOnly() {
		checks = e.reportChecks()
	} else if e.postfix, err = e.instance.Config(ctx); err == nil {
		checks = e.postfixChecks(ctx)
	} else {
		findings = append(findings, Finding{
			Check: "postfix", Level: Problem, Text: "Postfix's configuration cannot be read: " + err.Error(),
			Note: "If main.cf lies elsewhere, set config_dir under [postfix].",
		})
	}
	checks = append(checks,
		check{"sieve-prefix", "", e.sievePrefix},
		check{"sieve-score", "", e.sieveScore},
		check{"sieve-keep", "", e.sieveKeep},
		check{"state-owner", "", e.stateOwner},
		check{"state-writable", "", e.stateWritable},
		check{"lessons", "", e.lessons},
		check{"ready", "The model is ready.", e.readiness},
		check{"gtube", "", e.gtube},
	)
	for _, c := range checks {
		found := c.run()
		if len(found) == 0 && c.fine != "" {
			found = []Finding{{Level: OK, Text: c.fine}}
		}
		for _, f := range found {
			f.Check = c.name
			findings = append(findings, f)
		}
	}
	return findings
}

func (e *exam) postfixChecks(ctx context.Context) []check {
	// While the socket has to move, no other change to the lists can be right.
	checks := []check{{"socket-place", "", e.socketPlace}}
	if len(e.socketPlace()) == 0 {
		checks = []check{
			{"listed", "Postfix hands incoming mail to " + e.Config.Listen + ".", e.listed},
			{"repeated", "", e.repeated},
			{"socket-path", "", e.socketPath},
			{"socket-access", "", e.socketAccess},
			{"default-action", "", e.defaultAction},
			{"order", "", e.order},
			{"reinjection", "", e.reinjection},
			{"local-mail", "", e.localMail},
		}
	}
	ownMail, trusted := e.ownMail(ctx)
	return append(checks,
		check{"authserv-id", "", func() []Finding { return e.authservID(ctx) }},
		check{"forged-proof", "", func() []Finding { return e.forgedProof(ctx) }},
		check{"queue-ids", "", e.queueIDs},
		check{"own-mail", "", func() []Finding { return ownMail }},
		check{"relays", "", func() []Finding { return e.relays(ctx, trusted) }},
		check{"digest", "", func() []Finding { return e.digest(ctx) }},
		check{"other-filter", "", e.otherFilter},
	)
}

// Healthy reports whether none of the findings is a problem.
func Healthy(findings []Finding) bool {
	return !slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == Problem })
}
