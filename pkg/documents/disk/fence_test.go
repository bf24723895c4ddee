package disk_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/pkg/documents/disk"
)

func TestAFenceGivesOnlyWhatAWalkOfItsFoldersWould(t *testing.T) {
	dir := t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range strings.Fields(`secret.md docs-old/a.md more/c.md docs/a.md docs/.env docs/.git-like/a.md docs/.gitignore
		docs/sub/b.md docs/sub/b.key docs/build/out.md docs/keys/only.key docs/data/admin.token`) {
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(os.WriteFile(filepath.Join(dir, name), []byte("*.key\nbuild/\n"), 0o600))
	}
	for link, target := range map[string]string{
		"docs/out.md": "../secret.md", "docs/up": "..", "docs/env.md": ".env", "docs/same.md": "a.md", "docs/token.md": "data/admin.token", "alias": "docs",
	} {
		check(os.Symlink(target, filepath.Join(dir, link)))
	}
	fence, err := disk.NewFence([]string{filepath.Join(dir, "alias"), filepath.Join(dir, "more")}, filepath.Join(dir, "docs", "data"))
	check(err)

	allowed := map[string]string{
		".": "a.md same.md sub/b.md", "sub": "b.md", "sub/../a.md": "a.md", "same.md": "same.md", "c.md": "c.md",
		filepath.Join(dir, "docs", "a.md"): "a.md", filepath.Join(dir, "alias", "a.md"): "a.md",
	}
	for path, want := range allowed {
		files, err := fence.Collect([]string{path}, 1<<20, 100)
		var got []string
		for _, file := range files {
			got = append(got, file.Path)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gives %q, %v; want %s", path, got, err, want)
		}
	}
	refused := strings.Fields(`.. ../secret.md ../docs-old out.md up up/secret.md up/nonesuch nonesuch .env env.md .git-like/a.md
		sub/b.key keys build build/out.md data data/admin.token token.md`)
	for _, path := range append(refused, "", "a\x00", dir, filepath.Join(dir, "docs-old", "a.md")) {
		if files, err := fence.Collect([]string{path}, 1<<20, 100); err == nil || !strings.Contains(err.Error(), "may be read") {
			t.Errorf("%q gives %v, %v", path, files, err)
		}
	}
}
