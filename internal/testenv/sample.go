package testenv

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

// Sample returns the nth made-up message. Odd ones read as spam.
func Sample(n int) string {
	vocabulary := [2][]string{
		strings.Fields("agenda minutes patch review budget lunch draft release schedule meeting 会议 项目 please today"),
		strings.Fields("cheap pills winner lottery bonus casino discount urgent prize offer 发票 优惠 please today"),
	}[n%2]
	random := rand.New(rand.NewPCG(uint64(n), 1))
	var words []string
	for range 30 {
		words = append(words, vocabulary[random.IntN(len(vocabulary))])
	}
	return fmt.Sprintf("From: sender%d@example.org\nSubject: about %s\nMessage-ID: <%d@example.org>\nContent-Type: text/plain; charset=utf-8\n\n%s\n",
		n%7, words[0], n, strings.Join(words, " "))
}

// SampleFolders writes the samples from up to to, and returns train's flags for them.
func SampleFolders(t testing.TB, from, to int) []string {
	dir := Dir(t)
	for n := from; n < to; n++ {
		WriteFile(t, filepath.Join(dir, []string{"ham", "spam"}[n%2], fmt.Sprint(n, ".eml")), Sample(n))
	}
	return []string{"--ham", filepath.Join(dir, "ham"), "--spam", filepath.Join(dir, "spam")}
}
