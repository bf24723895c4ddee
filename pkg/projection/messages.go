package projection

import (
	"cmp"
	"context"
	"fmt"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// RunStreams starts the name of each run's stream.
const RunStreams = "run/"

// messageRow leaves out the text of a reply, which is the whole report, and names the run whose event has it.
func messageRow(spec *pb.RunSubmitted, m *pb.Message) eventstore.Row {
	replyOf := ""
	if m.Kind == pb.MessageKind_MESSAGE_KIND_REPLY {
		replyOf, m.Text = m.RunId, ""
	}
	return messages.Put(spec.ConversationId, int64(spec.Turn), m.Seq, replyOf, encode(m))
}

// Messages lists a conversation's messages, oldest first. The caller has made sure whose conversation it is.
// replyIn finds the text of a reply in the payload of the record that holds its event.
func (r Reader) Messages(ctx context.Context, conversation string, page Page, replyIn func(payload []byte) (string, error)) ([]*pb.Message, string, error) {
	var turn, seq int64
	if _, err := fmt.Sscanf(cmp.Or(page.After, "0.0"), "%d.%d", &turn, &seq); err != nil {
		return nil, "", ErrCursor
	}
	var record []byte
	return list(ctx, r, page, `SELECT turn || '.' || seq, message, CASE WHEN reply_of <> '' THEN
		(SELECT payload FROM records r WHERE stream = '`+RunStreams+`' || reply_of AND r.seq <= m.seq ORDER BY r.seq DESC LIMIT 1) END
		FROM messages m WHERE conversation_id = $1 AND (turn, seq) > ($2, $3) ORDER BY turn, seq`, []any{conversation, turn, seq}, []any{&record},
		func(m *pb.Message) error {
			// A reply has an empty record only where a rebuild is about to clear the rows of a run that was just deleted.
			payload, err := eventstore.Unpack(record)
			if len(payload) > 0 {
				m.Text, err = replyIn(payload)
			}
			if err != nil {
				return fmt.Errorf("event %d of run %s is damaged: %w", m.Seq, m.RunId, err)
			}
			return nil
		})
}
