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
)

// maxReasonRunes bounds a client's own reason for an unread document.
const maxReasonRunes = 300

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
