package api

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"

	"connectrpc.com/connect/v2"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/conversation"
	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/team"
	"github.com/roundtable/roundtable/pkg/telemetry"
)

// turn is a run about to start.
type turn struct {
	spec *pb.RunSubmitted
	team *team.Team
	// conversation is empty, and latest nil, for a first turn.
	conversation conversation.State
	latest       *run.State
	// keptDocuments is the digest of the set that attached adds to.
	keptDocuments string
	attached      []*pb.Document
	// then, if set, goes in the first commit too.
	then func(*run.Change)
}

// startTurn starts a run once for each idempotency key, and returns it at once or when it comes to rest.
func (s *service) startTurn(ctx context.Context, req proto.Message, key string, wait bool, prepare func(context.Context) (*turn, error)) (*pb.Run, error) {
	r, err := retried(func() (*journal.Run, error) {
		claim, first, err := s.claimKey(ctx, req, key)
		if first != nil || err != nil {
			return first, err
		}
		t, err := prepare(ctx)
		if err != nil {
			// The run in the way may be the one that a twin of this call has just started.
			if _, first, _ := s.claimKey(ctx, req, key); first != nil {
				return first, nil
			}
			return nil, err
		}
		return s.create(ctx, t, claim)
	})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return s.view(ctx, r, wait)
}

// claimKey returns the run that a key has started, or else a way to claim the key for a new one.
func (s *service) claimKey(ctx context.Context, req proto.Message, key string) (claim func(runID string) []eventstore.Append, first *journal.Run, err error) {
	if key == "" {
		return func(string) []eventstore.Append { return nil }, nil, nil
	}
	call, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend([]byte(proto.MessageName(req)), req)
	if err != nil {
		return nil, nil, err
	}
	name, fingerprint := caller(ctx).Tenant+"/"+documents.Digest([]byte(key)), sha256.Sum256(call)
	records, err := journal.Keys.Read(ctx, s.Journal.Store(), name)
	if len(records) == 0 {
		return func(runID string) []eventstore.Append {
			return []eventstore.Append{journal.Keys.Append(name, 0, &pb.KeyRecord{RunId: runID, Fingerprint: fingerprint[:]})}
		}, nil, err
	}
	if !bytes.Equal(records[0].Fingerprint, fingerprint[:]) {
		return nil, nil, connect.Errorf(connect.CodeAlreadyExists, "this idempotency key started %s, with a different call; use a new key", records[0].RunId)
	}
	first, _, err = s.open(ctx, records[0].RunId)
	if connect.CodeOf(err) == connect.CodeNotFound {
		err = run.Refuse(run.ErrState, "this idempotency key started %s, which has been deleted; use a new key", records[0].RunId)
	}
	return nil, first, err
}

func conversationName(ctx context.Context, id string) string { return caller(ctx).Tenant + "/" + id }

func (s *service) conversation(ctx context.Context, id string) (c conversation.State, err error) {
	if isID(conversationKind, id) {
		var records []*pb.ConversationRecord
		records, err = journal.Conversations.Read(ctx, s.Journal.Store(), conversationName(ctx, id))
		for _, record := range records {
			c.Apply(record)
		}
	}
	if err == nil && c.Latest() == "" {
		err = notFound("conversation", id)
	}
	return c, err
}

// continueConversation makes a turn the next of a conversation whose latest turn has ended.
func (s *service) continueConversation(ctx context.Context, t *turn, id string) (err error) {
	if t.conversation, err = s.conversation(ctx, id); err != nil {
		return err
	}
	t.spec.ConversationId = id
	if t.latest, err = s.load(ctx, t.conversation.Latest()); connect.CodeOf(err) == connect.CodeNotFound {
		return eventstore.ErrConflict // deleted meanwhile
	} else if err == nil && !t.latest.Ended() {
		return run.Refuse(run.ErrState, "the conversation has an active run, %s: answer it, wait for it or cancel it", t.latest.ID)
	}
	return err
}

// create commits a turn: its place in the conversation, its key, its documents and its first events, all or none.
func (s *service) create(ctx context.Context, t *turn, claim func(string) []eventstore.Append) (_ *journal.Run, err error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	who, spec, id := caller(ctx), t.spec, newID(runKind)
	if spec.ConversationId == "" {
		spec.ConversationId = newID(conversationKind)
	}
	spec.Tenant, spec.SubmittedBy, spec.Turn, spec.Team = who.Tenant, who.Name, t.conversation.Turns+1, t.team.Name
	if spec.TeamDigest, err = s.Frozen.Freeze(ctx, t.team); err != nil {
		return nil, err
	}
	set, err := s.documentSet(ctx, t.keptDocuments, t.attached)
	if err != nil {
		return nil, err
	}
	spec.DocumentsDigest, spec.Unread, spec.Rules = set.digest, set.unread, t.team.Rules(len(set.documents) > 0)
	if spec.Learning, err = s.Shelf.Notebook.Freeze(ctx, who.Tenant, who.Name, t.team.SharesLearning); err != nil {
		return nil, err
	}
	done, err := s.admit(ctx, who.Tenant)
	if err != nil {
		return nil, err
	}
	defer done()

	span, traceparent := telemetry.Root(ctx, "run", telemetry.RunID.String(id), telemetry.Tenant.String(who.Tenant), semconv.GenAIConversationID(spec.ConversationId))
	defer span.End()
	spec.Traceparent = traceparent
	started := &pb.ConversationRecord{Body: &pb.ConversationRecord_TurnStarted{TurnStarted: id}}
	r := s.Journal.Open(id)
	// A caller that leaves does not stop the commit, so that its first step is issued.
	unbound, cancel := bounded(context.WithoutCancel(ctx))
	defer cancel()
	with := eventstore.Commit{
		Appends: append(claim(id), journal.Conversations.Append(conversationName(ctx, spec.ConversationId), t.conversation.Seq, started)),
		Rows:    append(s.keep(who.Tenant, set, journal.Stream(id)), keepSources(spec, journal.Stream(id))...),
	}
	err = s.Shelf.Notebook.Starting(unbound, spec, func() error {
		_, err := r.Create(unbound, func(c *run.Change) error {
			if c.Submit(spec); t.then != nil {
				t.then(c)
			}
			return nil
		}, with)
		return err
	})
	if errors.Is(err, eventstore.ErrNoBlob) {
		err = s.explainMissing(ctx, set)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	s.storedSets.Add(who.Tenant+"/"+set.digest, struct{}{})
	return r, nil
}

// keepSources makes a run hold what its inherited evidence came from, so that it stays whole when earlier turns go.
func keepSources(spec *pb.RunSubmitted, holder string) (rows []eventstore.Row) {
	for _, e := range spec.Inheritance.GetEvidence() {
		if digest := e.Source.Digest; digest != "" {
			rows = append(rows, eventstore.Link(holder, spec.Tenant, digest))
		}
	}
	return rows
}
