package testbed

import (
	"context"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/projection"
	"github.com/roundtable/roundtable/pkg/promises"
)

// CheckPromises holds the log and the messages of every run in a store against the promises. It needs no server, and
// may be called from a cleanup. An empty databaseURL means the SQLite in dataDir; a PostgreSQL that is down is passed over.
func CheckPromises(t testing.TB, dataDir, databaseURL string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	var store *eventstore.Store
	var err error
	if databaseURL == "" {
		store = Must(eventstore.OpenSQLite(ctx, filepath.Join(dataDir, "roundtable.db"), projection.Schema))(t)
	} else if store, err = eventstore.OpenPostgres(ctx, databaseURL, projection.Schema); err != nil {
		t.Logf("the promises were not checked: %v", err)
		return
	}
	defer store.Close()
	for _, stream := range Must(store.Streams(ctx, journal.Stream(""), "", math.MaxInt32))(t) {
		var history promises.History
		for _, stored := range Must(store.Read(ctx, eventstore.Position{Stream: stream}))(t) {
			record, err := journal.Decode(strings.TrimPrefix(stream, journal.Stream("")), stored)
			if err != nil && len(stored.Payload) > 0 {
				t.Fatal(err)
			}
			history.Events = append(history.Events, record.GetEvents()...)
		}
		if len(history.Events) == 0 {
			continue // deleted
		}
		conversation := history.Events[0].GetRunSubmitted().GetConversationId()
		history.Messages = Must(allMessages(ctx, projection.Reader{Store: store}, conversation))(t)
		if err := promises.Check(history); err != nil {
			t.Errorf("%s breaks a promise:\n%v", stream, err)
		}
	}
}

func allMessages(ctx context.Context, from projection.Reader, conversation string) ([]*pb.Message, error) {
	all := []*pb.Message{}
	for page := (projection.Page{Size: 500}); ; {
		messages, next, err := from.Messages(ctx, conversation, page, journal.ReplyIn)
		if all, page.After = append(all, messages...), next; next == "" || err != nil {
			return all, err
		}
	}
}
