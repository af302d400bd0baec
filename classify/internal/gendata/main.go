// Command gendata writes the dictionaries and the Traditional-to-Simplified map
// that package classify embeds. It runs in that package's folder, by
// `go generate`, and needs Debian's unicode-data and scowl.
package main

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Rarer words cost start-up time and memory, and change few cuts.
const minFrequency = 100

func main() {
	unihan := flag.String("unihan", "/usr/share/unicode/Unihan_Variants.txt.bz2", "Unihan's list of variants")
	scowl := flag.String("scowl", "/usr/share/dict/scowl", "the folder of SCOWL's word lists")
	flag.Parse()
	if err := errors.Join(writeChinese(*unihan), writeEnglish(*scowl)); err != nil {
		log.Fatal(err)
	}
}

// writeEnglish keeps the two commonest of SCOWL's classes of words.
func writeEnglish(scowl string) error {
	words := map[string]int{}
	for class, frequency := range map[string]int{"10": 1000, "20": 100} {
		for _, spelling := range []string{"english", "american", "british"} {
			text, err := os.ReadFile(filepath.Join(scowl, spelling+"-words."+class))
			if err != nil {
				return err
			}
			for word := range strings.FieldsSeq(string(text)) {
				if len(word) > 1 && !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
					words[word] = max(words[word], frequency)
				}
			}
		}
	}
	return writeWords("data/english.txt", words)
}

func writeWords(path string, words map[string]int) error {
	var lines []byte
	for _, word := range slices.Sorted(maps.Keys(words)) {
		lines = fmt.Appendf(lines, "%s %d\n", word, words[word])
	}
	return os.WriteFile(path, lines, 0o644)
}

func writeChinese(unihan string) error {
	simplified, err := readVariants(unihan)
	if err != nil {
		return err
	}
	words, err := readWords(simplified)
	if err != nil {
		return err
	}
	var pairs bytes.Buffer
	for _, r := range slices.Sorted(maps.Keys(simplified)) {
		fmt.Fprintf(&pairs, "%c%c\n", r, simplified[r])
	}
	if err := os.WriteFile("data/simplified.txt", pairs.Bytes(), 0o644); err != nil {
		return err
	}
	return writeWords("data/dictionary.txt", words)
}

// readVariants maps each Traditional character to its Simplified form. It
// keeps to the Basic Multilingual Plane, where the characters of mail are.
func readVariants(path string) (map[rune]rune, error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	simplified := map[rune]rune{}
	lines := bufio.NewScanner(bzip2.NewReader(bytes.NewReader(packed)))
	for lines.Scan() {
		fields := strings.Fields(lines.Text())
		if len(fields) < 3 || fields[1] != "kSimplifiedVariant" {
			continue
		}
		var from, to rune
		for _, variant := range fields[2:] {
			if _, err := fmt.Sscanf(fields[0]+" "+variant, "U+%X U+%X", &from, &to); err != nil {
				return nil, fmt.Errorf("%s: %q: %w", path, lines.Text(), err)
			}
			if from != to && max(from, to) <= 0xFFFF {
				simplified[from] = to
				break
			}
		}
	}
	// Folding twice must change nothing more, so follow the few chains.
	for from, to := range simplified {
		if further, ok := simplified[to]; ok {
			simplified[from] = further
		}
	}
	return simplified, lines.Err()
}

// readWords returns the common Han words of gse's dictionary, folded.
func readWords(simplified map[rune]rune) (map[string]int, error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/go-ego/gse").Output()
	if err != nil {
		return nil, fmt.Errorf("finding gse: %w", err)
	}
	text, err := os.ReadFile(filepath.Join(string(bytes.TrimSpace(dir)), "data/dict/zh/s_1.txt"))
	if err != nil {
		return nil, err
	}
	fold := func(r rune) rune {
		if to, ok := simplified[r]; ok {
			return to
		}
		return r
	}
	notHan := func(r rune) bool { return !unicode.Is(unicode.Han, r) }
	words := map[string]int{}
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		if len(fields) < 2 || utf8.RuneCountInString(fields[0]) < 2 || strings.ContainsFunc(fields[0], notHan) {
			continue
		}
		frequency, err := strconv.Atoi(fields[1])
		if err != nil {
			return nil, err
		}
		if word := strings.Map(fold, fields[0]); frequency >= minFrequency {
			words[word] = max(words[word], frequency)
		}
	}
	return words, nil
}
