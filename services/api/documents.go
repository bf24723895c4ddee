package api

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/documents/disk"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// maxParts bounds the parts of one document.
const maxParts = 10_000

func (s *service) PutDocument(ctx context.Context, req *pb.PutDocumentRequest) (*pb.PutDocumentResponse, error) {
	if err := disk.CheckPath(req.Path); err != nil && !req.Part {
		return nil, invalid("%v", err)
	}
	if req.Part && len(req.Parts) > 0 || len(req.Parts) > maxParts {
		return nil, invalid("only the last call of an upload lists parts, and at most %d", maxParts)
	}
	if err := checkDigests(req.Parts); err != nil {
		return nil, err
	}
	tenant, store := caller(ctx).Tenant, s.Journal.Store()
	var pieces [][]byte
	size := int64(len(req.Content))
	for i := 0; i < len(req.Parts) && size <= s.Limits.DocumentBytes; i++ {
		piece, err := store.Blob(ctx, tenant, req.Parts[i])
		if err != nil {
			return nil, notUploaded(err, "part", req.Parts[i])
		}
		pieces, size = append(pieces, piece), size+int64(len(piece))
	}
	if size > s.Limits.DocumentBytes {
		return nil, tooMuch("%s has more than %d bytes, which is the limit (max-document-bytes)", req.Path, s.Limits.DocumentBytes)
	}
	content := req.Content
	if len(pieces) > 0 {
		content = slices.Concat(append(pieces, content)...)
	}
	res := &pb.PutDocumentResponse{Digest: documents.Digest(content)}
	brief, cancel := bounded(ctx)
	defer cancel()
	if err := store.Commit(brief, eventstore.Commit{Rows: []eventstore.Row{eventstore.PutBlob(tenant, res.Digest, content, time.Now())}}); err != nil || req.Part {
		return res, err
	}
	// The parts go now, so that no copy of the text outlives a delete.
	if _, err := store.Release(brief, tenant, slices.DeleteFunc(req.Parts, func(d string) bool { return d == res.Digest })); err != nil {
		return nil, err
	}
	described, err := s.Shelf.Library.Describe(ctx, tenant, req.Path, res.Digest)
	res.UnreadReason = described.GetUnreadReason()
	return res, err
}

func (s *service) FindMissingDocuments(ctx context.Context, req *pb.FindMissingDocumentsRequest) (*pb.FindMissingDocumentsResponse, error) {
	if err := errors.Join(s.checkCount(len(req.Digests)), checkDigests(req.Digests)); err != nil {
		return nil, err
	}
	missing, err := s.Journal.Store().MissingBlobs(ctx, caller(ctx).Tenant, req.Digests)
	return &pb.FindMissingDocumentsResponse{Digests: missing}, err
}

func checkDigests(digests []string) error {
	for _, digest := range digests {
		if !documents.IsDigest(digest) {
			return invalid("%.80q is not a digest: give the 64 lower-case hex digits that PutDocument returned", digest)
		}
	}
	return nil
}

func (s *service) checkCount(n int) error {
	if n > s.Limits.Documents {
		return tooMuch("there are %d documents, and the limit is %d a run (max-documents)", n, s.Limits.Documents)
	}
	return nil
}

func notUploaded(err error, what, digest string) error {
	if errors.Is(err, eventstore.ErrNoBlob) {
		return run.Refuse(run.ErrUnknown, "%s (digest %s) has not been uploaded, or has been removed since: send it with PutDocument", what, digest)
	}
	return err
}
