package journal

import (
	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// ReplyIn returns the report that the payload of a run's record holds, if any. It is for projection.Reader.Messages.
func ReplyIn(payload []byte) (string, error) {
	var record pb.RunRecord
	err := proto.Unmarshal(payload, &record)
	for _, e := range record.Events {
		if completed := e.GetRunCompleted(); completed != nil {
			return completed.GetReport().GetMarkdown(), err
		}
	}
	return "", err
}

// WholeLog stores a new run's log as one record, whose events the bus will not be sent.
func WholeLog(s *run.State) (eventstore.Append, error) {
	var encoded encoding
	err := encoded.encode(s.Log, s.Seq())
	return eventstore.Append{Position: position(s.ID, 0), Count: len(s.Log), Payload: encoded.record}, err
}
