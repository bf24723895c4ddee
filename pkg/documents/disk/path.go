// Package disk finds the files that a user names, and gives each the path that it has as a document. It parses none of
// them, so that a client need not link the parsers.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxPathBytes bounds a document's path.
const MaxPathBytes = 4096

// CheckPath says why path cannot name a document, or returns nil. A document's path is relative, clean, valid UTF-8
// of at most 4,096 bytes, with forward slashes and no control characters.
func CheckPath(path string) error {
	switch {
	case path == "":
		return errors.New("a document's path must not be empty")
	case len(path) > MaxPathBytes:
		return fmt.Errorf("a document's path has %d bytes; the limit is %d", len(path), MaxPathBytes)
	case !utf8.ValidString(path):
		return fmt.Errorf("document path %q is not valid UTF-8", path)
	case strings.ContainsFunc(path, barredFromPath):
		return fmt.Errorf("document path %q must use forward slashes and hold no control characters", path)
	case path == "." || !fs.ValidPath(path):
		return fmt.Errorf(`document path %q must be relative, like "reports/q3.md", with no empty, "." or ".." part`, path)
	}
	return nil
}

func barredFromPath(r rune) bool {
	return r == '\\' || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp)
}
