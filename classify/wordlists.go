package classify

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxListBytes  = 16 << 20
	maxWordLength = 16 // in characters
)

// ParseDictionary reads a word a line, each with an optional frequency and
// part of speech, as gse and jieba write them. Spaces, tabs, commas or
// semicolons may separate these. A line that starts with # is a comment.
func ParseDictionary(r io.Reader) ([]Word, error) {
	var words []Word
	err := readList(r, func(fields []string) error {
		word := Word{Text: fields[0]}
		rest := fields[1:]
		if len(rest) > 0 {
			if frequency, err := strconv.Atoi(rest[0]); err == nil {
				word.Frequency, rest = frequency, rest[1:]
			}
		}
		if len(rest) > 1 || len(rest) == 1 && !isPartOfSpeech(rest[0]) {
			return fmt.Errorf("%q is not a frequency: write one word a line, and after it plain digits or nothing", strings.Join(fields[1:], " "))
		}
		words = append(words, word)
		return word.validate()
	})
	return words, err
}

// isPartOfSpeech accepts the tags of gse and jieba, such as n, nz, nrfg and eng.
func isPartOfSpeech(field string) bool {
	_, notNumber := strconv.ParseFloat(field, 64) // NaN and inf are letters too
	return notNumber != nil && len(field) <= 4 && strings.Trim(strings.ToLower(field), "abcdefghijklmnopqrstuvwxyz") == ""
}

// ParseStopWords reads words that are separated by lines, spaces, tabs, commas
// or semicolons. A line that starts with # is a comment.
func ParseStopWords(r io.Reader) ([]string, error) {
	var words []string
	err := readList(r, func(fields []string) error {
		words = append(words, fields...)
		return nil
	})
	return words, err
}

func (w Word) validate() error {
	switch {
	case w.Frequency < 0 || w.Frequency > 1e9:
		return fmt.Errorf("the frequency of the dictionary word %q must be from 0 to 1000000000", w.Text)
	case !strings.ContainsFunc(w.Text, isHan):
		return fmt.Errorf("the dictionary word %q is not Chinese: other languages are cut at spaces, so remove it", w.Text)
	case utf8.RuneCountInString(w.Text) > maxWordLength:
		return fmt.Errorf("the dictionary word %q is longer than %d characters", w.Text, maxWordLength)
	}
	return nil
}

// readList hands over the fields of each line that has any.
func readList(r io.Reader, take func(fields []string) error) error {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, xunicode.BOMOverride(transform.Nop)), maxListBytes+1))
	if err != nil {
		return err
	}
	if len(data) > maxListBytes {
		return errors.New("the list is larger than 16 MB")
	}
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;|"，；、`, r) }
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n")
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return fmt.Errorf("line %d is not UTF-8 text: save the file as UTF-8", i+1)
		}
		fields := strings.FieldsFunc(line, isSeparator)
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		if err := take(fields); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}
