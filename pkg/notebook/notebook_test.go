package notebook

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/roundtable/roundtable/pkg/bus"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/learning/tables"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestOffIsRememberedUntilAReplicaSwitchesItOn(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "store.db")
	b := must(bus.Open(ctx, bus.Config{}))
	defer b.Close()
	open := func() *Notebook {
		j := must(journal.New(must(eventstore.OpenSQLite(ctx, path, tables.Schema)), b))
		n := must(Open(j))
		t.Cleanup(func() { n.Close(); j.Close() })
		return n
	}
	here, there := open(), open()
	defer there.Store.Close()
	if frozen := must(here.Freeze(ctx, "acme", "ann", false)); frozen != nil {
		t.Fatalf("learning is on at first: %v", frozen)
	}
	must(there.Configure(ctx, "acme", &pb.LearningSettings{Enabled: new(true)}, learning.Act{}))
	for here.switches.Load() == 0 {
		runtime.Gosched()
	}
	if frozen := must(here.Freeze(ctx, "acme", "ann", false)); frozen.GetAudience() != "user:ann" {
		t.Fatalf("the replica has not heard: %v", frozen)
	}

	must(there.Configure(ctx, "acme", &pb.LearningSettings{Enabled: new(false)}, learning.Act{}))
	if frozen := must(here.Freeze(ctx, "acme", "ann", false)); frozen != nil {
		t.Fatalf("switching off was not seen at once: %v", frozen)
	}
	// From here on any read or commit would fail.
	here.Store.Close()
	spec := &pb.RunSubmitted{Tenant: "acme", Learning: must(here.Freeze(ctx, "acme", "ann", false))}
	must(here.Offer(ctx, spec))
	if err := here.Starting(ctx, spec, func() error { return nil }); err != nil {
		t.Fatal(err)
	}
}
