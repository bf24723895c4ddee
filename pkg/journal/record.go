package journal

import (
	"fmt"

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

// encode returns a RunRecord, which leaves out each event's run_id, seq and type, and the whole events for the bus.
func encode(events []*pb.Event, published int64) (record []byte, bodies [][]byte, err error) {
	bodies = make([][]byte, len(events))
	size := 0
	for i, e := range events {
		if bodies[i], err = proto.Marshal(e); err != nil {
			return nil, nil, err
		}
		size += len(bodies[i])
	}
	record = make([]byte, 0, size)
	for _, rest := range bodies {
		for number, _, size := protowire.ConsumeField(rest); size > 0 && number <= typeField; number, _, size = protowire.ConsumeField(rest) {
			rest = rest[size:]
		}
		record = protowire.AppendBytes(protowire.AppendTag(record, eventsField, protowire.BytesType), rest)
	}
	return protowire.AppendVarint(protowire.AppendTag(record, publishedSeqField, protowire.VarintType), uint64(published)), bodies, nil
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
