package bus

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

const (
	eventPrefix = "roundtable.events."
	traceHeader = "traceparent"
	// maxEventBytes keeps events far below the 1 MiB that NATS takes by default.
	maxEventBytes = 256 << 10
	// RepeatWindow is how long the stream remembers an event's id and drops its repeats. Each id takes memory there.
	RepeatWindow = 20 * time.Second
)

var eventMessages = sync.Pool{New: func() any { return &nats.Msg{Header: nats.Header{jetstream.MsgIDHeader: {""}, traceHeader: {""}}} }}

// Publish sends an event to the public stream without waiting. The stream drops one that it has just had.
// body is its encoding, which is not kept, or nil.
func (b *Bus) Publish(spec *pb.RunSubmitted, e *pb.Event, body []byte) (_ Receipt, err error) {
	if body == nil {
		body, err = proto.Marshal(e)
	}
	if len(body) > maxEventBytes {
		body, err = proto.Marshal(&pb.Event{
			RunId: e.RunId, Seq: e.Seq, Type: e.Type, Time: e.Time, Task: e.Task, Usage: e.Usage, WorkedMicros: e.WorkedMicros, BodyOmitted: true,
		})
	}
	if err != nil {
		return Receipt{}, err
	}
	receipt, err := b.receipts.next()
	if err != nil {
		return receipt, err
	}
	msg := eventMessages.Get().(*nats.Msg)
	defer eventMessages.Put(msg)
	msg.Subject, msg.Reply, msg.Data = eventPrefix+spec.Tenant+"."+e.RunId+"."+e.Type, receipt.tally.subject, body
	msg.Header[jetstream.MsgIDHeader][0], msg.Header[traceHeader][0] = e.RunId+"."+strconv.FormatInt(e.Seq, 10), spec.Traceparent
	if err = b.conn.PublishMsg(msg); err != nil {
		b.receipts.giveUp(receipt.tally)
	}
	return receipt, err
}

func runSubjects(tenant, runID string) string { return eventPrefix + tenant + "." + runID + ".*" }

// Holds returns n if the stream holds just the first n events of a run, and zero if it does not or cannot say.
func (b *Bus) Holds(tenant, runID string) int64 {
	if !b.Connected() {
		return 0
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	stream, err := b.js.Stream(ctx, EventStream)
	if err != nil {
		return 0
	}
	var last pb.Event
	if msg, err := stream.GetLastMsgForSubject(ctx, runSubjects(tenant, runID)); err != nil || proto.Unmarshal(msg.Data, &last) != nil {
		return 0
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(runSubjects(tenant, runID)))
	if err != nil {
		return 0
	}
	var count int64
	for _, n := range info.State.Subjects {
		count += int64(n)
	}
	if count != last.Seq {
		return 0
	}
	return count
}

// Erase overwrites a run's events in the stream.
func (b *Bus) Erase(ctx context.Context, tenant, runID string) error {
	stream, err := b.js.Stream(ctx, EventStream)
	for seq := uint64(1); err == nil; {
		var msg *jetstream.RawStreamMsg
		if msg, err = stream.GetMsg(ctx, seq, jetstream.WithGetMsgSubject(runSubjects(tenant, runID))); err == nil {
			seq, err = msg.Sequence+1, stream.SecureDeleteMsg(ctx, msg.Sequence)
		}
	}
	if errors.Is(err, jetstream.ErrMsgNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	return err
}
