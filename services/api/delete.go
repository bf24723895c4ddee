package api

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"connectrpc.com/connect/v2"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/projection"
	"github.com/roundtable/roundtable/pkg/run"
)

func (s *service) DeleteRun(ctx context.Context, req *pb.DeleteRunRequest) (*pb.DeleteRunResponse, error) {
	// Once the events are gone, the rest must follow whether or not the caller stays.
	ctx = context.WithoutCancel(ctx)
	return retried(func() (*pb.DeleteRunResponse, error) {
		state, err := s.finished(ctx, req.RunId)
		if err != nil {
			return nil, err
		}
		return s.delete(ctx, state)
	})
}

func (s *service) delete(ctx context.Context, state *run.State) (*pb.DeleteRunResponse, error) {
	store, tenant := s.Journal.Store(), state.Spec.Tenant
	turns, err := s.conversation(ctx, state.Spec.ConversationId)
	if err != nil {
		return nil, err
	}
	res := &pb.DeleteRunResponse{}
	for _, id := range turns.Runs[slices.Index(turns.Runs, state.ID)+1:] {
		later, err := s.load(ctx, id)
		if err != nil && connect.CodeOf(err) != connect.CodeNotFound {
			return nil, err
		}
		if err == nil && slices.Contains(later.Spec.Inheritance.GetRuns(), state.ID) {
			res.DependentRunIds = append(res.DependentRunIds, id)
		}
	}
	held, err := store.Linked(ctx, journal.Stream(state.ID), tenant)
	if err != nil {
		return nil, err
	}
	documents, err := store.Linked(ctx, state.Spec.DocumentsDigest, tenant)
	if err != nil {
		return nil, err
	}
	for _, e := range state.Spec.Inheritance.GetEvidence() {
		if e.Source.GetPath() != "" {
			documents = append(documents, e.Source.Digest)
		}
	}

	deleted := &pb.TurnDeleted{RunId: state.ID, LastEvidence: int32(state.LastEvidence), LastFact: int32(state.LastFact)}
	brief, cancel := bounded(ctx)
	defer cancel()
	var unsent projection.Unsent
	err = s.Shelf.Notebook.Deleting(brief, state.ID, state.Spec, func() (err error) {
		unsent, err = s.Journal.Delete(brief, state, journal.Conversations.Append(conversationName(ctx, state.Spec.ConversationId), turns.Seq,
			&pb.ConversationRecord{Body: &pb.ConversationRecord_TurnDeleted{TurnDeleted: deleted}}))
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := s.Journal.Purge(brief, unsent); err != nil {
		slog.Warn("the sweeper will erase a deleted run from the bus", "run_id", state.ID, "error", err)
	}
	gone, err := store.Release(ctx, tenant, held)
	slices.Sort(documents)
	for _, digest := range gone {
		if _, isDocument := slices.BinarySearch(documents, digest); isDocument {
			res.DocumentsDeleted++
		}
	}
	s.Journal.Bus().AnnounceErased()
	if err := errors.Join(err, s.Erased(ctx), store.Scrub(ctx)); err != nil {
		slog.Error("a delete is incomplete", "run_id", state.ID, "error", err)
		return nil, connect.NewError(connect.CodeUnavailable, "the run is deleted, but some of its documents or caches are not yet; they go within a day")
	}
	return res, nil
}
