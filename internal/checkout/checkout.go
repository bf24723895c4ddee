// Package checkout finds the repository's own files for tests.
package checkout

import (
	"os"
	"path/filepath"
)

// root is found as a test starts, in its package's folder.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			break
		}
	}
	return dir
}()

// Path returns the path of a file or folder, given from the repository's root.
func Path(elem ...string) string { return filepath.Join(root, filepath.Join(elem...)) }
