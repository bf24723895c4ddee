package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/nats-io/nats.go"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testproc"
	"github.com/roundtable/roundtable/pkg/client"
	"github.com/roundtable/roundtable/pkg/consumer"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// jobName is in every prompt and write of a run, so that the model's and the tracker's records can be sorted by run.
var jobName = regexp.MustCompile(`job-[0-9]+`)

// world is all that is outside Roundtable: the model, the tracker, the people and a consumer of the stream.
type world struct {
	t       *testing.T
	model   *script.Model
	tracker *mcptest.Tracker
	apis    []*testproc.Server
	docs    []*pb.Document
	// as gives a submitter's client of a replica, by the operator's.
	as   map[string]map[*client.Client]*client.Client
	held atomic.Pointer[hold]

	background sync.WaitGroup
	started    atomic.Int64

	mu sync.Mutex
	// runs holds the id of each job that was acknowledged, and consumed the events that the consumer has passed on.
	runs     map[string]string
	consumed map[string][]*pb.Event
	ended    int
	ctx      context.Context
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, tracker: mcptest.NewTracker(t), runs: map[string]string{}, consumed: map[string][]*pb.Event{}}
	for _, tool := range []string{"create_ticket", "close_ticket"} {
		w.tracker.Answer(tool, func(mcptest.Call) (string, error) {
			time.Sleep(rand.N(60 * time.Millisecond))
			return "The tracker has carried out the change.", nil
		})
	}
	w.model = script.New(t, w.answer)
	return w
}

func (w *world) teamFile() string {
	return testbed.TeamFile(w.model, fmt.Sprintf(`seats: [{id: reader, role: Reads}, {id: writer, role: Files tickets, tools: [tracker]}]
mcp_servers: {tracker: {url: %q, risk: {list_tickets: R0, close_ticket: R1, create_ticket: R3}}}`, w.tracker.URL))
}

// answer has the writer make one write that needs approval and one that does not, and the reader need one rework.
func (w *world) answer(c *script.Call) script.Reply {
	time.Sleep(rand.N(30 * time.Millisecond))
	ticket := script.Args{"title": jobName.FindString(c.Prompt)}
	switch {
	case c.Stage == script.Lesson:
		return w.lesson(c)
	case c.Stage == script.Work && c.Seat == "writer" && c.Turns() == 0:
		return script.Use("tracker__close_ticket", ticket).And(script.Use("tracker__create_ticket", ticket))
	case c.Stage == script.Work && c.Seat == "reader" && c.Turns() == 1:
		return script.Deliver("This conclusion rests on words that nobody wrote.", script.Claim("It was sabotage.", c.Evidence()[0].Ref, "It was sabotage, they said."))
	}
	return script.Good(c)
}

// persist makes a call on any replica until it gets an answer that is not a sign of a fault.
func persist[Req, Res any](ctx context.Context, w *world, method func(*client.Client, context.Context, Req) (Res, error), req Req) (res Res, err error) {
	for ctx.Err() == nil {
		brief, cancel := context.WithTimeout(ctx, 5*time.Second)
		res, err = method(w.apis[rand.IntN(len(w.apis))].Client, brief, req)
		cancel()
		if verdict, ok := err.(*connect.Error); err == nil || ok && verdict.IsRemote() && verdict.Code() != connect.CodeUnavailable && verdict.Code() != connect.CodeDeadlineExceeded { //nolint:errorlint // the client returns it bare
			return res, err
		}
		time.Sleep(50 * time.Millisecond)
	}
	return res, ctx.Err()
}

func (w *world) connect(ctx context.Context, apis []*testproc.Server, busURL string) {
	w.apis, w.ctx = apis, ctx
	w.learn(ctx)
	put := testbed.Must(persist(ctx, w, (*client.Client).PutDocument, &pb.PutDocumentRequest{Path: "incident.md", Content: []byte(testbed.Incident)}))(w.t)
	w.docs = []*pb.Document{{Path: "incident.md", Digest: put.Digest}}
	conn := testbed.Must(nats.Connect(busURL, nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond)))(w.t)
	w.t.Cleanup(conn.Close)
	c := &consumer.Consumer{NATS: conn, API: apis[0].Client, Tenant: "default", Name: "chaos", Handle: w.consume}
	w.background.Go(func() {
		if err := c.Run(ctx); err != nil {
			w.t.Error(err)
		}
	})
}

// consume notes each event, and plays the approver, who denies one call in ten. A run whose request for approval
// never reached the consumer would wait for ever.
func (w *world) consume(ctx context.Context, e *pb.Event) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.consumed[e.RunId] = append(w.consumed[e.RunId], e); e.GetRunCompleted() != nil || e.GetRunFailed() != nil {
		w.ended++
	}
	if a := e.GetApprovalRequested().GetApproval(); a != nil {
		w.background.Go(func() {
			decision := &pb.DecideApprovalRequest{ApprovalId: a.Id, Approve: !strings.HasSuffix(jobName.FindString(a.Arguments), "0")}
			if _, err := persist(ctx, w, (*client.Client).DecideApproval, decision); err != nil && ctx.Err() == nil {
				w.t.Errorf("deciding %s: %v", a.Id, err)
			}
		})
	}
	return nil
}

// submit starts the next job in the background, and returns its name.
func (w *world) submit(ctx context.Context) string {
	return w.submitAs(ctx, submitters[1+int(w.started.Load())%(len(submitters)-1)])
}

func (w *world) submitAs(ctx context.Context, submitter string) string {
	job := fmt.Sprint("job-", w.started.Add(1))
	submit := func(replica *client.Client, ctx context.Context, req *pb.SubmitRunRequest) (*pb.SubmitRunResponse, error) {
		return w.as[submitter][replica].SubmitRun(ctx, req)
	}
	w.background.Go(func() {
		res, err := persist(ctx, w, submit, &pb.SubmitRunRequest{Request: "File the ticket for " + job, Documents: w.docs, IdempotencyKey: job})
		if err != nil {
			w.t.Errorf("submitting %s: %v", job, err)
			return
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		w.runs[job] = res.Run.Id
	})
	return job
}

// awaitProgress returns once one more job has gone through from start to end.
func (w *world) awaitProgress() {
	job := w.submit(w.ctx)
	testbed.Eventually(w.t, job+" has ended", func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		events := w.consumed[w.runs[job]]
		return slices.ContainsFunc(events, func(e *pb.Event) bool { return e.GetRunCompleted() != nil || e.GetRunFailed() != nil })
	})
}
