package projection

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// stats holds the sums of the ended runs in the table of runs: a row for each outcome of a day, and one for each
// reason for a rejection.
var stats = eventstore.NewSums("stats", "tenant day status quality rejection", "times input_tokens output_tokens calls cost")

const (
	day = 24 * time.Hour
	// costUnits is how many of the integers in which cost is summed make one of the currency. Floats would not come back
	// to the same sum after a delete or a rebuild.
	costUnits = 1e6
	// maxAmount bounds what one run adds, so that a provider's absurd count cannot overflow a sum and fail commits.
	maxAmount = 1 << 44
	// recountStream has an entry for each correction of the sums.
	recountStream = "recount"
)

// cell is the key of a row of stats.
type cell struct {
	tenant string
	day    int64
	outcome
	rejection string
}

// amounts is the rest of the row.
type amounts [5]int64

const times, inputTokens, outputTokens, calls, cost = 0, 1, 2, 3, 4

// tally holds changes to the sums.
type tally map[cell]amounts

func (t tally) add(c cell, sign int64, a amounts) {
	sum := t[c]
	for i := range sum {
		sum[i] += sign * a[i]
	}
	if t[c] = sum; sum == (amounts{}) {
		delete(t, c)
	}
}

// count adds an ended run, or takes it away.
func (t tally) count(sign int64, tenant string, summary *pb.Run, rejections string) {
	on, usage := nanos(summary.CreatedAt.AsTime())/int64(day), summary.Usage
	bound := func(amount float64) int64 { return int64(math.Round(max(-maxAmount, min(amount, maxAmount)))) }
	t.add(cell{tenant: tenant, day: on, outcome: outcome{summary.Status, summary.Report.GetQuality()}}, sign, amounts{
		times: 1, inputTokens: bound(float64(usage.GetInputTokens())), outputTokens: bound(float64(usage.GetOutputTokens())),
		calls: int64(usage.GetCalls()), cost: bound(usage.GetCost() * costUnits),
	})
	for code := range strings.FieldsSeq(rejections) {
		t.add(cell{tenant: tenant, day: on, rejection: code}, sign, amounts{times: 1})
	}
}

func (t tally) rows() (rows []eventstore.Row) {
	for c, a := range t {
		rows = append(rows, stats.Put(c.tenant, c.day, int64(c.status), int64(c.quality), c.rejection, a[times], a[inputTokens], a[outputTokens], a[calls], a[cost]))
	}
	return rows
}

// Counts returns what a change of state adds to the statistics. A run that is deleted changes to one with no events.
// Unlike Rows, these must be written exactly once: in the commit that makes the change.
func Counts(before, after *run.State) []eventstore.Row {
	if !before.Ended() && !after.Ended() {
		return nil
	}
	t := tally{}
	if before.Ended() {
		t.count(-1, before.Spec.Tenant, summary(before), rejections(before))
	}
	if after.Ended() {
		t.count(1, after.Spec.Tenant, summary(after), rejections(after))
	}
	return t.rows()
}

// rejections lists the reasons for each delivery that an ended run has rejected, with spaces between them.
func rejections(s *run.State) string {
	if !s.Ended() {
		return ""
	}
	var codes []string
	for _, t := range s.Tasks {
		for _, rejected := range t.Rejected {
			codes = append(codes, reasons(rejected)...)
		}
	}
	return strings.Join(codes, " ")
}

func reasons(r *pb.Rejection) (codes []string) {
	for _, failure := range r.Failures {
		if !slices.Contains(codes, failure.Code) {
			codes = append(codes, failure.Code)
		}
	}
	switch decision := r.Review.GetDecision(); {
	case len(codes) > 0:
		return codes
	case r.Review.GetSource() == run.SourceSystem:
		return []string{"review_missing"}
	case r.Delivery.GetBlocked() != "":
		return []string{"blocked"}
	case decision > pb.Decision_DECISION_REWORK:
		return []string{"review_" + strings.ToLower(strings.TrimPrefix(decision.String(), "DECISION_"))}
	}
	return []string{"review_rework"} // which an acceptance with reservations is too
}

// Recount makes the statistics agree with the table of runs, while other processes go on writing. Each of their commits
// changes both alike, so the difference that one snapshot shows is still the one to add later. The append keeps two
// recounts from both adding it.
func (r Reader) Recount(ctx context.Context) error {
	for {
		earlier, err := r.Store.Read(ctx, eventstore.Position{Stream: recountStream})
		if err != nil {
			return err
		}
		missing, err := r.uncounted(ctx)
		if err != nil || len(missing) == 0 {
			return err
		}
		err = r.Store.Commit(ctx, eventstore.Commit{
			Appends: []eventstore.Append{{Position: eventstore.Position{Stream: recountStream, Seq: int64(len(earlier))}, Count: 1}},
			Rows:    missing.rows(),
		})
		if !errors.Is(err, eventstore.ErrConflict) {
			return err
		}
	}
}

// uncounted returns the runs less the sums. It is one query, and so sees one moment.
func (r Reader) uncounted(ctx context.Context) (tally, error) {
	t := tally{}
	return t, r.Store.Query(ctx, func(row eventstore.Scanner) error {
		var c cell
		var a amounts
		var packed []byte
		if err := row.Scan(append(c.fields(&a), &packed)...); err != nil || packed == nil {
			t.add(c, -1, a)
			return err
		}
		var summary pb.Run
		err := decode(packed, &summary)
		t.count(1, c.tenant, &summary, c.rejection)
		return err
	}, `SELECT `+statsColumns+`, NULL FROM stats
		UNION ALL SELECT tenant, 0, 0, 0, rejections, 0, 0, 0, 0, 0, summary FROM runs WHERE status >= $1`, int64(pb.RunStatus_RUN_STATUS_COMPLETED))
}

const statsColumns = `tenant, day, status, quality, rejection, times, input_tokens, output_tokens, calls, cost`

// fields is where statsColumns are scanned to.
func (c *cell) fields(a *amounts) []any {
	return []any{&c.tenant, &c.day, (*int32)(&c.status), (*int32)(&c.quality), &c.rejection, &a[times], &a[inputTokens], &a[outputTokens], &a[calls], &a[cost]}
}
