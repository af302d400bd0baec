package console

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bayesmilter/internal/evidence"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

func sources(patterns ...string) map[string]string {
	all := map[string]string{}
	for _, pattern := range patterns {
		for _, name := range testenv.Must(filepath.Glob(pattern)) {
			if !strings.HasSuffix(name, "_test.go") {
				all[name] = string(testenv.Must(os.ReadFile(name)))
			}
		}
	}
	return all
}

func TestEveryMessageHasATranslationAndNoneIsLeftOver(t *testing.T) {
	call := regexp.MustCompile(`(?:[{(]t |\.T\()("(?:[^"\\]|\\.)*")?`)
	used := map[string]bool{}
	for name, source := range sources("*.go", "templates/*") {
		for _, match := range call.FindAllStringSubmatch(source, -1) {
			if match[1] != "" {
				used[testenv.Must(strconv.Unquote(match[1]))] = true
			} else if strings.HasSuffix(name, ".html") || match[0] == ".T(" {
				t.Errorf("%s translates something that is not a literal", name)
			}
		}
	}
	objections := []string{policy.Unverifiable}
	for _, source := range sources("../policy/*.go", "../site/*.go") {
		for _, match := range regexp.MustCompile(`\bObject\(("(?:[^"\\]|\\.)*")`).FindAllStringSubmatch(source, -1) {
			objections = append(objections, testenv.Must(strconv.Unquote(match[1])))
		}
	}
	for _, l := range loadLanguages()[1:] {
		wantTranslated(t, l.translations, slices.Collect(maps.Keys(used)))
		wantTranslated(t, l.phrases, evidence.Formats())
		wantTranslated(t, l.objections, objections)
	}
}

func wantTranslated(t *testing.T, translations map[string]string, used []string) {
	t.Helper()
	// What a translation must carry over unchanged.
	fixed := regexp.MustCompile("%[.0-9]*[a-z%]|`[^`]*`")
	kept := func(s string) []string { return slices.Sorted(slices.Values(fixed.FindAllString(s, -1))) }
	for _, english := range used {
		if translated := translations[english]; translated == "" || !slices.Equal(kept(english), kept(translated)) {
			t.Errorf("%q is translated as %q", english, translated)
		}
	}
	for english := range translations {
		if !slices.Contains(used, english) {
			t.Errorf("%q is translated, but not used", english)
		}
	}
}

func TestTemplatesHaveNoWordsOfTheirOwn(t *testing.T) {
	notWords := regexp.MustCompile(`(?s)<code>.*?</code>|<[^>]*>|bayesmilter`)
	for name, source := range sources("templates/*") {
		source = regexp.MustCompile(`(?s)\{\{.*?\}\}`).ReplaceAllString(source, "")
		if words := regexp.MustCompile(`[A-Za-z]{2,}`).FindAllString(notWords.ReplaceAllString(source, " "), -1); words != nil {
			t.Errorf("%s does not translate %q", name, words)
		}
	}
}

func TestTheLanguageIsTheVisitorsChoiceOrTheBrowsers(t *testing.T) {
	v := signedIn(t, "")
	accepting := func(languages string) answer {
		r := httptest.NewRequest(http.MethodGet, v.url("/lists"), nil)
		r.Header.Set("Accept-Language", languages)
		return v.send(r)
	}
	accepting("de, zh-CN;q=0.8, en;q=0.5").want(200, "名单为空")
	accepting("en-GB, zh;q=0.9").want(200, "The lists are empty")
	accepting(";;").want(200, "The lists are empty")
	v.post("/preferences", "language", "zh-Hans", "here", "/lists").want(200, "名单为空")
	accepting("en").want(200, "名单为空")
}

func TestEvidenceInOurOwnWordsIsTranslated(t *testing.T) {
	v := signedIn(t, "")
	v.post("/preferences", "language", "zh-Hans")
	v.post("/explain", "text", testenv.GTUBE).want(200, "GTUBE 测试字符串", "!test string")
}

func TestTrainingOfAnySizeIsNamedInTheVisitorsLanguage(t *testing.T) {
	v := signedIn(t, "")
	for _, size := range []int{1, 2, 1200} {
		var docs []*mime.Document
		for n := range size {
			docs = append(docs, mime.FromText(fmt.Sprint("minutes ", n, " of ", size)))
		}
		staged := testenv.Must(v.site.Learner().Stage(t.Context(), docs))
		testenv.Must(v.site.Learner().Import(t.Context(), learner.Import{Messages: staged, Role: model.ByImport, Candidate: size == 1200}))
	}
	v.get("/model").want(200, "Training on 1 message ", "Training on 2 messages", "Training on 1,200 messages", "The empty model", "!train on")
	v.post("/preferences", "language", "zh-Hans")
	v.get("/model").want(200, "用 1 封邮件训练", "用 2 封邮件训练", "用 1,200 封邮件训练", "!train on", "!empty")
}

func TestEveryOriginOfAVersionHasWords(t *testing.T) {
	for _, event := range model.Events() {
		if loadLanguages()[0].origin(model.Origin{Event: event}) == "" {
			t.Errorf("%s has none", event)
		}
	}
}
