package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// The limits of a server that has not set others: the size of a document, and how many a run may have.
const (
	DefaultMaxBytes = 100 << 20
	DefaultMaxFiles = 20_000
)

// File is one file that Collect found.
type File struct {
	// Path is what seats and reports show. It passes CheckPath and is unique among the files of one call.
	// Abs is where the file is on this machine.
	Path, Abs string
	Size      int64
	// Unread says why the file cannot be sent; it is empty if it can.
	Unread string
}

// Collect lists the files and folders named by paths, sorted by Path. It reads no content.
//
// Within a folder it skips hidden entries, what .gitignore files exclude, and links to anything that is not itself
// a collected file. A file named directly is always taken. One that is over maxBytes, unreadable or not a regular
// file comes back with Unread set. A missing path, nothing to read, or more than maxFiles is an error. No paths
// give no files.
//
// With one folder, each Path is relative to it. Otherwise it starts with the name of the file or folder given, and
// with as many of its parents as tell it from the others.
func Collect(paths []string, maxBytes int64, maxFiles int) ([]File, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	roots, err := findRoots(paths)
	if err != nil {
		return nil, err
	}
	c := collector{maxBytes: maxBytes, maxFiles: maxFiles, seen: map[string]bool{}, named: map[string]bool{}}
	for _, r := range roots {
		if r.folder {
			err = c.walk(r.real, r.name, inheritedRules(r.real))
		} else {
			err = c.add(r.real, r.name, nil)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := c.addLinks(); err != nil {
		return nil, err
	}
	slices.SortFunc(c.files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })

	where := strings.Join(paths, ", ")
	if len(c.files) == 0 {
		return nil, fmt.Errorf("no files to read in %s: hidden files, links that lead outside and what .gitignore excludes "+
			"are skipped; name a file directly to take it all the same", where)
	}
	if !slices.ContainsFunc(c.files, func(f File) bool { return f.Unread == "" }) {
		return nil, fmt.Errorf("nothing in %s can be read: %s: %s", where, c.files[0].Path, c.files[0].Unread)
	}
	return c.files, nil
}

type collector struct {
	maxBytes int64
	maxFiles int
	files    []File
	links    []File
	seen     map[string]bool // by Abs
	named    map[string]bool // by Path
}

// walk adds what is in the folder dir, which is shown as name.
func (c *collector) walk(dir, name string, rules ignoreRules) error {
	entries, err := os.ReadDir(dir)
	if err == nil {
		rules, err = rules.with(dir)
	}
	if err != nil {
		return c.add(dir, cmp.Or(name, filepath.Base(dir)), err)
	}
	for _, entry := range entries {
		abs, shown := filepath.Join(dir, entry.Name()), path.Join(name, entry.Name())
		switch {
		case rules.skip(abs, entry.IsDir()):
		case entry.IsDir():
			err = c.walk(abs, shown, rules)
		case entry.Type()&fs.ModeSymlink != 0:
			c.links = append(c.links, File{Path: shown, Abs: abs})
		default:
			err = c.add(abs, shown, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addLinks takes the links that lead to a collected file, so that no link brings in what the walk left out.
func (c *collector) addLinks() error {
	for _, link := range c.links {
		if target, err := filepath.EvalSymlinks(link.Abs); err == nil && c.seen[target] {
			if err := c.add(link.Abs, link.Path, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// add records one file, unless another root has led to it. A cause marks it as unread.
func (c *collector) add(abs, name string, cause error) error {
	if c.seen[abs] {
		return nil
	}
	if len(c.files) >= c.maxFiles {
		return errTooMany(c.maxFiles)
	}
	file := File{Path: c.uniqueName(name), Abs: abs}
	if cause == nil {
		file.Size, cause = c.inspect(abs)
	}
	if cause != nil {
		file.Unread = withoutPath(cause).Error()
	}
	c.seen[abs] = true
	c.files = append(c.files, file)
	return nil
}

func (c *collector) inspect(abs string) (size int64, err error) {
	info, err := os.Stat(abs)
	switch {
	case err != nil:
		return 0, err
	case !info.Mode().IsRegular():
		return 0, errors.New("it is a pipe, socket or device; save its content to a file")
	case info.Size() > c.maxBytes:
		return info.Size(), fmt.Errorf("at %s it is over the limit of %s for one document (max-document-bytes); split it",
			humanize.IBytes(uint64(info.Size())), humanize.IBytes(uint64(c.maxBytes)))
	}
	f, err := os.Open(abs)
	if err != nil {
		return info.Size(), err
	}
	return info.Size(), f.Close()
}

// uniqueName replaces the characters that CheckPath refuses, and numbers a name that is already taken.
func (c *collector) uniqueName(name string) string {
	name = strings.Map(func(r rune) rune {
		if barredFromPath(r) {
			return '_'
		}
		return r
	}, strings.ToValidUTF8(name, "_"))
	unique, ext := name, path.Ext(name)
	for n := 2; c.named[unique]; n++ {
		unique = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, ext), n, ext)
	}
	c.named[unique] = true
	return unique
}

// withoutPath keeps this machine's paths out of reasons, which reach the report.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot open %s: %w", filepath.Base(strings.ToValidUTF8(pathErr.Path, "_")), pathErr.Err)
	}
	return err
}
