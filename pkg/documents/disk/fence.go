package disk

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Fence collects files for a caller who may not choose freely. It gives no file that Collect would not find by
// walking one of its folders: nothing outside them, hidden or ignored, whether named directly or through a link.
type Fence struct {
	// folders are absolute paths as given, and real the same with links resolved.
	folders, real []string
	private       string
}

// NewFence allows some folders, which must exist, less the folder private wherever that lies.
func NewFence(folders []string, private string) (*Fence, error) {
	f := &Fence{private: private}
	for _, folder := range folders {
		r, err := findRoot(folder)
		if err != nil {
			return nil, withoutPath(err)
		} else if !r.folder {
			return nil, fmt.Errorf("%s is not a folder", folder)
		}
		abs, err := filepath.Abs(folder)
		if err != nil {
			return nil, err
		}
		f.folders, f.real = append(f.folders, abs), append(f.real, r.real)
	}
	return f, nil
}

// Folders returns the absolute paths of the allowed folders.
func (f *Fence) Folders() []string { return slices.Clone(f.folders) }

// Collect is the package's Collect within the fence. A relative path is looked for in each folder in turn. A path that
// is refused gets the same error as one that does not exist.
func (f *Fence) Collect(paths []string, maxBytes int64, maxFiles int) ([]File, error) {
	g := gate{Fence: f, inside: map[string]*ignoreRules{}}
	g.barred, _ = os.Stat(f.private) // if it is not there, it holds nothing
	found := make([]string, len(paths))
	for i, p := range paths {
		if found[i] = g.find(p); found[i] == "" {
			return nil, fmt.Errorf("there is no file or folder %.200q that may be read. Those under %s may be, but for hidden ones, "+
				"what .gitignore excludes and links that lead outside", p, strings.Join(f.folders, " and "))
		}
	}
	files, err := Collect(found, maxBytes, maxFiles)
	if err != nil {
		return nil, err
	}
	if files = slices.DeleteFunc(files, func(file File) bool { return !g.admits(file.Abs) }); len(files) == 0 && len(paths) > 0 {
		return nil, fmt.Errorf("no file in %s may be read", strings.Join(paths, ", "))
	}
	return files, nil
}

// gate judges the paths of one call, and reads each .gitignore once.
type gate struct {
	*Fence
	barred os.FileInfo
	// inside holds the rules in force in each folder seen so far, and nil for one that is shut.
	inside map[string]*ignoreRules
}

// find returns the absolute path that p names, or nothing. It does not touch a path that is outside by its very name.
func (g *gate) find(p string) string {
	var candidates []string
	if filepath.IsAbs(p) {
		candidates = []string{filepath.Clean(p)}
	} else if p != "" {
		for _, folder := range g.folders {
			candidates = append(candidates, filepath.Join(folder, p))
		}
	}
	for _, abs := range candidates {
		holds := func(folder string) bool {
			rel, err := filepath.Rel(folder, abs)
			return err == nil && filepath.IsLocal(rel)
		}
		if slices.ContainsFunc(slices.Concat(g.folders, g.real), holds) && g.admits(abs) {
			return abs
		}
	}
	return ""
}

func (g *gate) admits(abs string) bool {
	target, err := filepath.EvalSymlinks(abs)
	if err != nil {
		return false
	}
	info, err := os.Stat(target)
	if err == nil && info.IsDir() {
		return g.open(target) != nil
	}
	rules := g.open(filepath.Dir(target))
	return err == nil && rules != nil && !rules.skip(target, false)
}

// open returns the rules in a folder, or nil if no walk of an allowed folder would enter it.
func (g *gate) open(dir string) *ignoreRules {
	if rules, known := g.inside[dir]; known {
		return rules
	}
	g.inside[dir] = nil // which also ends the climb at the top, whose parent is itself
	var above ignoreRules
	if slices.Contains(g.real, dir) {
		above = inheritedRules(dir)
	} else if parent := g.open(filepath.Dir(dir)); parent != nil && !parent.skip(dir, true) {
		above = *parent
	} else {
		return nil
	}
	if info, err := os.Stat(dir); err != nil || os.SameFile(info, g.barred) {
		return nil
	}
	if rules, err := above.with(dir); err == nil {
		g.inside[dir] = &rules
	}
	return g.inside[dir]
}

// skip reports whether a walk leaves out an entry of the folder in which the rules are in force.
func (r ignoreRules) skip(abs string, isDir bool) bool {
	// Office keeps a hidden "~$NAME" beside each file that it has open.
	name := filepath.Base(abs)
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || r.exclude(abs, isDir)
}
