package documents

import (
	"context"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

const (
	maxIdle    = 30 * 24 * time.Hour // for a file that nothing uses
	maxStalled = time.Hour           // for a partial file that nothing writes to
)

// Prune erases, from this process's memory and from the cache folder, all that came from blobs that no longer
// exist. An index goes as a whole if its set or any of its documents is gone. Prune also removes texts and indexes
// that have not been used for 30 days, and what crashed processes have left.
//
// An error does not stop it. What it could not decide on is kept, and the first such error is returned.
func (l *Library) Prune(ctx context.Context, exists func(ctx context.Context, tenant, digest string) (bool, error)) error {
	var first error
	fail := func(err error) {
		if first == nil {
			first = err
		}
	}
	answers := map[key]bool{}
	keep := func(tenant, digest string) bool {
		k := key{tenant: tenant, digest: digest}
		if _, asked := answers[k]; !asked {
			ok, err := exists(ctx, tenant, digest)
			answers[k] = ok || err != nil
			fail(err)
		}
		return answers[k]
	}
	l.sets.prune(keep)
	l.texts.prune(keep)
	l.summaries.prune(keep)

	keepFile := func(tenant, digest, name string) bool {
		if kept := keep(tenant, digest); !kept || !strings.HasSuffix(finalName(name), indexSuffix) {
			return kept
		}
		set, err := l.loadSet(ctx, tenant, digest)
		fail(err)
		return err != nil || !slices.ContainsFunc(set.documents, func(d *pb.Document) bool {
			return Readable(d) && !keep(tenant, d.Digest)
		})
	}
	folders, err := os.ReadDir(l.dir)
	fail(unlessMissing(err))
	for _, folder := range folders {
		encoded, ours := strings.CutPrefix(folder.Name(), tenantPrefix)
		tenant, err := hex.DecodeString(encoded)
		if !ours || err != nil {
			continue
		}
		files, err := os.ReadDir(filepath.Join(l.dir, folder.Name()))
		fail(unlessMissing(err))
		for _, file := range files {
			digest, _, _ := strings.Cut(file.Name(), ".")
			if IsDigest(digest) && (expired(file) || !keepFile(string(tenant), digest, file.Name())) {
				fail(remove(filepath.Join(l.dir, folder.Name(), file.Name())))
			}
		}
	}
	return first
}

// remove removes a file. A partial one may have been completed since it was listed, and then goes by its new name.
func remove(file string) error {
	err := os.Remove(file)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.Remove(finalName(file))
	}
	return unlessMissing(err)
}

func expired(file fs.DirEntry) bool {
	limit := maxIdle
	if strings.HasSuffix(file.Name(), partialSuffix) {
		limit = maxStalled
	}
	info, err := file.Info()
	return err == nil && time.Since(info.ModTime()) > limit
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
