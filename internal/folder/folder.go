// Package folder opens files on disk as a run's documents would be, with no store. Only their index is cached.
package folder

import (
	"context"
	"fmt"
	"os"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/client"
	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/documents/disk"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/team"
)

// Folder is a library that holds one set, of team.DefaultTenant.
type Folder struct {
	*documents.Library
	Set *documents.Set
	// Digest names the set in the library.
	Digest string
}

// Open takes files from disk.Collect. The caller closes the result.
func Open(ctx context.Context, cacheDir string, files []disk.File, options ...documents.Option) (_ *Folder, err error) {
	docs, err := client.Digests(ctx, files)
	if err != nil {
		return nil, err
	}
	local := &localFiles{byDigest: map[string]string{}}
	library, err := documents.OpenLibrary(cacheDir, local, options...)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			library.Close()
		}
	}()
	for i, d := range docs {
		if d.Digest != "" {
			local.byDigest[d.Digest] = files[i].Abs
			if docs[i], err = library.Describe(ctx, team.DefaultTenant, d.Path, d.Digest); err != nil {
				return nil, err
			}
		}
	}
	if local.set, err = (proto.MarshalOptions{Deterministic: true}).Marshal(&pb.DocumentSet{Documents: docs}); err != nil {
		return nil, err
	}
	f := &Folder{Library: library, Digest: documents.Digest(local.set)}
	f.Set, err = library.Set(ctx, team.DefaultTenant, f.Digest)
	return f, err
}

// localFiles stands where the store would.
type localFiles struct {
	byDigest map[string]string
	set      []byte
}

func (l *localFiles) Blob(_ context.Context, _, digest string) ([]byte, error) {
	path, isFile := l.byDigest[digest]
	if !isFile {
		return l.set, nil
	}
	content, err := os.ReadFile(path)
	if err == nil && documents.Digest(content) != digest {
		err = fmt.Errorf("%s changed while it was being read; try again", path)
	}
	return content, err
}
