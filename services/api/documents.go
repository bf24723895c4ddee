package api

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/conversation"
	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/documents/disk"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

const (
	// maxParts bounds the parts of one document.
	maxParts = 10_000
	// maxReasonRunes bounds a client's own reason for an unread document.
	maxReasonRunes = 300
)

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
		if !digestForm.MatchString(digest) {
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

// describe finds out what the server knows of the documents that a call attaches. It trusts only their paths and digests.
func (s *service) describe(ctx context.Context, attached []*pb.Document) ([]*pb.Document, error) {
	if err := s.checkCount(len(attached)); err != nil {
		return nil, err
	}
	described, paths := make([]*pb.Document, len(attached)), make(map[string]bool, len(attached))
	for i, d := range attached {
		if err := disk.CheckPath(d.Path); err != nil {
			return nil, invalid("%v", err)
		}
		if paths[d.Path] {
			return nil, invalid("two documents have the path %q", d.Path)
		}
		paths[d.Path] = true
		if d.Digest == "" && d.UnreadReason != "" {
			described[i] = &pb.Document{Path: d.Path, UnreadReason: conversation.Clip(d.UnreadReason, maxReasonRunes)}
		} else if err := checkDigests([]string{d.Digest}); err != nil {
			return nil, err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, d := range attached {
		if described[i] == nil {
			group.Go(func() (err error) {
				if err = ctx.Err(); err == nil {
					described[i], err = s.Shelf.Library.Describe(ctx, caller(ctx).Tenant, d.Path, d.Digest)
				}
				return notUploaded(err, d.Path, d.Digest)
			})
		}
	}
	return described, group.Wait()
}

// documentSet is a run's frozen list of documents. Its digest is empty if there are none.
type documentSet struct {
	digest            string
	encoded           []byte
	documents, unread []*pb.Document
}

func (s *service) documentSet(ctx context.Context, keptDigest string, attached []*pb.Document) (set documentSet, err error) {
	kept, err := s.Shelf.Library.Set(ctx, caller(ctx).Tenant, keptDigest)
	if err != nil {
		return set, err
	}
	if set.documents = conversation.KeepDocuments(kept.Documents(), attached); len(set.documents) == 0 {
		return set, nil
	}
	if err := s.checkCount(len(set.documents)); err != nil {
		return set, err
	}
	set.unread = slices.DeleteFunc(slices.Clone(set.documents), func(d *pb.Document) bool { return d.UnreadReason == "" })
	set.encoded, err = proto.MarshalOptions{Deterministic: true}.Marshal(&pb.DocumentSet{Documents: set.documents})
	set.digest = documents.Digest(set.encoded)
	return set, err
}

// keep returns the rows that make a run hold a set, and the set its documents.
func (s *service) keep(tenant string, set documentSet, holder string) []eventstore.Row {
	if set.digest == "" {
		return nil
	}
	rows := []eventstore.Row{eventstore.Link(holder, tenant, set.digest)}
	if !s.storedSets.Contains(tenant + "/" + set.digest) {
		rows = append(rows, eventstore.PutBlob(tenant, set.digest, set.encoded, time.Now()))
		for _, d := range set.documents {
			if d.Digest != "" {
				rows = append(rows, eventstore.Link(set.digest, tenant, d.Digest))
			}
		}
	}
	return rows
}

// explainMissing names the document that a commit found gone. If only the set was, the next try stores it again.
func (s *service) explainMissing(ctx context.Context, set documentSet) error {
	tenant := caller(ctx).Tenant
	s.storedSets.Remove(tenant + "/" + set.digest)
	var digests []string
	for _, d := range set.documents {
		if d.Digest != "" {
			digests = append(digests, d.Digest)
		}
	}
	missing, err := s.Journal.Store().MissingBlobs(ctx, tenant, digests)
	if len(missing) == 0 {
		return errors.Join(err, eventstore.ErrNoBlob)
	}
	gone := set.documents[slices.IndexFunc(set.documents, func(d *pb.Document) bool { return d.Digest == missing[0] })]
	return notUploaded(eventstore.ErrNoBlob, gone.Path, gone.Digest)
}
