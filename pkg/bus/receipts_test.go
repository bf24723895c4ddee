package bus

import (
	"testing"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func open(t *testing.T) *Bus {
	b, err := Open(t.Context(), Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

// send publishes an event for each size, numbered from first, and waits for the stream's answers.
func send(t *testing.T, b *Bus, first int64, sizes ...int) (receipts []Receipt) {
	for i, size := range sizes {
		receipt, err := b.Publish(&pb.RunSubmitted{Tenant: "t"}, &pb.Event{RunId: "r", Seq: first + int64(i), Type: "x"}, make([]byte, size))
		if err != nil {
			t.Fatal(err)
		}
		receipts = append(receipts, receipt)
	}
	b.Settle(t.Context())
	return receipts
}

func TestEveryStoredEventGetsItsReceipt(t *testing.T) {
	b := open(t)
	for i, receipt := range send(t, b, 1, make([]int, 2*maxTallies*tallySize+1)...) {
		if !receipt.Stored() || receipt.Lost() {
			t.Fatalf("event %d: stored %v, lost %v", i+1, receipt.Stored(), receipt.Lost())
		}
	}
}

func TestAnEventThatTheStreamRefusesIsNeverTakenForStored(t *testing.T) {
	b := open(t)
	stream, err := b.js.Stream(t.Context(), EventStream)
	if err != nil {
		t.Fatal(err)
	}
	config := stream.CachedInfo().Config
	config.MaxMsgSize = 1000
	if _, err := b.js.UpdateStream(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	before := send(t, b, 1, 10)[0]
	refused := send(t, b, 2, 10, 2000, 10)[1]
	after := send(t, b, 5, 10)[0]
	if !before.Stored() || refused.Stored() || !refused.Lost() || !after.Stored() {
		t.Errorf("stored before %v, refused %v (lost %v), after %v", before.Stored(), refused.Stored(), refused.Lost(), after.Stored())
	}
}

func TestEventsAreLostWithoutTheirStream(t *testing.T) {
	b := open(t)
	if err := b.js.DeleteStream(t.Context(), EventStream); err != nil {
		t.Fatal(err)
	}
	if receipt := send(t, b, 1, 10)[0]; receipt.Stored() || !receipt.Lost() {
		t.Errorf("stored %v, lost %v", receipt.Stored(), receipt.Lost())
	}
}
