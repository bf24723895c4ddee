//go:build unix

package disk

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// tree writes files into a new folder and makes it the current one. Content that starts with "->" makes a link.
func tree(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if target, link := strings.CutPrefix(content, "->"); err == nil && link {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(content), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func wantCollected(t *testing.T, paths []string, want ...string) []File {
	t.Helper()
	files, err := Collect(paths, 100, 100)
	var got []string
	for _, f := range files {
		got = append(got, f.Path)
		if err := CheckPath(f.Path); err != nil {
			t.Error(err)
		}
	}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("Collect(%q) = %q, %v; want %q", paths, got, err, want)
	}
	return files
}

func TestCollectSkipsHiddenFilesAndLinksThatLeave(t *testing.T) {
	tree(t, map[string]string{
		"docs/a.md": "one", "docs/sub/b.md": "", "docs/.env": "", "docs/.cache/c.md": "", "other/secret.md": "",
		"docs/inside.md": "->sub/b.md", "docs/outside.md": "->../other/secret.md", "docs/hidden.md": "->.env",
		"docs/folder": "->../other", "docs/loop": "->.", "docs/broken": "->nowhere", "shortcut": "->docs",
	})
	files := wantCollected(t, []string{"docs"}, "a.md", "inside.md", "sub/b.md")
	if f := files[0]; f.Size != 3 || f.Unread != "" || !filepath.IsAbs(f.Abs) || !holds(f.Abs, "one") {
		t.Errorf("got %+v", f)
	}
	wantCollected(t, []string{"shortcut", "docs/"}, "a.md", "inside.md", "sub/b.md")
	wantCollected(t, []string{"docs/.env", "docs/outside.md"}, ".env", "outside.md")
	wantCollected(t, []string{"docs/.cache"}, "c.md")
}

func TestCollectSkipsTheLockFilesOfOffice(t *testing.T) {
	tree(t, map[string]string{"plan.docx": "x", "~$plan.docx": "x"})
	wantCollected(t, []string{"."}, "plan.docx")
}

func TestCollectFollowsGitignore(t *testing.T) {
	tree(t, map[string]string{
		".git/HEAD": "", ".gitignore": "\ufeff# logs\r\n*.log\r\n!keep.log\r\n!docs\r\nbuild/\r\n/top.md\r\nout/**\r\n!out/kept.md\r\nv[!1].md\r\n",
		"top.md": "", "a.log": "", "keep.log": "", "v1.md": "", "v2.md": "", "build/a.log": "", "out/kept.md": "", "out/lost.md": "",
		"docs/.gitignore": "draft.md\n", "docs/top.md": "", "docs/b.log": "", "docs/draft.md": "", "docs/build": "", "draft.md": "",
	})
	wantCollected(t, []string{"."}, "docs/build", "docs/top.md", "draft.md", "keep.log", "out/kept.md", "v1.md")
	wantCollected(t, []string{"docs"}, "build", "top.md")
	wantCollected(t, []string{"build"}, "a.log")
	wantCollected(t, []string{"a.log"}, "a.log")
}

func TestCollectGivesEachFileOneName(t *testing.T) {
	tree(t, map[string]string{
		"eu/docs/a.md": "", "us/docs/a.md": "", "notes/a.md": "", "odd/a\nb.md": "", "odd/a\tb.md": "",
	})
	wantCollected(t, []string{"eu/docs", "us/docs", "notes"}, "eu/docs/a.md", "notes/a.md", "us/docs/a.md")
	wantCollected(t, []string{"eu/docs/a.md", "notes/a.md"}, "docs/a.md", "notes/a.md")
	wantCollected(t, []string{"eu", "eu/docs", "eu/docs/a.md"}, "eu/docs/a.md")
	wantCollected(t, []string{"odd"}, "a_b (2).md", "a_b.md")
	wantCollected(t, nil)
}

func TestCollectMarksWhatItCannotSend(t *testing.T) {
	tree(t, map[string]string{
		"a.md": strings.Repeat("x", 100), "big.md": strings.Repeat("x", 101), "odd/.gitignore": "\xff", "odd/secret.md": "",
	})
	if err := syscall.Mkfifo("pipe", 0o600); err != nil {
		t.Fatal(err)
	}
	files := wantCollected(t, []string{"."}, "a.md", "big.md", "odd", "pipe")
	for i, want := range []string{"", "limit of 100 B", ".gitignore cannot be read", "pipe"} {
		if got := files[i].Unread; (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: unread %q, want %q", files[i].Path, got, want)
		}
	}
}

func TestCollectMarksFilesWithoutPermission(t *testing.T) {
	tree(t, map[string]string{"a.md": "", "locked.md": ""})
	err := os.Chmod("locked.md", 0)
	if os.Geteuid() == 0 { // root can read every file, so be nobody for a moment
		err = errors.Join(err, os.Chmod("..", 0o755), os.Chmod(".", 0o755), os.Chmod("a.md", 0o644), syscall.Seteuid(65534))
		defer func() { _ = syscall.Seteuid(0) }()
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := wantCollected(t, []string{"."}, "a.md", "locked.md")[1].Unread; got != "cannot open locked.md: permission denied" {
		t.Error(got)
	}
}

func TestCollectRefuses(t *testing.T) {
	tree(t, map[string]string{"empty/.keep": "", "many/1": "", "many/2": "", "many/3": "", "big.md": "too much"})
	for path, want := range map[string]string{
		"missing": `no file or folder "missing"`,
		"empty":   "name a file directly",
		"many":    "more than 2 files",
		"big.md":  "limit of 5 B",
	} {
		if _, err := Collect([]string{path}, 5, 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func holds(path, text string) bool {
	content, err := os.ReadFile(path)
	return err == nil && string(content) == text
}
