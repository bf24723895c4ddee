// Package fill gives tests and benchmarks a store with many runs, quickly, by copying a few real ones.
package fill

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/projection"
	"github.com/roundtable/roundtable/pkg/run"
)

const (
	runsPerCommit = 250
	// writers keeps the processors making copies while the store writes.
	writers = 4
)

// Copies says how many copies to make, and how they differ from their originals.
type Copies struct {
	Count int
	// The copies are submitted at even intervals over the time Span, which ends at Until, or else now.
	Span  time.Duration
	Until time.Time
	// Each copy gets one of these names, picked by a seeded generator, or keeps its own if there are none. A name that
	// is repeated is picked more often.
	Teams, Submitters []string
}

// sample is a run to copy.
type sample struct {
	*run.State
	blobs []string
	// named holds the encoding of each event whose body names the run or its conversation, and nil for the others.
	named [][]byte
}

// Copy stores copies of runs that have ended or wait for a person, each the first turn of its conversation. An id that
// is repeated is copied more often. Copies have whole logs, so they can be read, steered, deleted and rebuilt.
func Copy(t testing.TB, s *testbed.Server, ids []string, c Copies) {
	t.Helper()
	s.Unchecked = s.Unchecked || c.Count > 1000 // checking the promises takes far longer than copying
	store, samples := s.Node.Journal.Store(), make([]sample, len(ids))
	for i, id := range ids {
		samples[i] = load(t, s.Node.Journal, id)
	}
	first := cmp.Or(c.Until, time.Now()).Add(-c.Span)
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(writers)
	for from := 0; from < c.Count; from += runsPerCommit {
		group.Go(func() error {
			var commit eventstore.Commit
			random := rand.New(rand.NewPCG(uint64(from), 0))
			for i := from; i < min(from+runsPerCommit, c.Count); i++ {
				of, at := pick(random, samples), first.Add(c.Span/time.Duration(c.Count)*time.Duration(i))
				events, err := of.copy(at, pick(random, c.Teams), pick(random, c.Submitters))
				if err == nil {
					err = add(&commit, events, of.blobs)
				}
				if err != nil {
					return err
				}
			}
			return store.Commit(ctx, commit)
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

func pick[T any](random *rand.Rand, from []T) (picked T) {
	if len(from) > 0 {
		picked = from[random.IntN(len(from))]
	}
	return picked
}

func load(t testing.TB, j *journal.Journal, id string) sample {
	r := j.Open(id)
	defer r.Close()
	s := sample{State: testbed.Must(r.Load(t.Context()))(t)}
	if s.Running() || s.Spec.Turn != 1 {
		t.Fatalf("%s is running, or is not the first turn of its conversation", id)
	}
	s.blobs = testbed.Must(j.Store().Linked(t.Context(), journal.Stream(id), s.Spec.Tenant))(t)
	for _, e := range s.Log {
		body := testbed.Must(proto.Marshal(&pb.Event{Body: e.Body}))(t)
		if !bytes.Contains(body, []byte(id)) && !bytes.Contains(body, []byte(s.Spec.ConversationId)) {
			body = nil
		}
		s.named = append(s.named, body)
	}
	return s
}

// copy returns the sample's log under new ids, which are as long as the old ones, as if it had been submitted at.
func (s sample) copy(at time.Time, team, submitter string) ([]*pb.Event, error) {
	unique := strings.ToLower(ulid.MustNewDefault(at).String())
	id, shift, events := "run_"+unique, at.Sub(s.TimeOf(1)), make([]*pb.Event, len(s.Log))
	for i, old := range s.Log {
		e := &pb.Event{Body: old.Body}
		if body := s.named[i]; body != nil {
			body = bytes.ReplaceAll(bytes.ReplaceAll(body, []byte(s.ID), []byte(id)), []byte(s.Spec.ConversationId), []byte("conv_"+unique))
			if err := proto.Unmarshal(body, e); err != nil {
				return nil, err
			}
		}
		e.RunId, e.Seq, e.Type, e.Task, e.Usage, e.WorkedMicros = id, old.Seq, old.Type, old.Task, old.Usage, old.WorkedMicros
		e.Time = timestamppb.New(old.Time.AsTime().Add(shift))
		if approval := e.GetApprovalRequested().GetApproval(); approval != nil {
			approval.RequestedAt = e.Time // it expires with the original, and so not at once
		}
		events[i] = e
	}
	spec := events[0].GetRunSubmitted()
	spec.Team, spec.SubmittedBy = cmp.Or(team, spec.Team), cmp.Or(submitter, spec.SubmittedBy)
	return events, nil
}

// add puts into a commit all that the commits of a run would have left.
func add(commit *eventstore.Commit, events []*pb.Event, blobs []string) error {
	empty := run.New(events[0].RunId)
	s, err := empty.Replay(events)
	if err != nil {
		return err
	}
	log, err := journal.WholeLog(s)
	started := &pb.ConversationRecord{Body: &pb.ConversationRecord_TurnStarted{TurnStarted: s.ID}}
	commit.Appends = append(commit.Appends, log, journal.Conversations.Append(s.Spec.Tenant+"/"+s.Spec.ConversationId, 0, started))
	commit.Rows = append(commit.Rows, slices.Concat(projection.Rows(empty, s), projection.Counts(empty, s))...)
	for _, digest := range blobs {
		commit.Rows = append(commit.Rows, eventstore.Link(journal.Stream(s.ID), s.Spec.Tenant, digest))
	}
	return err
}
