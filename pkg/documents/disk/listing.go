package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/roundtable/roundtable/pkg/documents/plain"
)

// Listing is a folder that is on another machine, as a browser lists one. Its paths are relative to the folder.
type Listing struct {
	Paths []string
	// Ignores holds the content of each .gitignore, by its path.
	Ignores map[string][]byte
}

// Collect returns the paths that the function Collect would take, if no folder above this one had a .gitignore.
// Its time grows with paths times patterns, so it stops when ctx ends.
func (l Listing) Collect(ctx context.Context, maxFiles int) ([]string, error) {
	var taken []string
	folders := map[string]*ignoreRules{}
	for _, name := range l.Paths {
		if len(name) > MaxPathBytes {
			return nil, CheckPath(name)
		}
		file := filepath.Join(string(filepath.Separator), name)
		rules, err := l.open(ctx, filepath.Dir(file), folders)
		if err != nil {
			return nil, err
		}
		if rules == nil || rules.skip(file, false) {
			continue
		}
		if taken = append(taken, name); len(taken) > maxFiles {
			return nil, errTooMany(maxFiles)
		}
	}
	return taken, nil
}

// open returns the rules in force in a folder, or nil if a walk would not enter it.
func (l Listing) open(ctx context.Context, dir string, known map[string]*ignoreRules) (_ *ignoreRules, err error) {
	if rules, ok := known[dir]; ok {
		return rules, ctx.Err()
	}
	var rules ignoreRules
	if parent := filepath.Dir(dir); parent != dir {
		above, err := l.open(ctx, parent, known)
		if err = cmp.Or(err, ctx.Err()); err != nil || above == nil || above.skip(dir, true) {
			known[dir] = nil
			return nil, err
		}
		rules = *above
	}
	rules, err = rules.withContent(dir, l.Ignores[filepath.ToSlash(filepath.Join(dir, ".gitignore"))[1:]])
	known[dir] = &rules
	return &rules, err
}

func errTooMany(maxFiles int) error {
	return fmt.Errorf("more than %d files, which is the limit for one run (max-documents); name smaller folders, or exclude some with a .gitignore", maxFiles)
}

var errLongIgnore = errors.New("the folder's .gitignore is over 1 MiB; shorten it")

// withContent adds the patterns of a .gitignore that is in dir.
func (r ignoreRules) withContent(dir string, content []byte) (ignoreRules, error) {
	if len(content) > maxIgnoreBytes {
		return nil, errLongIgnore
	}
	text, err := plain.Decode(content)
	if err != nil {
		return nil, fmt.Errorf("the folder's .gitignore cannot be read: %w", err)
	}
	r = slices.Clip(r)
	for line := range strings.SplitSeq(text, "\n") {
		if strings.Trim(line, "!/ ") != "" && !strings.HasPrefix(line, "#") {
			r = append(r, parsePattern(line, dir))
		}
	}
	return r, nil
}
