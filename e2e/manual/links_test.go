//go:build unix

package manual

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	links       = regexp.MustCompile(`\]\(([^):]+)\)`)
	headings    = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, p := range pages(t) {
		for _, link := range groups(links, codeSpans.ReplaceAllString(p.prose(), "")) {
			file, anchor, _ := strings.Cut(link, "#")
			target := p.name
			if file != "" {
				target = path.Join(path.Dir(p.name), file)
			}
			names := func(heading string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-") == anchor
			}
			if _, err := os.Stat(path.Join(root, target)); err != nil {
				t.Errorf("%s: %v", p.name, err)
			} else if anchor != "" && !slices.ContainsFunc(groups(headings, read(t, target).prose()), names) {
				t.Errorf("%s: %s has no heading for #%s", p.name, target, anchor)
			}
		}
	}
}

func TestTheREADMEListsEveryPage(t *testing.T) {
	_, index, _ := strings.Cut(read(t, "README.md").text, "\n## Manual\n")
	for _, p := range pages(t) {
		if strings.HasPrefix(p.name, "docs/") && !slices.Contains(groups(links, index), p.name) {
			t.Errorf("the README's table has no row for %s", p.name)
		}
	}
}
