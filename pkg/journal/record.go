package journal

import (
	"fmt"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// Field numbers: those of RunRecord, and the last of those that an event's place and body imply.
const (
	eventsField       = 1
	publishedSeqField = 2
	typeField         = 3
)

// encoding holds some events in both their forms. Its memory is used again by the next encode.
type encoding struct {
	// record is a RunRecord, which leaves out each event's run_id, seq and type.
	record []byte
	// bodies holds the whole events, for the bus. They lie in whole.
	bodies [][]byte
	whole  []byte
}

var encodings = sync.Pool{New: func() any { return new(encoding) }}

func (c *encoding) encode(events []*pb.Event, published int64) (err error) {
	c.record, c.bodies, c.whole = c.record[:0], c.bodies[:0], c.whole[:0]
	for _, e := range events {
		start := len(c.whole)
		if c.whole, err = (proto.MarshalOptions{}).MarshalAppend(c.whole, e); err != nil {
			return err
		}
		rest := c.whole[start:]
		c.bodies = append(c.bodies, rest)
		for number, _, size := protowire.ConsumeField(rest); size > 0 && number <= typeField; number, _, size = protowire.ConsumeField(rest) {
			rest = rest[size:]
		}
		c.record = protowire.AppendBytes(protowire.AppendTag(c.record, eventsField, protowire.BytesType), rest)
	}
	c.record = protowire.AppendVarint(protowire.AppendTag(c.record, publishedSeqField, protowire.VarintType), uint64(published))
	return nil
}

// Decode reads a record of a run's stream that has not been erased.
func Decode(runID string, stored eventstore.Record) (*pb.RunRecord, error) {
	record := new(pb.RunRecord)
	err := proto.Unmarshal(stored.Payload, record)
	if held := stored.LastSeq - stored.Seq + 1; err == nil && int64(len(record.Events)) != held {
		err = fmt.Errorf("its record has %d events of %d", len(record.Events), held)
	}
	if err != nil {
		return nil, fmt.Errorf("event %d of run %s is damaged: %w", stored.Seq, runID, err)
	}
	for i, e := range record.Events {
		e.RunId, e.Seq, e.Type = runID, stored.Seq+int64(i), run.TypeOf(e)
	}
	return record, nil
}
