package disk

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestAListingGivesWhatAWalkDoes(t *testing.T) {
	ignores := map[string][]byte{".gitignore": []byte("*.log\r\n/top.txt\nbuild/\n!build/kept.txt\n"), "a/.gitignore": []byte("!kept.log\n/b/c.txt\n")}
	folder := fstest.MapFS{}
	for _, name := range strings.Fields("top.txt x.log x.md ~$x.docx .env .git/config build/kept.txt a/build a/top.txt a/kept.log a/x.log a/b/c.txt a/b/d.txt b/c.txt b/kept.log") {
		folder[name] = &fstest.MapFile{Data: []byte("text")}
	}
	for name, content := range ignores {
		folder[name] = &fstest.MapFile{Data: content}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, folder); err != nil {
		t.Fatal(err)
	}
	walked, walkErr := Collect([]string{dir}, 100, 100)
	listing := Listing{slices.Sorted(maps.Keys(folder)), ignores}
	listed, err := listing.Collect(t.Context(), len(walked))
	if walkErr != nil || err != nil || len(listed) != 6 || !slices.EqualFunc(walked, listed, func(f File, name string) bool { return f.Path == name }) {
		t.Errorf("the walk gives %v, %v, and the listing %v, %v", walked, walkErr, listed, err)
	}
	if _, err := listing.Collect(t.Context(), 5); err == nil || !strings.Contains(err.Error(), "more than 5 files") {
		t.Errorf("past the limit: %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := listing.Collect(ended, 100); !errors.Is(err, context.Canceled) {
		t.Errorf("after its context has ended: %v", err)
	}
	ignores["a/.gitignore"] = []byte("\xff\x00\xfd")
	if _, err := listing.Collect(t.Context(), 100); err == nil || !strings.Contains(err.Error(), ".gitignore cannot be read") {
		t.Errorf("with an unreadable .gitignore: %v", err)
	}
}
