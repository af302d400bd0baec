package config

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"bayesmilter/classify"
)

// vocabulary is where the word lists of [Config.Features] came from.
type vocabulary struct {
	dictionary    string
	stopWordsFile string
	stopWords     []string // written in the config
	fileWords     []string // read from stopWordsFile
}

func (c *Config) readDictionary() (err error) {
	if c.Features.Dictionary, err = readWords(c.vocabulary.dictionary, classify.ParseDictionary); err != nil {
		return err
	}
	return c.Features.Validate()
}

func (c *Config) readStopWords() (err error) {
	if c.vocabulary.fileWords, err = readWords(c.vocabulary.stopWordsFile, classify.ParseStopWords); err != nil {
		return err
	}
	return c.mergeStopWords()
}

func (c *Config) mergeStopWords() error {
	c.Features.StopWords = slices.Concat(c.vocabulary.stopWords, c.vocabulary.fileWords)
	return c.Features.Validate()
}

func readWords[T any](path string, parse func(io.Reader) ([]T, error)) ([]T, error) {
	if path == "" {
		return nil, nil
	}
	data, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; name a readable file (a relative path starts from the config's folder)", err)
	}
	words, err := parse(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return words, nil
}
