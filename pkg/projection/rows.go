// Package projection turns events into the rows that lists, statistics and the sweeper read, and reads them back.
// Rows are written in the commit that holds their events, and can all be rebuilt from those.
package projection

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/conversation"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

//go:embed migrations
var migrations embed.FS

// Schema holds the projections' tables.
var Schema = eventstore.Schema{Name: "projection", Migrations: migrations}

var (
	runs = eventstore.NewTable("runs", "id", "tenant conversation_id turn team submitter created status quality wake_at rejections summary").
		Changing("status quality wake_at rejections summary")
	tasks     = eventstore.NewTable("tasks", "run_id", "tasks")
	messages  = eventstore.NewTable("messages", "conversation_id turn seq", "reply_of message")
	approvals = eventstore.NewTable("approvals", "run_id position", "tenant pending approval")
	tokens    = eventstore.NewTable("tokens", "id", "tenant hash token")
)

// summaryRunes is how much of a request the list of runs shows.
const summaryRunes = 200

// Rows returns the rows that differ between a state and a later one. From a run with no events, that is all of them.
// Writing them twice does no harm.
func Rows(before, after *run.State) (rows []eventstore.Row) {
	id, spec := after.ID, after.Spec
	if before.Seq() == 0 || before.Status() != after.Status() || !before.Deadline().Equal(after.Deadline()) || before.Ended() {
		short := summary(after)
		rows = append(rows, runs.Put(id, spec.Tenant, spec.ConversationId, int64(spec.Turn), spec.Team, spec.SubmittedBy, nanos(short.CreatedAt.AsTime()),
			int64(short.Status), int64(short.Report.GetQuality()), wakeAt(after), rejections(after), encode(short)))
	}
	if !slices.EqualFunc(before.Tasks, after.Tasks, sameTask) {
		rows = append(rows, tasks.Put(id, encode(taskTable(after))))
	}
	for i, a := range after.Approvals {
		if i >= len(before.Approvals) || before.Approvals[i] != a {
			position, pending := fmt.Sprintf("%016x %s %06d", a.RequestedAt.AsTime().UnixMicro(), id, i), int64(0)
			if a.Status == pb.ApprovalStatus_APPROVAL_STATUS_PENDING {
				pending = 1
			}
			rows = append(rows, approvals.Put(id, position, spec.Tenant, pending, encode(a)))
		}
	}
	for _, e := range after.Log[before.Seq():] {
		if m := conversation.MessageOf(after, e); m != nil {
			rows = append(rows, messageRow(spec, m))
		}
	}
	return rows
}

func sameTask(a, b *run.Task) bool {
	return a == b || a.Status() == b.Status() && a.Seat == b.Seat && a.Attempts == b.Attempts
}

// taskTable is the part of a run's summary that changes often, and so has a row that no index holds.
func taskTable(s *run.State) *pb.Run {
	table := &pb.Run{Tasks: make([]*pb.Task, len(s.Tasks))}
	for i, t := range s.Tasks {
		table.Tasks[i] = &pb.Task{Key: t.Key(), Seat: t.Seat, Status: t.Status(), Attempts: int32(t.Attempts)}
	}
	return table
}

// nanos counts from 1970, and stops at the ends of an int64.
func nanos(t time.Time) int64 { return int64(t.Sub(time.Unix(0, 0))) }

func wakeAt(s *run.State) int64 {
	if deadline := s.Deadline(); !deadline.IsZero() {
		return deadline.UnixMicro()
	}
	return 0
}

// summary holds only what cannot change without a new row being written, so that a rebuild gives the same.
func summary(s *run.State) *pb.Run {
	short := &pb.Run{
		Id: s.ID, ConversationId: s.Spec.ConversationId, Status: s.Status(), Request: conversation.Clip(s.Spec.Request, summaryRunes),
		Team: s.Spec.Team, SubmittedBy: s.Spec.SubmittedBy, CreatedAt: s.Log[0].Time, RetryOf: s.Spec.RetryOf,
	}
	if s.Ended() {
		short.EndedAt, short.Usage, short.Error, short.Intent = s.End.Time, cmp.Or(s.Spent.Usage, &pb.Usage{}), s.Error(), s.Plan.GetIntent()
	}
	if report := s.Report(); report != nil {
		short.Report = &pb.Report{Quality: report.Quality}
	}
	return short
}

// Clear removes all of a run's own rows. It leaves the statistics to Counts.
func Clear(s *run.State) []eventstore.Statement {
	id := []any{s.ID}
	return []eventstore.Statement{
		{SQL: `DELETE FROM runs WHERE id = $1`, Args: id},
		{SQL: `DELETE FROM tasks WHERE run_id = $1`, Args: id},
		{SQL: `DELETE FROM approvals WHERE run_id = $1`, Args: id},
		{SQL: `DELETE FROM messages WHERE conversation_id = $1 AND turn = $2`, Args: []any{s.Spec.ConversationId, int64(s.Spec.Turn)}},
	}
}

// TokenRow is a token as its latest record has it.
func TokenRow(record *pb.TokenRecord) eventstore.Row {
	return tokens.Put(record.Token.Id, record.Token.Tenant, record.Hash, encode(record.Token))
}

// encode cannot fail: a row holds parts of events that have been encoded already.
func encode(m proto.Message) []byte {
	data, _ := proto.Marshal(m)
	return eventstore.Pack(data)
}

func decode(packed []byte, m proto.Message) error {
	data, err := eventstore.Unpack(packed)
	if err != nil {
		return err
	}
	return proto.Unmarshal(data, m)
}

// ClearOrphans removes the rows that have no stream behind them, given how the streams of runs and tokens are named.
func ClearOrphans(runPrefix, tokenPrefix string) (statements []eventstore.Statement) {
	for _, of := range []struct{ table, id, prefix string }{
		{"runs", "id", runPrefix}, {"tasks", "run_id", runPrefix}, {"approvals", "run_id", runPrefix}, {"tokens", "id", tokenPrefix},
	} {
		statements = append(statements, eventstore.Statement{
			SQL: fmt.Sprintf(`DELETE FROM %s WHERE NOT EXISTS (SELECT 1 FROM records
				WHERE stream = CAST($1 AS text) || %s.%s AND seq = 1 AND length(payload) > 0)`, of.table, of.table, of.id),
			Args: []any{of.prefix},
		})
	}
	return append(statements, eventstore.Statement{SQL: `DELETE FROM messages WHERE NOT EXISTS (SELECT 1 FROM runs
		WHERE runs.conversation_id = messages.conversation_id AND runs.turn = messages.turn)`})
}
