package disk

import (
	"strings"
	"testing"
)

func TestCheckPath(t *testing.T) {
	for _, path := range []string{"a.md", "2025/отчёт 1.md", "a..b/.env", strings.Repeat("a", MaxPathBytes)} {
		if err := CheckPath(path); err != nil {
			t.Errorf("%q: %v", path, err)
		}
	}
	for _, path := range []string{
		"", ".", "..", "../a", "/a", "a/", "a//b", "./a", "a/../b", `a\b`, "a\nb", "a\x1b", "a\x00", "a\u2028", "\xff",
		strings.Repeat("a", MaxPathBytes+1),
	} {
		if CheckPath(path) == nil {
			t.Errorf("%q passed", path)
		}
	}
}
