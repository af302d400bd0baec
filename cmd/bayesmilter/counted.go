package main

import "github.com/dustin/go-humanize/english"

// counted writes a number with its noun: "1 lesson", "2 lessons".
func counted[N int | int64](n N, noun string) string { return english.Plural(int(n), noun, "") }
