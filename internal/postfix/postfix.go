// Package postfix talks to the Postfix on this machine: it reads its
// configuration and its hold queue, and runs its commands. It knows nothing of
// scores or verdicts.
package postfix

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/mail"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ErrNotInstalled means that Postfix's commands are not on this machine.
var ErrNotInstalled = errors.New("no Postfix is installed here")

// An Instance is one Postfix, known by its configuration directory.
type Instance struct {
	// ConfigDir holds main.cf. If it is empty, Postfix chooses as it does for
	// its own commands: $MAIL_CONFIG, or else its default.
	ConfigDir string
}

// Dir returns the configuration directory that commands must be told of, or ""
// if they find it by themselves in any environment.
func (in Instance) Dir() string {
	if in.ConfigDir != "" {
		return in.ConfigDir
	}
	return os.Getenv("MAIL_CONFIG")
}

// configured returns an error if there is no main.cf. postconf would say so
// too, but like every Postfix program it sleeps for a second before it fails.
func (in Instance) configured(ctx context.Context) error {
	dir := in.Dir()
	if dir == "" {
		builtIn, err := in.run(ctx, "postconf", "-dh", "config_directory")
		if err != nil {
			return err
		}
		dir = strings.TrimSpace(builtIn)
	}
	_, err := os.Stat(filepath.Join(dir, "main.cf"))
	return err
}

// Submit hands Postfix a mail for one recipient. It has the null sender, so it
// brings back neither a bounce nor an automatic reply.
func (in Instance) Submit(ctx context.Context, recipient string, content io.Reader) error {
	_, err := in.pipe(ctx, content, "sendmail", "-i", "-f", "<>", "--", quoteAddress(recipient))
	return err
}

// quoteAddress keeps sendmail from reading an address as a list of them.
func quoteAddress(address string) string { return (&mail.Address{Address: address}).String() }

// run runs one of Postfix's commands, without a shell, and returns its output.
func (in Instance) run(ctx context.Context, name string, args ...string) (string, error) {
	return in.pipe(ctx, nil, name, args...)
}

// pipe is run with input.
func (in Instance) pipe(ctx context.Context, input io.Reader, name string, args ...string) (string, error) {
	path, err := lookPath(name)
	if err != nil {
		return "", err
	}
	if dir := in.Dir(); dir != "" {
		option := "-c"
		if name == "sendmail" {
			option = "-C"
		}
		args = append([]string{option, dir}, args...)
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, &stdout, &stderr
	if err := cmd.Run(); err != nil {
		// Warnings come first; the last line is the one that ended the command.
		said := strings.TrimSpace(stderr.String())
		said = cmp.Or(said[strings.LastIndexByte(said, '\n')+1:], name+": "+err.Error())
		return "", &commandError{said, cmd.ProcessState.ExitCode()}
	}
	return stdout.String(), nil
}

// A commandError is a command's failure, in its own words if it had any.
type commandError struct {
	said   string
	status int // -1 if it did not start, or was killed
}

func (e *commandError) Error() string { return e.said }

// lookPath also tries the sbin directories, which cron and ordinary users do
// not have on their PATH.
func lookPath(name string) (string, error) {
	for _, file := range []string{name, filepath.Join("/usr/sbin", name), filepath.Join("/usr/local/sbin", name)} {
		if path, err := exec.LookPath(file); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: %s was not found", ErrNotInstalled, name)
}
