package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A keyboard gives single keys without Enter, from a terminal or a pipe.
type keyboard struct {
	keys  chan rune
	close func()
}

func openKeyboard(cmd *cobra.Command) (*keyboard, error) {
	k := &keyboard{keys: make(chan rune), close: func() {}}
	f, ok := cmd.InOrStdin().(*os.File)
	if !ok || !isTerminal(f) {
		go k.readWords(cmd.InOrStdin())
		return k, nil
	}
	// Not raw mode, which would also turn off Ctrl-C and the output's line ends.
	fd := int(f.Fd())
	before, err := term.GetState(fd)
	if err != nil {
		return nil, err
	}
	mode, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err != nil {
		return nil, err
	}
	mode.Lflag &^= unix.ICANON | unix.ECHO
	mode.Cc[unix.VMIN], mode.Cc[unix.VTIME] = 1, 0
	if err := unix.IoctlSetTermios(fd, unix.TCSETS, mode); err != nil {
		return nil, err
	}
	k.close = func() { _ = term.Restore(fd, before) }
	go k.readKeys(bufio.NewReader(f))
	return k, nil
}

// readWords ends at the first word that is not a single key, or else a mail
// piped in by mistake would press every s and h in it.
func (k *keyboard) readWords(in io.Reader) {
	defer close(k.keys)
	words := bufio.NewScanner(in)
	words.Split(bufio.ScanWords)
	for words.Scan() && len(words.Text()) == 1 {
		k.keys <- unicode.ToLower(rune(words.Text()[0]))
	}
}

func (k *keyboard) readKeys(in *bufio.Reader) {
	const escape, endOfInput = 0x1b, 0x04
	defer close(k.keys)
	for {
		key, _, err := in.ReadRune()
		switch {
		case err != nil || key == endOfInput:
			return
		case key == escape:
			// The Home key sends ESC [ H, which must not teach ham.
			_, _ = in.Discard(in.Buffered())
		case key == ' ':
			k.keys <- 'n'
		default:
			k.keys <- unicode.ToLower(key)
		}
	}
}

// next waits for one of the choices. The end of the input or a signal is 'q'.
func (k *keyboard) next(ctx context.Context, choices string) rune {
	for {
		select {
		case <-ctx.Done():
			return 'q'
		case key, open := <-k.keys:
			if !open {
				return 'q'
			}
			if strings.ContainsRune(choices, key) {
				return key
			}
		}
	}
}
