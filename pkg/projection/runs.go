package projection

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

const newestFirst = "created DESC, id DESC"

// outcome is where a run stands, with the quality of its report if it has one.
type outcome struct {
	status  pb.RunStatus
	quality pb.Quality
}

// outcomes returns those that a filter lets through.
func outcomes(filter *pb.ListRunsRequest) (found []outcome) {
	for status := pb.RunStatus(1); int(status) < len(pb.RunStatus_name); status++ {
		for quality := range pb.Quality(len(pb.Quality_name)) {
			possible := quality == 0 || status == pb.RunStatus_RUN_STATUS_COMPLETED
			if possible && (filter.Status == 0 || filter.Status == status) && (filter.Quality == 0 || filter.Quality == quality) {
				found = append(found, outcome{status, quality})
			}
		}
	}
	return found
}

// position is a place in the order of runs. Its cursor is the two parts with a dot between them.
type position struct {
	created int64
	id      string
}

func positionAfter(page Page) (position, error) {
	if page.After == "" {
		return position{created: math.MaxInt64}, nil
	}
	number, id, _ := strings.Cut(page.After, ".")
	created, err := strconv.ParseInt(number, 10, 64)
	if err != nil {
		return position{}, ErrCursor
	}
	return position{created, id}, nil
}

// conditions words a filter as walks along indexes, none of which passes over a run that it does not list. The
// exceptions are bounded: the turns of one conversation, and the runs that are running.
func conditions(tenant string, filter *pb.ListRunsRequest, before position) (walks []string, args []any) {
	arg := func(value any) string {
		args = append(args, value)
		return "$" + strconv.Itoa(len(args))
	}
	if at := filter.CreatedBefore; at != nil && nanos(at.AsTime()) <= before.created {
		before = position{created: nanos(at.AsTime())}
	}
	period := "(created, id) < (" + arg(before.created) + ", " + arg(before.id) + ")"
	if filter.CreatedAfter != nil {
		period += " AND created >= " + arg(nanos(filter.CreatedAfter.AsTime()))
	}
	if filter.ConversationId != "" {
		where := period + " AND tenant = " + arg(tenant) + " AND conversation_id = " + arg(filter.ConversationId) + origin(filter, arg)
		if filter.Status != 0 {
			where += " AND status + 0 = " + arg(int64(filter.Status)) // the sum keeps the planner off the index of outcomes
		}
		if filter.Quality != 0 {
			where += " AND quality = " + arg(int64(filter.Quality))
		}
		return []string{where}, args
	}
	if filter.Status == 0 && filter.Quality == 0 && filter.Team == "" && filter.SubmittedBy == "" {
		return []string{period + " AND tenant || '/' = " + arg(tenant+"/")}, args
	}
	for _, o := range outcomes(filter) {
		where := fmt.Sprintf("%s AND status = %d AND quality = %d AND ", period, o.status, o.quality)
		switch team, submitter := filter.Team, filter.SubmittedBy; {
		case o.status == pb.RunStatus_RUN_STATUS_RUNNING || team == "" && submitter == "":
			where += "tenant = " + arg(tenant) + origin(filter, arg)
		case submitter == "":
			where += "status > 1 AND tenant || '/' || team = " + arg(tenant+"/"+team)
		case team == "":
			where += "status > 1 AND tenant || '/' || submitter = " + arg(tenant+"/"+submitter)
		default:
			where += "status > 1 AND team || '/' || tenant = " + arg(team+"/"+tenant) + " AND submitter = " + arg(submitter)
		}
		walks = append(walks, where)
	}
	return walks, args
}

// origin words a filter's team and submitter as tests of a row.
func origin(filter *pb.ListRunsRequest, arg func(any) string) (where string) {
	if filter.Team != "" {
		where += " AND team = " + arg(filter.Team)
	}
	if filter.SubmittedBy != "" {
		where += " AND submitter = " + arg(filter.SubmittedBy)
	}
	return where
}

// Runs lists those of a tenant's runs that pass a request's filters, newest first, with their tasks.
func (r Reader) Runs(ctx context.Context, tenant string, filter *pb.ListRunsRequest, page Page) ([]*pb.Run, string, error) {
	before, err := positionAfter(page)
	walks, args := conditions(tenant, filter, before)
	if err != nil || len(walks) == 0 {
		return nil, "", err
	}
	var packed []byte
	return list(ctx, r, page, `SELECT created || '.' || id, (SELECT summary FROM runs WHERE id = page.id), (SELECT tasks FROM tasks WHERE run_id = page.id)
		FROM (`+firstOfEach(`SELECT created, id FROM runs`, walks, newestFirst, args)+` LIMIT $`+strconv.Itoa(len(args)+1)+`) page ORDER BY `+newestFirst,
		args, []any{&packed},
		func(summary *pb.Run) error {
			var table pb.Run
			err := decode(packed, &table)
			summary.Tasks = table.Tasks
			return err
		})
}

// Conversations lists a tenant's conversations by their latest turns, newest first.
func (r Reader) Conversations(ctx context.Context, tenant string, page Page) (conversations []*pb.Conversation, next string, err error) {
	before, err := positionAfter(page)
	if err != nil {
		return nil, "", err
	}
	// With ">=" in place of "=", PostgreSQL expects enough rows to walk the index, even before it has statistics.
	var opening []byte
	var turns int32
	_, next, err = list(ctx, r, page, `SELECT created || '.' || id, summary,
		(SELECT summary FROM runs o WHERE o.conversation_id = r.conversation_id ORDER BY turn LIMIT 1),
		(SELECT count(*) FROM runs o WHERE o.conversation_id = r.conversation_id)
		FROM runs r WHERE tenant || '/' = $1 AND (created, id) < ($2, $3)
		AND turn >= (SELECT max(turn) FROM runs o WHERE o.conversation_id = r.conversation_id) ORDER BY `+newestFirst,
		[]any{tenant + "/", before.created, before.id}, []any{&opening, &turns},
		func(latest *pb.Run) error {
			var first pb.Run
			err := decode(opening, &first)
			conversations = append(conversations, &pb.Conversation{
				Id: latest.ConversationId, Title: first.Request, Turns: turns, LastRunId: latest.Id,
				CreatedAt: first.CreatedAt, UpdatedAt: latest.CreatedAt,
			})
			return err
		})
	return conversations, next, err
}
