package journal

import (
	"context"
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/learning/tables"
)

// rebuildLearning must follow the runs, whose rows bring back any missing experience as pending.
func (j *Journal) rebuildLearning(ctx context.Context) error {
	return errors.Join(
		j.store.Commit(ctx, eventstore.Commit{Statements: tables.ClearOrphans(streamPrefix, Learning.prefix, Audiences.prefix)}),
		rebuildEach(ctx, j, Learning, func(name string, records []*pb.LearningRecord) (eventstore.Commit, error) {
			t, err := learning.NewTenant(name).Replay(records)
			if err != nil {
				return eventstore.Commit{}, err
			}
			return eventstore.Commit{Rows: []eventstore.Row{tables.TenantRow(t)}}, nil
		}),
		rebuildEach(ctx, j, Audiences, func(name string, records []*pb.AudienceRecord) (eventstore.Commit, error) {
			a, err := learning.NewAudience(learning.ParseKey(name)).Replay(records)
			if err != nil {
				return eventstore.Commit{}, err
			}
			statements, rows := tables.AudienceChanges(a, records)
			return eventstore.Commit{Statements: append(tables.ResetAudience(a.Key), statements...), Rows: rows}, nil
		}),
	)
}

// rebuildEach commits what project makes of each of a family's streams, and starts again if a stream has grown meanwhile.
func rebuildEach[T any, P interface {
	*T
	proto.Message
}](ctx context.Context, j *Journal, family Records[T, P], project func(name string, records []P) (eventstore.Commit, error)) error {
	return j.eachStream(ctx, family.prefix, func(name string) error {
		for {
			records, err := family.Read(ctx, j.store, name)
			if err != nil {
				return err
			}
			commit, err := project(name, records)
			if err == nil {
				commit.Appends = []eventstore.Append{{Position: eventstore.Position{Stream: family.prefix + name, Seq: int64(len(records))}}}
				err = j.store.Commit(ctx, commit)
			}
			if !errors.Is(err, eventstore.ErrConflict) {
				return err
			}
		}
	})
}
