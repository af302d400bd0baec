package config

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"bayesmilter/internal/policy"
)

// A value ties a field of the [Config] to its form in TOML.
type value struct {
	read func(raw any) error // checks what the decoder gave, and sets the field
	show func() string
}

// A typeError names the kind of value that a key takes. Its remedy is the
// key's example.
type typeError string

func (e typeError) Error() string { return "this must be " + string(e) }

// then adds a check of the value once it is set.
func (v value) then(check func() error) value {
	return value{show: v.show, read: func(raw any) error {
		if err := v.read(raw); err != nil {
			return err
		}
		return check()
	}}
}

func boolean(field *bool) value {
	return value{
		show: func() string { return strconv.FormatBool(*field) },
		read: func(raw any) error {
			b, ok := raw.(bool)
			if !ok {
				return typeError("true or false, without quotes")
			}
			*field = b
			return nil
		},
	}
}

func asNumber(raw any) (float64, bool) {
	switch n := raw.(type) {
	case int64:
		return float64(n), true
	case float64:
		return n, !math.IsNaN(n) && !math.IsInf(n, 0)
	}
	return 0, false
}

func number(field *float64) value {
	return value{
		show: func() string { return strconv.FormatFloat(*field, 'f', -1, 64) },
		read: func(raw any) error {
			n, ok := asNumber(raw)
			if !ok {
				return typeError("a number, without quotes")
			}
			*field = n
			return nil
		},
	}
}

func whole(field *int, least, most int) value {
	return value{
		show: func() string { return strconv.Itoa(*field) },
		read: func(raw any) error {
			n, ok := asNumber(raw)
			if !ok || n != math.Trunc(n) || n < float64(least) || n > float64(most) {
				return typeError(fmt.Sprintf("a whole number from %d to %d", least, most))
			}
			*field = int(n)
			return nil
		},
	}
}

// retention is a number of days, or false for none, which sets the field to 0.
// It refuses a written 0: elsewhere that means "for ever", and here it would
// erase everything.
func retention(field *int) value {
	days := whole(field, 1, maxDays)
	return value{
		show: func() string {
			if *field == 0 {
				return "false"
			}
			return days.show()
		},
		read: func(raw any) error {
			if raw == false {
				*field = 0
			} else if days.read(raw) != nil {
				return typeError(fmt.Sprintf("a whole number from 1 to %d, or false to keep nothing and erase what is stored", maxDays))
			}
			return nil
		},
	}
}

// maxThreshold is the score of GTUBE, which must reach every action.
const maxThreshold = 1000

func threshold(field *policy.Threshold) value {
	return value{
		show: func() string {
			if !field.On {
				return "false"
			}
			return field.String()
		},
		read: func(raw any) error {
			n, ok := asNumber(raw)
			switch {
			case raw == false:
				*field = policy.Threshold{}
			case ok && math.Abs(n) <= maxThreshold:
				*field = policy.At(n)
			default:
				return typeError(fmt.Sprintf("a score from -%[1]d to %[1]d without quotes, or false for off", maxThreshold))
			}
			return nil
		},
	}
}

// minSize refuses a size whose unit was forgotten, which would evict everything.
const minSize = 1e6

func size(field *int64) value {
	return value{
		show: func() string {
			short := strings.Replace(humanize.Bytes(uint64(*field)), ".0 ", " ", 1)
			if n, _ := humanize.ParseBytes(short); n == uint64(*field) {
				return quote(short)
			}
			return strconv.FormatInt(*field, 10)
		},
		read: func(raw any) error {
			n, _ := asNumber(raw)
			// ParseBytes would read "1,5 GB" as 15 GB.
			if s, ok := raw.(string); ok && !strings.Contains(s, ",") {
				parsed, _ := humanize.ParseBytes(s)
				n = float64(parsed)
			}
			if n < minSize || n > 1e15 {
				return typeError("a size of at least 1 MB, with its unit and no comma")
			}
			*field = int64(n)
			return nil
		},
	}
}

// permissions also takes TOML's own octal, 0o660, but not a decimal 660.
func permissions(field *fs.FileMode) value {
	return value{
		show: func() string { return fmt.Sprintf(`"%04o"`, uint32(*field)) },
		read: func(raw any) error {
			mode, _ := raw.(int64)
			if s, ok := raw.(string); ok {
				mode, _ = strconv.ParseInt(s, 8, 0)
			}
			if mode < 0o600 || mode > 0o777 {
				return typeError("an octal mode in quotes that lets the owner read and write")
			}
			*field = fs.FileMode(mode)
			return nil
		},
	}
}

// parsed is a field of any type that the file gives as a string.
func parsed[T any](field *T, parse func(string) (T, error)) value {
	return value{
		show: func() string { return quote(fmt.Sprint(*field)) },
		read: func(raw any) (err error) {
			s, ok := raw.(string)
			if !ok {
				return typeError("text in quotes")
			}
			*field, err = parse(s)
			return err
		},
	}
}

func verbatim(s string) (string, error) { return s, nil }

func text(field *string) value { return parsed(field, verbatim) }

func oneOf(choices ...string) func(string) (string, error) {
	return func(s string) (string, error) {
		if !slices.Contains(choices, strings.ToLower(s)) {
			return "", fmt.Errorf(`%q is not a choice; use one of "%s"`, s, strings.Join(choices, `", "`))
		}
		return strings.ToLower(s), nil
	}
}

// orOff lets the empty string stand for "off".
func orOff(parse func(string) (string, error)) func(string) (string, error) {
	return func(s string) (string, error) {
		if s == "" {
			return "", nil
		}
		return parse(s)
	}
}

// list is an array of strings, each of which is parsed.
func list[T any](field *[]T, parse func(string) (T, error)) value {
	return value{
		show: func() string {
			items := make([]string, len(*field))
			for i, item := range *field {
				items[i] = quote(fmt.Sprint(item))
			}
			if line := "[" + strings.Join(items, ", ") + "]"; len(line) <= 80 {
				return line
			}
			return "[\n  " + strings.Join(items, ",\n  ") + ",\n]"
		},
		read: func(raw any) error {
			items, ok := raw.([]any)
			if !ok {
				return typeError("a list in [square brackets]")
			}
			*field = nil
			for i, item := range items {
				s, ok := item.(string)
				if !ok {
					return itemError{i, errors.New("each item must be text; put it in quotes, with nothing around it")}
				}
				v, err := parse(s)
				if err != nil {
					return itemError{i, err}
				}
				*field = append(*field, v)
			}
			return nil
		},
	}
}
