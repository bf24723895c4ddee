package documents

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"google.golang.org/protobuf/proto"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// What a library keeps in memory, in bytes.
const (
	textBudget    = 128 << 20
	summaryBudget = 16 << 20
	setBudget     = 64 << 20
)

// maxBuilds is how many indexes a library builds at once.
const maxBuilds = 4

var errClosed = errors.New("the document library is closed")

// Blobs is where documents and document sets are stored.
type Blobs interface {
	Blob(ctx context.Context, tenant, digest string) ([]byte, error)
}

// Library reads and searches documents by digest. All that it holds is a cache of what is in Blobs, kept apart by
// tenant. It is safe for concurrent use. Errors from Blobs are wrapped, and never cached.
type Library struct {
	dir       string
	blobs     Blobs
	limits    Limits
	texts     *cache[extraction]
	summaries *cache[summary]
	sets      *cache[*Set]

	building   sync.Map // the index's file name to its *build
	buildSlots chan struct{}
	builds     sync.WaitGroup
	closing    sync.Mutex // orders the start of a build with Close
	open       context.Context
	close      context.CancelFunc
}

// OpenLibrary returns a library that keeps texts and search indexes in cacheDir, readable by their owner alone.
// Several processes may share the folder, and it may be deleted at any time.
func OpenLibrary(cacheDir string, blobs Blobs, options ...Option) (*Library, error) {
	dir, err := filepath.Abs(cacheDir)
	if err == nil {
		err = os.MkdirAll(cacheDir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("open the document cache: %w", err)
	}
	l := &Library{
		dir:        dir,
		blobs:      blobs,
		limits:     newLimits(options),
		texts:      newCache[extraction](textBudget),
		summaries:  newCache[summary](summaryBudget),
		sets:       newCache[*Set](setBudget),
		buildSlots: make(chan struct{}, maxBuilds),
	}
	l.open, l.close = context.WithCancel(context.Background())
	return l, nil
}

// Close stops the indexes that are being built, and waits for them to clean up.
func (l *Library) Close() error {
	l.closing.Lock()
	l.close()
	l.closing.Unlock()
	l.builds.Wait()
	return nil
}

// Describe returns the stored file's size, and its lines or why it is unread. An unread file is not an error. A
// file that has both was read in part, and the reason says what is missing.
func (l *Library) Describe(ctx context.Context, tenant, path, digest string) (*pb.Document, error) {
	k := key{tenant, digest, formatOf(path)}
	s, err := l.summaries.get(k, func() (summary, error) { return l.summarise(ctx, k) })
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return &pb.Document{Path: path, Digest: digest, Size: s.Size, Lines: s.Lines, UnreadReason: s.Unread}, nil
}

func (l *Library) extraction(ctx context.Context, k key) (extraction, error) {
	return l.texts.get(k, func() (extraction, error) { return l.extract(ctx, k) })
}

// Set returns the documents listed in the blob setDigest, which holds a pb.DocumentSet. "" is the empty set.
func (l *Library) Set(ctx context.Context, tenant, setDigest string) (*Set, error) {
	if setDigest == "" {
		return &Set{}, nil
	}
	return l.sets.get(key{tenant: tenant, digest: setDigest}, func() (*Set, error) {
		return l.loadSet(ctx, tenant, setDigest)
	})
}

func (l *Library) loadSet(ctx context.Context, tenant, digest string) (*Set, error) {
	if !IsDigest(digest) {
		return nil, fmt.Errorf("%.80q is not the digest of a document set", digest)
	}
	content, err := l.blobs.Blob(ctx, tenant, digest)
	if err != nil {
		return nil, fmt.Errorf("read the list of documents: %w", err)
	}
	var list pb.DocumentSet
	if err := proto.Unmarshal(content, &list); err != nil {
		return nil, fmt.Errorf("decode the list of documents: %w", err)
	}
	s := &Set{library: l, tenant: tenant, digest: digest, documents: list.Documents, byPath: map[string]*pb.Document{}}
	for _, d := range s.documents {
		s.byPath[d.Path] = d
	}
	return s, nil
}
