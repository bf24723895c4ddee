package journal

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Records is a family of small streams, whose entries are one message each.
type Records[T any, P interface {
	*T
	proto.Message
}] struct {
	prefix string
}

// The streams beside those of runs.
var (
	// Conversations are named TENANT/ID.
	Conversations = Records[pb.ConversationRecord, *pb.ConversationRecord]{"conversation/"}
	// Keys are named TENANT/HASH.
	Keys = Records[pb.KeyRecord, *pb.KeyRecord]{"key/"}
	// Tokens are named by their ids.
	Tokens = Records[pb.TokenRecord, *pb.TokenRecord]{"token/"}
	// Learning has a stream for each tenant, and Audiences one for each TENANT/AUDIENCE.
	Learning  = Records[pb.LearningRecord, *pb.LearningRecord]{"learning/"}
	Audiences = Records[pb.AudienceRecord, *pb.AudienceRecord]{"audience/"}
)

// Read returns all the entries of a stream.
func (r Records[T, P]) Read(ctx context.Context, store *eventstore.Store, name string) ([]P, error) {
	return r.ReadAfter(ctx, store, name, 0)
}

// ReadAfter returns the entries that a stream has beyond a length.
func (r Records[T, P]) ReadAfter(ctx context.Context, store *eventstore.Store, name string, length int64) ([]P, error) {
	stored, err := store.Read(ctx, eventstore.Position{Stream: r.prefix + name, Seq: length})
	entries := make([]P, len(stored))
	for i, record := range stored {
		entries[i] = new(T)
		if err := proto.Unmarshal(record.Payload, entries[i]); err != nil {
			return nil, fmt.Errorf("entry %d of %s%s is damaged: %w", record.Seq, r.prefix, name, err)
		}
	}
	return entries, err
}

// Append adds an entry to a stream that must still have the length given.
func (r Records[T, P]) Append(name string, length int64, entry P) eventstore.Append {
	payload, _ := proto.Marshal(entry) // its strings have come through protobuf, or are ours
	return eventstore.Append{Position: eventstore.Position{Stream: r.prefix + name, Seq: length}, Count: 1, Payload: payload}
}
