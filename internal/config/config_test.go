package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"bayesmilter/classify"
	"bayesmilter/internal/policy"
	"bayesmilter/mime"
)

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// loadEverything loads a config in which no key has its default.
func loadEverything(t *testing.T) (c *Config, dir string) {
	t.Helper()
	dir = t.TempDir()
	write(t, dir, "words.txt", "云盘 500\n")
	write(t, dir, "stop.txt", "cheers\n")
	c, err := Load(write(t, dir, "b.toml", read(t, "testdata/everything.toml")))
	if err != nil {
		t.Fatal(err)
	}
	return c, dir
}

func TestEveryKeyReachesItsField(t *testing.T) {
	c, dir := loadEverything(t)
	p := c.Policy
	for _, pair := range [][2]any{
		{c.Listen, "unix:/run/b/milter.sock"},
		{c.SocketMode, fs.FileMode(0o666)},
		{c.SocketGroup, "postfix"},
		{c.StateDir, dir + "/state"},
		{c.Reading, mime.Options{FallbackCharset: "big5", HeaderPrefix: "X-Bayes-", SubjectTag: "[垃圾]", AuthservID: "mx.example.org"}},
		{c.Features, classify.Settings{
			Dictionary: []classify.Word{{Text: "云盘", Frequency: 500}}, GeneralStopWords: true, StopWords: []string{"regards", "cheers"},
			Ignore: []string{"received:*"}, Smoothing: 2, Prior: 0.4, MinDocuments: 3, MaxDocumentShare: 0.9,
		}},
		{p.Rule, policy.Rule{EnforcePercent: 25, Thresholds: policy.Thresholds{Tag: policy.At(4), Quarantine: policy.At(9.5), Reject: policy.At(20)}}},
		{fmt.Sprint(p.TrustedNetworks), "[10.0.0.0/8 ::1/128]"},
		{p.AuthservID, "mx.example.org"},
		{p.Blocked, policy.Quarantine},
		{p.Reply, policy.Reply{Code: 554, Enhanced: "5.7.0", Text: `No "spam", please`}},
		{fmt.Sprint(p.Lists.Entries()), "[allow example.net allow 192.0.2.0/24 allow fax@example.org (unverified) " +
			"vip ann@example.net vip bob@example.net (unverified) block bad.example]"},
		{c.Learning, Learning{5000, 1500e6, 365, 7, "/run/b/report.sock", "vmail"}},
		{c.History, History{90, 64 << 20, "all"}},
		{c.Limits, Limits{300}},
		{c.Quarantine, Quarantine{"postmaster@example.org", "zh", 30}},
		{c.Postfix, Postfix{"/etc/postfix-in", "/run/b/helper.sock"}},
		{c.Console, Console{"[::1]:9000"}},
		{c.Cluster, Cluster{"rediss://redis.example.org:6380/2", dir + "/password", "/etc/b/ca.pem", true}},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("got %+v, want %+v", pair[0], pair[1])
		}
	}
	defaults := Default().settings()
	for i, s := range c.settings() {
		if s.show() == defaults[i].show() {
			t.Errorf("%s has its default; give it another value in everything.toml", s.key)
		}
	}
}

func TestEffectiveConfigLoadsToTheSame(t *testing.T) {
	everything, _ := loadEverything(t)
	for _, c := range []*Config{everything, parse(t, "")} {
		again, err := Parse(c.Path, []byte(c.Effective()))
		if err != nil || !reflect.DeepEqual(again, c) {
			t.Errorf("%v:\n%s\ngives\n%s", err, c, again)
		}
	}
}

func TestOtherSpellingsGiveTheSameConfig(t *testing.T) {
	clean := "shadow = false\nsocket_mode = \"0666\"\n[actions]\ntag = 6.0\n[history]\ndays = 9\nkeep_text = \"all\"\nmax_size = \"5 MB\"\n"
	for _, text := range []string{
		"\ufeff" + clean,
		strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.TrimSpace(clean),
		"shadow=false\nsocket_mode=0o666\nactions.tag=6\nhistory={days=9.0, keep_text='ALL', max_size=5_000_000}",
		"\tshadow = false # now\n\nsocket_mode = '666'\n[ actions ]\n\"tag\" = 6\n[history]\ndays = 9\nkeep_text = 'all'\nmax_size = '5mb'",
	} {
		if got, want := parse(t, text), parse(t, clean); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives\n%s", text, got)
		}
	}
}

func TestRulesInheritWhateverTheOrderOfTables(t *testing.T) {
	p := parse(t, `enforce_percent = 10
[recipients."Sales@Example.org"]
quarantine = false
[recipients."pilot@example.net"]
shadow = false
[recipients."@example.org"]
shadow = false
quarantine = 12
[actions]
tag = 6`).Policy
	tag := policy.Thresholds{Tag: policy.At(6)}
	want := map[string]policy.Rule{
		"example.org":       {EnforcePercent: 10, Thresholds: policy.Thresholds{Tag: policy.At(6), Quarantine: policy.At(12)}},
		"sales@example.org": {EnforcePercent: 10, Thresholds: tag},
		"pilot@example.net": {EnforcePercent: 100, Thresholds: tag},
	}
	if !reflect.DeepEqual(p.Recipients, want) || !p.Shadow {
		t.Errorf("got %+v", p.Recipients)
	}
}

func TestStateFolderWithoutAConfig(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "none.toml")
	present := write(t, t.TempDir(), "b.toml", "")
	t.Setenv("HOME", "/home/ann")
	for _, c := range []struct {
		path, xdg string
		root      bool
		want      string
	}{
		{missing, "/xdg", true, "/var/lib/bayesmilter"},
		{missing, "/xdg", false, "/xdg/bayesmilter"},
		{missing, "", false, "/home/ann/.local/state/bayesmilter"},
		{missing, "relative", false, "/home/ann/.local/state/bayesmilter"},
		{present, "/xdg", false, "/var/lib/bayesmilter"},
	} {
		t.Setenv("XDG_STATE_HOME", c.xdg)
		if got, err := loadDefault(c.path, c.root); err != nil || got.StateDir != c.want {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}

func TestNamedFileMustBeThereAndOfSaneSize(t *testing.T) {
	dir := t.TempDir()
	if _, err := Load(filepath.Join(dir, "none.toml")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing: got %v", err)
	}
	huge := write(t, dir, "huge.toml", "")
	if err := os.Truncate(huge, maxFile+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(huge); err == nil || !strings.Contains(err.Error(), "larger than 16 MiB") {
		t.Errorf("huge: got %v", err)
	}
}

func TestReloadKeepsExactlyTheKeysThatNeedARestart(t *testing.T) {
	running := Default()
	next, _ := loadEverything(t)
	want := strings.Fields(`listen socket_mode socket_group state_dir learning.report_socket learning.report_group
		postfix.helper_socket console.listen cluster.url cluster.password_file cluster.ca_file cluster.allow_plaintext`)
	if got := running.NeedsRestart(next); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	before, after := running.settings(), next.settings()
	for i, s := range running.Reloaded(next).settings() {
		source := after[i]
		if s.restart {
			source = before[i]
		}
		if s.show() != source.show() {
			t.Errorf("%s is %s after a reload, want %s", s.key, s.show(), source.show())
		}
	}
}

func TestNotesPointOutSurprises(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "",
		"shadow = false\nenforce_percent = 10": "",
		"enforce_percent = 10":                 "enforce_percent has no effect while shadow is true",
		"recipients.'example.org'.shadow = false":                       "shadow is true, but [recipients] tables override it: shadow; enforce for example.org",
		"cluster = {url = 'redis://192.0.2.1', allow_plaintext = true}": "lessons hold mail text, and travel to Redis unencrypted",
	} {
		if got := strings.Join(parse(t, text).Notes(), "\n"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestRedisPasswordIsNeverPrinted(t *testing.T) {
	for _, url := range []string{
		`"redis://:s3cret@127.0.0.1"`, `"rediss://ann:s3cret@example.org/1"`, `"redis://s3cret@localhost"`,
		`"unix:///run/r.sock?password=s3cret"`, `"redis://:s3cret@example.org"`, `"redis://:s3cret%@localhost"`,
		`"redis://localhost:1/s3cret@localhost"`, `"redis://localhost:1#s3cret@localhost"`, `"redis://localhost:1?s3cret@localhost"`,
		`"redis://localhost:s3cret"`, `"s3cret@localhost"`, `"s3cret:x@localhost"`, `redis://:s3cret@localhost`,
		`"redis://:s3cret@localhost`, `["redis://:s3cret@localhost"]`,
	} {
		c, err := Parse("b.toml", []byte("[cluster]\nurl = "+url))
		printed := fmt.Sprint(err)
		if err == nil {
			printed = fmt.Sprintf("%s %+v %v", c.Effective(), *c, c.Cluster)
		}
		if strings.Contains(printed, "s3cret") {
			t.Errorf("%s is printed: %s", url, printed)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("shadow = false\n[actions]\ntag = 4\nreject_reply = '550 no'\n[lists]\nblock = ['a@b.example', '::1']")
	f.Add("[recipients.'example.org']\ntag = false\n[[x]]\ny = [{z = 1}, [2]]\n[cluster]\nurl = 'redis://localhost'")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "features") {
			return // these keys open files
		}
		c, err := Parse("/b.toml", []byte(text))
		if err == nil {
			_, err = Parse("/b.toml", []byte(c.Effective()))
			if err != nil {
				t.Fatalf("the effective config does not load: %v", err)
			}
		} else if e, ok := errors.AsType[*Error](err); !ok || e.Line < 1 || e.Line > 1+strings.Count(text, "\n") {
			t.Fatalf("no line in %v", err)
		}
	})
}

// Every command reads the config, so a large one must not make them slow.
func BenchmarkParse(b *testing.B) {
	var lists, recipients strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&lists, "'u@d%d.example',\n'172.16.%d.%d',\n", i, i/256, i%256)
	}
	for i := range 1000 {
		fmt.Fprintf(&recipients, "[recipients.'d%d.example']\nshadow = false\ntag = 6\n", i)
	}
	for name, text := range map[string]string{
		"empty":           "",
		"10000 entries":   "lists.allow_unverified = [" + lists.String() + "]",
		"1000 recipients": recipients.String(),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse("/b.toml", []byte(text)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestHistoryIsTurnedOffByFalse(t *testing.T) {
	c, err := Parse("b.toml", []byte("[history]\ndays = false"))
	if err != nil || c.History.Days != 0 || retention(&c.History.Days).show() != "false" {
		t.Errorf("got %+v, %v", c, err)
	}
}
