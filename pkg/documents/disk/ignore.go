package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const maxIgnoreBytes = 1 << 20

// ignoreRules are the .gitignore patterns in force in one folder, outermost first.
type ignoreRules []ignorePattern

// ignorePattern is one line. Its glob is for the whole of a path from the folder of its file, which is depth deep.
type ignorePattern struct {
	glob                 string
	depth                int
	negated, onlyFolders bool
}

// inheritedRules returns the patterns that dir gets from the folders above it in its Git repository. If they
// exclude dir itself there are none: the user has asked for it by name.
func inheritedRules(dir string) ignoreRules {
	var above []string
	for at := dir; !isRepository(at); at = filepath.Dir(at) {
		if at == filepath.Dir(at) {
			return nil
		}
		above = append(above, at)
	}
	var rules ignoreRules
	for _, at := range slices.Backward(above) {
		if more, err := rules.with(filepath.Dir(at)); err == nil {
			rules = more
		}
		if rules.exclude(at, true) {
			return nil
		}
	}
	return rules
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// with adds the patterns of dir's own .gitignore. Like Git, it takes none from a link.
func (r ignoreRules) with(dir string) (ignoreRules, error) {
	file := filepath.Join(dir, ".gitignore")
	info, err := os.Lstat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && !info.Mode().IsRegular():
		return r, nil
	case err != nil:
		return nil, err
	case info.Size() > maxIgnoreBytes:
		return nil, errLongIgnore
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return r.withContent(dir, content)
}

// exclude looks at the entry alone. The walk has already decided on the folders above it.
func (r ignoreRules) exclude(abs string, isDir bool) bool {
	parts := splitPath(abs)
	for _, p := range slices.Backward(r) {
		// Git, too, lets a malformed pattern match nothing.
		if match, _ := doublestar.Match(p.glob, strings.Join(parts[p.depth:], "/")); match && (isDir || !p.onlyFolders) {
			return !p.negated
		}
	}
	return false
}

var (
	trailingSpace = regexp.MustCompile(`(^|[^\\]) +$`)
	// plainBraces escapes what Git takes literally and doublestar does not.
	plainBraces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)
)

func parsePattern(line, dir string) (p ignorePattern) {
	line, p.negated = strings.CutPrefix(trailingSpace.ReplaceAllString(line, "$1"), "!")
	line, p.onlyFolders = strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	if strings.HasSuffix(line, "/**") { // which does not match the folder itself
		line += "/*"
	}
	p.glob, p.depth = plainBraces.Replace(strings.TrimPrefix(line, "/")), len(splitPath(dir))
	return p
}
