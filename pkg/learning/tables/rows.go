// Package tables turns runs and learning's streams into rows, and reads them back. Rows are written in the commit
// that holds their events, and can all be rebuilt from those.
package tables

import (
	"embed"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/run"
)

//go:embed migrations
var migrations embed.FS

// Schema holds learning's tables.
var Schema = eventstore.Schema{Name: "learning", Migrations: migrations}

var (
	// experiences has a row for each run that began with learning on. The run's own commits write it, at its start and
	// its end, so runs share no stream. From then on the audience's commits change its state, which the run's row,
	// written again, leaves alone.
	experiences = eventstore.NewTable("experiences", "run_id", "tenant audience team ended_at state").Changing("tenant audience team ended_at").
			Deriving("state", "CASE WHEN excluded.state = 1 AND experiences.state > 1 THEN experiences.state ELSE excluded.state END")
	skillUses = eventstore.NewTable("skill_uses", "run_id skill", "version tenant audience deliveries accepted")
	tenants   = eventstore.NewTable("learning_tenants", "tenant", "seq enabled")
	audiences = eventstore.NewTable("audiences", "tenant audience", "seq")
	reviews   = eventstore.NewTable("learning_reviews", "tenant position", "audience review")
)

// The states of an experience. Queries and an index name the first two as "state < 2".
const (
	active int64 = iota
	pending
	reviewed
	setAside
	dropped
)

// RunRows returns the rows that differ between a run's state and a later one: none, if it began with learning off.
func RunRows(before, after *run.State) []eventstore.Row {
	spec := after.Spec
	switch {
	case spec.Learning == nil, before.Seq() > 0 && before.Ended() == after.Ended():
		return nil
	case !after.Ended():
		return []eventstore.Row{experiences.Put(after.ID, spec.Tenant, spec.Learning.Audience, spec.TeamDigest, int64(0), active)}
	}
	rows := []eventstore.Row{experiences.Put(after.ID, spec.Tenant, spec.Learning.Audience, spec.TeamDigest, after.End.Time.AsTime().UnixMicro(), pending)}
	for ref, use := range learning.UsesOf(after) {
		rows = append(rows, skillUses.Put(after.ID, ref.Skill, int64(ref.Version), spec.Tenant, spec.Learning.Audience, use.Deliveries, use.Accepted))
	}
	return rows
}

// ClearUses removes the rows of the skills that a run has used.
func ClearUses(s *run.State) []eventstore.Statement {
	if s.Spec.Learning == nil {
		return nil
	}
	return []eventstore.Statement{{SQL: `DELETE FROM skill_uses WHERE run_id = $1`, Args: []any{s.ID}}}
}

// ClearExperience removes a run's experience, if it has one.
func ClearExperience(runID string) eventstore.Statement {
	return eventstore.Statement{SQL: `DELETE FROM experiences WHERE run_id = $1`, Args: []any{runID}}
}

// TenantRow is a tenant's row.
func TenantRow(t *learning.Tenant) eventstore.Row {
	var enabled int64
	if t.Enabled() {
		enabled = 1
	}
	return tenants.Put(t.Name, t.Seq(), enabled)
}

// AudienceChanges returns what the latest records of an audience's stream do to the tables.
func AudienceChanges(a *learning.Audience, latest []*pb.AudienceRecord) (statements []eventstore.Statement, rows []eventstore.Row) {
	move := func(ids []string, state int64) {
		for chunk := range slices.Chunk(ids, 500) {
			in, args := eventstore.In(chunk, []any{state})
			statements = append(statements, eventstore.Statement{SQL: `UPDATE experiences SET state = $1 WHERE run_id ` + in, Args: args})
		}
	}
	for _, r := range latest {
		if last := r.DroppedThrough; last != nil {
			statements = append(statements, eventstore.Statement{
				SQL:  `UPDATE experiences SET state = $1 WHERE tenant = $2 AND audience = $3 AND state = $4 AND (ended_at, run_id) <= ($5, $6)`,
				Args: []any{dropped, a.Tenant, a.Name, pending, last.EndedAt.AsTime().UnixMicro(), last.RunId},
			})
		}
		move(r.Requeued, pending)
		if r.Review == nil {
			continue
		}
		if move(r.Review.SetAside, setAside); r.Review.Status == learning.Completed {
			move(r.Review.ExperienceIds, reviewed)
		}
		encoded, _ := proto.Marshal(r.Review) // it is part of a record that has been encoded
		position := fmt.Sprintf("%016x %010d %s", r.Review.StartedAt.AsTime().UnixMicro(), r.Review.Number, a.Name)
		rows = append(rows, reviews.Put(a.Tenant, position, a.Name, encoded))
	}
	return statements, append(rows, audiences.Put(a.Tenant, a.Name, a.Seq()))
}

// ResetAudience undoes all that an audience's stream has done to its reviews and experiences.
func ResetAudience(key learning.Key) []eventstore.Statement {
	args := []any{key.Tenant, key.Name}
	return []eventstore.Statement{
		{SQL: `DELETE FROM learning_reviews WHERE tenant = $1 AND audience = $2`, Args: args},
		{SQL: `UPDATE experiences SET state = 1 WHERE tenant = $1 AND audience = $2 AND state > 1`, Args: args},
	}
}

// ClearOrphans removes the rows, and the outcomes of reviews, that have no stream behind them, given how the streams are named.
func ClearOrphans(runPrefix, tenantPrefix, audiencePrefix string) (statements []eventstore.Statement) {
	const ofAudience = `tenant || '/' || audience`
	for _, of := range []struct{ table, name, prefix string }{
		{"experiences", "run_id", runPrefix}, {"skill_uses", "run_id", runPrefix}, {"learning_tenants", "tenant", tenantPrefix},
		{"audiences", ofAudience, audiencePrefix}, {"learning_reviews", ofAudience, audiencePrefix},
	} {
		statements = append(statements, eventstore.Statement{
			SQL: fmt.Sprintf(`DELETE FROM %s WHERE NOT EXISTS (SELECT 1 FROM records
				WHERE stream = CAST($1 AS text) || %s AND records.seq = 1 AND length(payload) > 0)`, of.table, of.name),
			Args: []any{of.prefix},
		})
	}
	return append(statements, eventstore.Statement{SQL: `UPDATE experiences SET state = 1 WHERE state > 1 AND NOT EXISTS (SELECT 1 FROM records
		WHERE stream = CAST($1 AS text) || ` + ofAudience + ` AND records.seq = 1)`, Args: []any{audiencePrefix}})
}
