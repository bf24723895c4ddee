// Package shareddata finds the public data sets that some tests use. They are
// not part of the repository: they lie in ../shared/data, seen from its root.
package shareddata

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/roundtable/roundtable/internal/checkout"
)

// Path returns the path of a file or folder in the data folder, and skips the
// test if it is absent.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	path := checkout.Path("..", "shared", "data", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("public test data is absent: %v", err)
	}
	return path
}
