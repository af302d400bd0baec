package corpus

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"bayesmilter/internal/testenv"
)

func splitMbox(t rapid.TB, box string) []string {
	var messages []string
	for raw, err := range rawMessages(context.Background(), findNamed(nil, file{}), iotest.HalfReader(strings.NewReader(box))) {
		if err != nil {
			t.Fatal(err)
		}
		messages = append(messages, string(raw.Data))
	}
	return messages
}

// writeMbox writes the mboxrd form, which can hold any message.
func writeMbox(messages []string) string {
	needsQuote := regexp.MustCompile(`(?m)^>*From `)
	var box strings.Builder
	for _, m := range messages {
		box.WriteString(fromLine + needsQuote.ReplaceAllString(m, ">$0") + "\n")
	}
	return box.String()
}

func TestMboxDialects(t *testing.T) {
	a, b := message("a"), message("b")
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	prose := a + "\nFrom what I hear\nNote: it rains\n\nFrom 9:30 until 2025\nwe wait\n"
	for name, test := range map[string]struct {
		box  string
		want []string
	}{
		"one message":        {fromLine + a, []string{a}},
		"CRLF":               {crlf(fromLine + a + "\n" + fromLine + b + "\n"), []string{crlf(a), crlf(b)}},
		"CR":                 {strings.ReplaceAll(fromLine+a+"\n"+fromLine+b, "\n", "\r"), []string{a, b}},
		"no empty line":      {fromLine + a + fromLine + b, []string{a, b}},
		"empty lines above":  {"\n\n" + fromLine + a + "\n" + fromLine + b, []string{a, b}},
		"byte order mark":    {"\ufeff" + fromLine + a + "\n" + fromLine + b, []string{a, b}},
		"Thunderbird":        {"From - Mon Jan 01 09:30:00 2024\n" + a + "\nFrom \n" + b, []string{a, b}},
		"Gmail":              {fromLine + a + "\nFrom 17@xxx Mon Jan 01 09:30:00 +0000 2024\n" + b, []string{a, b}},
		"Mailman":            {fromLine + a + "\nFrom ann at example.org  Mon Jan  1 09:30:00 2024\n" + b, []string{a, b}},
		"unquoted prose":     {fromLine + prose, []string{prose}},
		"no final newline":   {fromLine + a + "end", []string{a + "end"}},
		"not an mbox":        {a + "\n" + fromLine + b + ">From me\n", []string{a + "\n" + fromLine + b + ">From me\n"}},
		"obsolete From":      {"From : ann@example.org\n" + a, []string{"From : ann@example.org\n" + a}},
		"a line past buffer": {fromLine + a + strings.Repeat("x", headBytes) + fromLine + b, []string{a + strings.Repeat("x", headBytes) + fromLine + b}},
	} {
		if got := splitMbox(t, test.box); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %.300q, want %.300q", name, got, test.want)
		}
	}
}

func TestMboxEntriesThatNoClientShowsAreSkipped(t *testing.T) {
	enter(t, map[string]string{"box": writeMbox([]string{
		"X-IMAP: 1 2\n" + message("internal data"),
		"X-Mozilla-Status: 0009\n" + message("moved to Junk"),
		"X-Status: AD\n" + message("deleted"),
		"X-Mozilla-Status: 0001\nX-Status: Delivered\n" + message("live") + "X-Status: D\n",
	})})
	items, err := read(Sources{Ham: []string{"box"}})
	testenv.Check(t, err)
	expect(t, items, "box#1 ham ("+skipInternal+")", "box#2 ham (marked as deleted)", "box#3 ham (marked as deleted)", "box#4 ham live")
}

func TestAnyMessagesSurviveAnMbox(t *testing.T) {
	line := rapid.SampledFrom([]string{"\n", "\r\n", fromLine, ">" + fromLine, ">>From x\n", "From \n", "Subject: x\n", "> quoted\n", "text\n"})
	rapid.Check(t, func(t *rapid.T) {
		var want []string
		for _, body := range rapid.SliceOfN(rapid.SliceOf(line), 1, 5).Draw(t, "bodies") {
			want = append(want, "Subject: s\n\n"+strings.Join(body, ""))
		}
		if got := splitMbox(t, writeMbox(want)); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzMbox(f *testing.F) {
	f.Add(manyMessages(3))
	f.Add("\r\nFrom \r\nA: b\r\n\r\n>>From x\r\n\r\nFrom -\r\nX-Status: D\r\n")
	f.Fuzz(func(t *testing.T, data string) {
		if read := strings.Join(splitMbox(t, fromLine+data), ""); len(read) > len(fromLine+data) {
			t.Errorf("%d bytes gave %d", len(data), len(read))
		}
		want := []string{"Subject: s\n\n" + data + "\n", message("next")}
		if got := splitMbox(t, writeMbox(want)); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
