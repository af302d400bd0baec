package manual

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

func TestTheReadmesListEveryPageAndNoLinkIsBroken(t *testing.T) {
	root := os.DirFS(testenv.Root(t))
	pages := testenv.Must(fs.Glob(root, "docs/*.md"))
	for _, readme := range []string{"README.md", "README.zh-CN.md"} {
		testenv.WantText(t, read(t, readme), pages...)
	}
	for _, page := range append(pages, "README.md", "README.zh-CN.md", "CHANGELOG.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(read(t, page), -1) {
			target, anchor := path.Join(path.Dir(page), cmp.Or(link[1], path.Base(page))), link[2]
			if _, err := fs.Stat(root, target); err != nil || anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s links to %s#%s", page, target, anchor)
			}
		}
	}
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		name := regexp.MustCompile(`[^\pL\d _-]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}
