package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"bayesmilter/internal/policy"
)

const (
	filingScript = "file-spam.sieve" // ours, in configs/dovecot
	maxScript    = 1 << 20           // Dovecot's default limit
	otherPrefix  = "X-Bayes-"
)

// usualHomes are where mail users live if Dovecot has them in a database.
var usualHomes = []string{"/home/*", "/var/vmail/*", "/var/vmail/*/*", "/srv/vmail/*/*", "/home/vmail/*/*", "/var/mail/vhosts/*/*"}

var (
	sieveSetting = regexp.MustCompile(`(?m)^\s*(?:sieve|sieve_(?:before|after)\d*|sieve_default|sieve_global|path|active_path) = (.+)$`)
	homeSetting  = regexp.MustCompile(`\b(?:mail_)?home ?= ?(/(?:%\{[^}]*\}|\S)*)`)
	variable     = regexp.MustCompile(`%\{[^}]*\}|%[\d.A-Z-]*[a-z]`)
	sieveComment = regexp.MustCompile(`(?m)^\s*#.*$|(?s)/\*.*?\*/`)
	keepAndStop  = regexp.MustCompile(`(?i)\bkeep\s*;\s*stop\s*;`)
	testedPrefix = regexp.MustCompile(`"([\w-]*)Verdict"`)
)

// A script is a Sieve script without its comments.
type script struct {
	path, text string
	named      bool // by Dovecot's config itself, so it is no user's
}

// sieveScripts returns the scripts that this machine's Dovecot runs, as far as
// its config tells where they are.
func sieveScripts(ctx context.Context) (scripts []script) {
	printed, err := exec.CommandContext(ctx, "doveconf", "-n").Output()
	if err != nil {
		return nil // many a Postfix has no Dovecot beside it
	}
	const byDefault = "sieve = ~/.dovecot.sieve\n"
	settings := strings.NewReplacer("%{home}", "~", "%h", "~", `"`, "").Replace(byDefault + string(printed))
	homes := slices.Clone(usualHomes)
	for _, match := range homeSetting.FindAllStringSubmatch(settings, -1) {
		homes = append(homes, match[1])
	}
	var patterns []string
	for _, match := range sieveSetting.FindAllStringSubmatch(settings, -1) {
		place := strings.TrimPrefix(match[1], "file:")
		if _, active, ok := strings.Cut(place, ";active="); ok {
			place = active
		}
		place, _, _ = strings.Cut(place, ";")
		if inHome, ok := strings.CutPrefix(place, "~"); ok {
			for _, home := range homes {
				patterns = append(patterns, home+inHome)
			}
		} else {
			patterns = append(patterns, place)
		}
	}
	var paths []string
	for _, pattern := range patterns {
		pattern = variable.ReplaceAllString(pattern, "*")
		files, _ := filepath.Glob(pattern) // a bad pattern matches nothing
		inFolder, _ := filepath.Glob(filepath.Join(pattern, "*.sieve"))
		paths = slices.Concat(paths, files, inFolder)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if text := readScript(path); text != "" {
			scripts = append(scripts, script{path, sieveComment.ReplaceAllString(text, ""), slices.Contains(patterns, path)})
		}
	}
	return scripts
}

// readScript reads a user's file, which may be anything at all.
func readScript(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxScript)) // what cannot be read gives no finding
	return string(text)
}

// scriptsWith names the scripts that a test is true of, or returns "".
func (e *exam) scriptsWith(test func(text string) bool) string {
	var paths []string
	for _, s := range e.scripts {
		if test(s.text) {
			paths = append(paths, s.path)
		}
	}
	const shown = 5
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
	}
	return strings.Join(paths, ", ")
}

// sieveScore finds rules that compare our score as i;ascii-numeric, which takes
// whatever does not start with a digit for infinity (RFC 4790, section 9.1).
func (e *exam) sieveScore() []Finding {
	header := e.Config.Policy.HeaderPrefix + "Score"
	quoted := strings.ToLower(`"` + header + `"`)
	guard := regexp.MustCompile(regexp.QuoteMeta(quoted) + `[\s\[\]]*"\^?-\*?"`)
	paths := e.scriptsWith(func(text string) bool {
		return slices.ContainsFunc(strings.Split(strings.ToLower(text), "{"), func(test string) bool {
			return strings.Contains(test, quoted) && strings.Contains(test, ":value") && strings.Contains(test, `"i;ascii-numeric"`) && !guard.MatchString(test)
		})
	})
	if paths == "" {
		return nil
	}
	f := Finding{
		Level: Problem,
		Text:  "Sieve takes a negative " + header + " for infinity, so the rule on it in " + paths + " treats good mail as spam, in shadow mode too.",
		Note:  `To keep the header's name, put each such test into allof (not header :matches "` + header + `" "-*", TEST).`,
	}
	// A node without a milter has no say in what the headers are called.
	if !e.Config.ReportsOnly() && strings.EqualFold(e.Config.Policy.HeaderPrefix, policy.Default().HeaderPrefix) {
		f.Fix = e.setOtherPrefix()
		f = e.thenReload(f)
	}
	return []Finding{f}
}

// sieveKeep finds users who think that "keep" shields a sender from our script.
func (e *exam) sieveKeep() []Finding {
	paths := e.scriptsWith(keepAndStop.MatchString)
	if paths == "" || !slices.ContainsFunc(e.scripts, script.isOurs) {
		return nil
	}
	return []Finding{{
		Level: Advice,
		Text:  `After the "keep; stop;" in ` + paths + ", Sieve goes on to " + filingScript + ", so tagged mail still lands in Junk.",
		Note:  `Write fileinto "INBOX"; in place of keep; to have the user's rule win.`,
	}}
}

func (s script) isOurs() bool { return s.named && filepath.Base(s.path) == filingScript }

// sievePrefix finds our own script left behind by a change of header_prefix.
func (e *exam) sievePrefix() []Finding {
	prefix := e.Config.Policy.HeaderPrefix
	fix := e.editFilingScript(prefix)
	if fix == "" {
		return nil
	}
	return []Finding{{Level: Problem, Text: filingScript + " does not look at " + prefix + "Verdict, so no spam is filed into Junk.", Fix: fix}}
}

// editFilingScript has our script test the headers with a prefix, if it does not yet.
func (e *exam) editFilingScript(prefix string) (fix string) {
	for _, s := range e.scripts {
		if old := testedPrefix.FindStringSubmatch(s.text); s.isOurs() && old != nil && !strings.EqualFold(old[1], prefix) {
			fix = chain(fix, command("sed", "-i", "-E", `s/"[^" ]*(Flag|Verdict)"/"`+prefix+`\1"/`, s.path), command("sievec", s.path))
		}
	}
	return fix
}

// setOtherPrefix leaves the X-Spam- headers to others.
func (e *exam) setOtherPrefix() string {
	return chain(e.setConfig("header_prefix", otherPrefix), e.editFilingScript(otherPrefix))
}
