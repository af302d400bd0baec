package classify

import (
	"errors"
	"fmt"
	"io"
	"math"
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
			if frequency, ok := parseFrequency(rest[0]); ok {
				word.Frequency, rest = frequency, rest[1:]
			}
		}
		if len(rest) > 1 || len(rest) == 1 && !isPartOfSpeech(rest[0]) {
			return fmt.Errorf("what follows %q is not a frequency: write one word a line, and after it plain digits or nothing", word.Text)
		}
		words = append(words, word)
		return word.validate()
	})
	return words, err
}

// parseFrequency also reads 1200.0 and 1.2E+03, as spreadsheets write them, but
// not 1.200 or 35.000, whose point may group thousands.
func parseFrequency(field string) (int, bool) {
	if strings.Contains(strings.ToUpper(field), "E+") {
		f, err := strconv.ParseFloat(field, 32)
		return int(min(f, math.MaxInt32)), err == nil
	}
	n, err := strconv.Atoi(strings.TrimSuffix(field, ".0"))
	return n, err == nil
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
