package bus

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/roundtable/roundtable/pkg/run"
)

const (
	workPrefix = "roundtable.work."
	// reissued is the body of a step that the sweeper has issued again. That of a first issue is a number.
	reissued = "again"
)

// Issue queues a step, unless it is queued or running already. It waits for no acknowledgement: a step that the bus
// drops is still due, and the sweeper issues it again. published is how many of the run's events the stream is known
// to hold, which spares the step's worker sending them.
func (b *Bus) Issue(runID string, step run.Step, published int64) {
	b.publish(workSubject(runID, step), strconv.AppendInt(nil, published, 10))
}

// Reissue is Issue for a step that may have had a holder.
func (b *Bus) Reissue(runID string, step run.Step) {
	b.publish(workSubject(runID, step), []byte(reissued))
}

func workSubject(runID string, step run.Step) string {
	return workPrefix + string(step.Service) + "." + runID + "." + step.ID()
}

func (b *Bus) publish(subject string, body []byte) {
	if err := b.conn.Publish(subject, body); err != nil {
		slog.Debug("the bus dropped a message", "subject", subject, "error", err)
	}
}

// Delivery is a step in a worker's hands. The queue is not a lock: another worker may hold the same step.
type Delivery struct {
	RunID string
	Step  run.Step
	// Again is true if the step may have had a holder before.
	Again bool
	// Published is what its issuer gave.
	Published int64
	// Queued is when it was issued.
	Queued time.Time
	msg    jetstream.Msg
}

// Done takes the step off the queue. Like the two methods below, it may be lost; the step then comes again.
func (d Delivery) Done() { _ = d.msg.Ack() }

// Working keeps the step from going to another worker for one more AckWait.
func (d Delivery) Working() { _ = d.msg.InProgress() }

// HandBack offers the step again after a delay.
func (d Delivery) HandBack(delay time.Duration) { _ = d.msg.NakWithDelay(delay) }

// AckWait is how often a holder must call Working, at the least.
func (b *Bus) AckWait() time.Duration { return b.config.AckWait }

// Consume passes a service's steps to take, which must not block, until ctx ends. It outlasts the loss of the bus.
func (b *Bus) Consume(ctx context.Context, service run.Service, take func(Delivery)) {
	for ctx.Err() == nil {
		if err := b.consume(ctx, service, take); err != nil && ctx.Err() == nil {
			slog.Warn("cannot take steps from the bus", "service", service, "error", err)
			_ = b.Ensure(ctx) // if this fails, so does the next try, which says why
			select {
			case <-ctx.Done():
			case <-time.After(250 * time.Millisecond):
			}
		}
	}
}

func (b *Bus) consume(ctx context.Context, service run.Service, take func(Delivery)) error {
	// The limits on a tenant's runs bound the steps in flight. A limit here would let one tenant's slow model stall
	// all others. A message that ran out of deliveries would block its subject, so crashes are counted in the store.
	consumer, err := b.js.CreateOrUpdateConsumer(ctx, queueName(service), jetstream.ConsumerConfig{
		Durable: string(service), AckWait: b.config.AckWait, MaxDeliver: -1, MaxAckPending: -1,
	})
	if err != nil {
		return err
	}
	broken := make(chan error, 1)
	consuming, err := consumer.Consume(func(msg jetstream.Msg) {
		if delivery, err := parseDelivery(service, msg); err == nil {
			take(delivery)
		} else {
			slog.Warn("dropped a message that is not a step", "subject", msg.Subject(), "error", err)
			_ = msg.Term()
		}
	}, jetstream.PullHeartbeat(2*time.Second), jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) {
		select {
		case broken <- err:
		default:
		}
	}))
	if err != nil {
		return err
	}
	closed := consuming.Closed()
	select {
	case <-ctx.Done():
	case err = <-broken:
	}
	if b.Connected() {
		consuming.Drain()
	} else {
		consuming.Stop()
	}
	<-closed
	return err
}

func parseDelivery(service run.Service, msg jetstream.Msg) (Delivery, error) {
	meta, err := msg.Metadata()
	if err != nil {
		return Delivery{}, err
	}
	runID, stepID, _ := strings.Cut(msg.Subject()[len(workPrefix)+len(service)+1:], ".")
	step, err := run.ParseStep(service, stepID)
	published, notFirst := strconv.ParseInt(string(msg.Data()), 10, 64)
	return Delivery{RunID: runID, Step: step, Again: meta.NumDelivered > 1 || notFirst != nil, Published: published, Queued: meta.Timestamp, msg: msg}, err
}

// ClearQueues drops every queued step. Those that are due come back with the next sweep.
func (b *Bus) ClearQueues(ctx context.Context) error {
	for _, service := range run.Services {
		queue, err := b.js.Stream(ctx, queueName(service))
		if err == nil {
			err = queue.Purge(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
