package corpus

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"bayesmilter/mime"
)

// Text reads an argument as plain text: stdin for "-", a file's content if it
// names one, or else the argument itself.
func Text(arg string, stdin io.Reader) (Item, error) {
	item, source := Item{Name: arg}, stdin
	if info, err := os.Stat(arg); arg != "-" && (err != nil || info.IsDir()) {
		item.Name, source = "text", strings.NewReader(arg)
	} else if arg != "-" {
		f, err := os.Open(arg)
		if err != nil {
			return item, err
		}
		defer f.Close()
		source = f
	}
	var u unwrapper
	err := u.openText(source)
	if err == nil {
		err = u.undoEditor()
	}
	if err == nil {
		item.Document, err = mime.ReadText(transform.NewReader(u.in, encoding.UTF8Validator))
	}
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return item, fmt.Errorf("%s is not UTF-8: convert it with iconv", item.Name)
	case err != nil:
		return item, fmt.Errorf("%s: %w", item.Name, err)
	}
	return item, nil
}
