package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// root is a file or folder that the user named.
type root struct {
	parts  []string // of its absolute path as given
	real   string   // with links resolved
	name   string   // what the paths of its files start with
	folder bool
}

// findRoots resolves paths, drops repeats and gives each root the shortest name that no other has.
func findRoots(paths []string) ([]root, error) {
	var roots []root
	seen := map[string]bool{}
	endings := map[string]int{}
	for _, p := range paths {
		r, err := findRoot(p)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no file or folder %q; check the spelling and the current folder", p)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read documents from %q: %w", p, err)
		}
		if seen[r.real] {
			continue
		}
		seen[r.real] = true
		roots = append(roots, r)
		for i := range r.parts {
			endings[path.Join(r.parts[i:]...)]++
		}
	}
	if len(roots) == 1 && roots[0].folder {
		return roots, nil
	}
	for i := range roots {
		r := &roots[i]
		for first := len(r.parts) - 1; first >= 0 && endings[r.name] != 1; first-- {
			r.name = path.Join(r.parts[first:]...)
		}
	}
	return roots, nil
}

func findRoot(p string) (root, error) {
	info, err := os.Stat(p)
	if err != nil {
		return root{}, err
	}
	abs, err := filepath.Abs(p)
	if err != nil {
		return root{}, err
	}
	r := root{parts: splitPath(abs), real: abs, folder: info.IsDir()}
	// A link to a pipe, such as /dev/stdin, exists and yet resolves to no path.
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		r.real = resolved
	}
	return r, nil
}

func splitPath(abs string) []string {
	return strings.FieldsFunc(abs[len(filepath.VolumeName(abs)):], func(r rune) bool { return r == filepath.Separator })
}
