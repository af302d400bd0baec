package site

import (
	"context"
	"errors"
)

// OfferConsole names the source of sign-in links. Call it before commands are answered.
func (s *Site) OfferConsole(link func() (string, error)) { s.consoleLink = link }

// ConsoleLink returns a link that signs one browser in to the daemon's console.
func (s *Site) ConsoleLink(context.Context, None) (string, error) {
	switch {
	case s.access != Serve:
		return "", errors.New("the daemon serves the console, and is not running: start it with `systemctl start bayesmilter` or `bayesmilter serve`")
	case s.consoleLink == nil:
		return "", errors.New(`the console is off: set listen = "127.0.0.1:8898" under [console], and restart the daemon`)
	}
	return s.consoleLink()
}
