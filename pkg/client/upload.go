package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"connectrpc.com/connect/v2"
	"golang.org/x/sync/errgroup"

	"github.com/roundtable/roundtable/pkg/documents/disk"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

const (
	// partBytes is the most that one PutDocument carries.
	partBytes = 4 << 20
	// uploadWidth is how many files are in flight. Each holds at most one part in memory.
	uploadWidth = 8
)

// Upload sends those of the files from disk.Collect that the server lacks, and returns all of them, in order, as
// SubmitRun takes them. A file that is over the server's limit comes back unread, and so does a newly sent one in
// which the server finds no text. progress, if not nil, is called after each file that was sent, one call at a time.
func (c *Client) Upload(ctx context.Context, files []disk.File, progress func(sent, total int)) ([]*pb.Document, error) {
	docs, err := Digests(ctx, files)
	if err != nil {
		return nil, err
	}
	copies := map[string][]int{}
	var digests []string
	for i, d := range docs {
		if copies[d.Digest] = append(copies[d.Digest], i); d.Digest != "" && len(copies[d.Digest]) == 1 {
			digests = append(digests, d.Digest)
		}
	}
	if len(digests) == 0 {
		return docs, nil
	}
	missing, err := c.missing(ctx, digests...)
	if err != nil {
		return nil, err
	}

	var counting sync.Mutex
	sent := 0
	send := func(ctx context.Context, digest string) error {
		alike := copies[digest]
		put, err := c.putFile(ctx, files[alike[0]], digest)
		if err != nil {
			return err
		}
		for _, i := range alike {
			// Whether a stored file can be read depends on its name too.
			if docs[i].Digest = put.Digest; put.Digest == "" || i == alike[0] {
				docs[i].UnreadReason = put.UnreadReason
			}
		}
		counting.Lock()
		defer counting.Unlock()
		if sent++; progress != nil {
			progress(sent, len(missing))
		}
		return nil
	}
	// Joining a file releases its parts, and another file may share one or be one. So large files go first, singly.
	var small []string
	for _, digest := range missing {
		if files[copies[digest][0]].Size <= partBytes {
			small = append(small, digest)
		} else if err := send(ctx, digest); err != nil {
			return nil, err
		}
	}
	return docs, inParallel(ctx, len(small), func(ctx context.Context, i int) error { return send(ctx, small[i]) })
}

// Digests returns the path of each file with its digest, or with the reason why it is unread. It calls no server.
func Digests(ctx context.Context, files []disk.File) ([]*pb.Document, error) {
	docs := make([]*pb.Document, len(files))
	return docs, inParallel(ctx, len(files), func(_ context.Context, i int) error {
		docs[i] = &pb.Document{Path: files[i].Path, UnreadReason: files[i].Unread}
		if files[i].Unread != "" {
			return nil
		}
		f, err := os.Open(files[i].Abs)
		if err != nil {
			return err
		}
		defer f.Close()
		hash := sha256.New()
		_, err = io.Copy(hash, f)
		docs[i].Digest = hex.EncodeToString(hash.Sum(nil))
		return err
	})
}

func (c *Client) missing(ctx context.Context, digests ...string) ([]string, error) {
	res, err := repeat(ctx, c, c.FindMissingDocuments, &pb.FindMissingDocumentsRequest{Digests: digests})
	return res.GetDigests(), err
}

// putFile sends a file as it is now. One that is over the server's limit comes back with a reason and no digest.
func (c *Client) putFile(ctx context.Context, file disk.File, digest string) (*pb.PutDocumentResponse, error) {
	f, err := os.Open(file.Abs)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	put, err := c.Put(ctx, file.Path, f)
	if refusal, ok := errors.AsType[*connect.Error](err); ok && refusal.Code() == connect.CodeResourceExhausted {
		return &pb.PutDocumentResponse{UnreadReason: refusal.Message()}, nil
	} else if ok && refusal.Code() == connect.CodeNotFound {
		// The parts are gone once another call, or a try whose answer was lost, has joined them.
		if missing, err := c.missing(ctx, digest); err == nil && len(missing) == 0 {
			return &pb.PutDocumentResponse{Digest: digest}, nil
		}
	}
	return put, err
}

// Put stores what content holds as a document, in parts if it is large.
func (c *Client) Put(ctx context.Context, path string, content io.Reader) (*pb.PutDocumentResponse, error) {
	var parts []string
	for {
		piece, err := io.ReadAll(io.LimitReader(content, partBytes))
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
		if len(piece) < partBytes {
			return repeat(ctx, c, c.PutDocument, &pb.PutDocumentRequest{Path: path, Content: piece, Parts: parts})
		}
		part, err := repeat(ctx, c, c.PutDocument, &pb.PutDocumentRequest{Path: path, Content: piece, Part: true})
		if err != nil {
			return nil, err
		}
		parts = append(parts, part.Digest)
	}
}

func inParallel(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(uploadWidth)
	for i := range n {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(ctx, i)
		})
	}
	return group.Wait()
}
