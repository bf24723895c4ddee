package api

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/run"
)

// open is the only way from an id to a run. It returns a handle, which the caller closes, and the latest state.
func (s *service) open(ctx context.Context, id string) (*journal.Run, *run.State, error) {
	if id == "" {
		return nil, nil, invalid("run_id is required")
	}
	if !isID(runKind, id) {
		return nil, nil, notFound("run", id)
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	r := s.Journal.Open(id)
	state, err := r.Load(ctx)
	if errors.Is(err, journal.ErrNoRun) || err == nil && state.Spec.Tenant != caller(ctx).Tenant {
		err = notFound("run", id)
	}
	if err != nil {
		r.Close()
		return nil, nil, err
	}
	return r, state, nil
}

func (s *service) load(ctx context.Context, id string) (*run.State, error) {
	r, state, err := s.open(ctx, id)
	if err == nil {
		r.Close()
	}
	return state, err
}

// patient returns a context for a call that may wait long. It ends when the server stops.
func (s *service) patient(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(s.stopping, func() { cancel(errStopping) })
	return ctx, func() { stop(); cancel(nil) }
}

// view returns a run as it stands or, with wait, once it has ended or waits for a person.
func (s *service) view(ctx context.Context, r *journal.Run, wait bool) (*pb.Run, error) {
	ctx, cancel := s.patient(ctx)
	defer cancel()
	state, err := r.Until(ctx, func(state *run.State) bool { return !wait || !state.Running() })
	if err != nil {
		return nil, err
	}
	return state.View(), nil
}

func (s *service) GetRun(ctx context.Context, req *pb.GetRunRequest) (*pb.GetRunResponse, error) {
	state, err := s.load(ctx, req.RunId)
	if err != nil {
		return nil, err
	}
	return &pb.GetRunResponse{Run: state.View()}, nil
}

// checkFilters refuses what no run could match by its form alone.
func checkFilters(req *pb.ListRunsRequest) error {
	badTime := func(at *timestamppb.Timestamp) bool { return at != nil && !at.IsValid() }
	switch {
	case pb.RunStatus_name[int32(req.Status)] == "":
		return invalid("there is no status %d", req.Status)
	case pb.Quality_name[int32(req.Quality)] == "":
		return invalid("there is no quality %d", req.Quality)
	case strings.ContainsFunc(req.Team+req.SubmittedBy, unicode.IsControl) || max(len(req.Team), len(req.SubmittedBy)) > maxNameBytes:
		return invalid("team and submitted_by are names: one line of at most %d bytes", maxNameBytes)
	case badTime(req.CreatedAfter) || badTime(req.CreatedBefore):
		return invalid("created_after and created_before must lie in the years 1 to 9999")
	}
	return nil
}

func (s *service) ListRuns(ctx context.Context, req *pb.ListRunsRequest) (*pb.ListRunsResponse, error) {
	if err := checkFilters(req); err != nil {
		return nil, err
	}
	page, err := pageOf(req)
	if err == nil && req.ConversationId != "" {
		_, err = s.conversation(ctx, req.ConversationId)
	}
	if err != nil {
		return nil, err
	}
	runs, next, err := s.Journal.Projections().Runs(ctx, caller(ctx).Tenant, req, page)
	return &pb.ListRunsResponse{Runs: runs, NextPageToken: pageToken(req, next)}, err
}

func (s *service) ListEvents(ctx context.Context, req *pb.ListEventsRequest) (*pb.ListEventsResponse, error) {
	if req.AfterSeq < 0 {
		return nil, invalid("after_seq is negative")
	}
	state, err := s.load(ctx, req.RunId)
	if err != nil {
		return nil, err
	}
	events, next, err := pageFrom(req, state.Log, req.AfterSeq)
	return &pb.ListEventsResponse{Events: events, NextPageToken: next}, err
}

func (s *service) ListRunDocuments(ctx context.Context, req *pb.ListRunDocumentsRequest) (*pb.ListRunDocumentsResponse, error) {
	state, err := s.load(ctx, req.RunId)
	if err != nil {
		return nil, err
	}
	set, err := s.Shelf.Library.Set(ctx, state.Spec.Tenant, state.Spec.DocumentsDigest)
	if err != nil {
		return nil, err
	}
	documents, next, err := pageFrom(req, set.Documents(), 0)
	return &pb.ListRunDocumentsResponse{Documents: documents, NextPageToken: next}, err
}

func (s *service) GetLedger(ctx context.Context, req *pb.GetLedgerRequest) (*pb.GetLedgerResponse, error) {
	state, err := s.load(ctx, req.RunId)
	if err != nil {
		return nil, err
	}
	facts, next, err := pageFrom(req, state.Facts, 0)
	if err != nil {
		return nil, err
	}
	res := &pb.GetLedgerResponse{Facts: facts, NextPageToken: next}
	listed := map[string]bool{}
	for _, fact := range facts {
		for _, citation := range fact.Evidence {
			if ref := citation.Ref; !listed[ref] {
				res.Evidence, listed[ref] = append(res.Evidence, &pb.Evidence{Ref: ref, Source: state.FindEvidence(ref).GetSource()}), true
			}
		}
	}
	if req.PageToken == "" {
		res.Conflicts, res.ToolResults, res.Actions = state.Conflicts(), state.ToolResults(), state.Actions()
	}
	return res, nil
}

func (s *service) GetEvidence(ctx context.Context, req *pb.GetEvidenceRequest) (*pb.GetEvidenceResponse, error) {
	if req.Ref == "" {
		return nil, invalid(`ref is required, such as "E1"`)
	}
	state, err := s.load(ctx, req.RunId)
	if err != nil {
		return nil, err
	}
	evidence := state.FindEvidence(run.ID("E", req.Ref))
	if evidence == nil {
		return nil, notFound("evidence", req.Ref)
	}
	return &pb.GetEvidenceResponse{Evidence: evidence}, nil
}
