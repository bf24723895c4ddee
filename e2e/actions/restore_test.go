//go:build unix

package actions

import (
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
)

func TestARestoredStoreAsksAgainBeforeAnyWrite(t *testing.T) {
	onBothStores(t, func(t *testing.T, store node.Config) {
		r := start(t, setup{
			Config: store, tracker: "risk: {create_ticket: R3, close_ticket: R1}",
			model: turns(create("a"), closeTicket("a")),
		})
		approved, undecided := r.submit(), r.submit()
		approval := r.pending(approved, 1)
		r.pending(undecided, 1)
		r.Node.Close()

		// This is the store as a backup could hold it: a write is approved, and nothing says whether it was made.
		whole, apiAlone := r.Config, r.Config
		apiAlone.Services = []string{"api"}
		r.startNode(apiAlone)
		r.approve(approval...)
		testbed.Must(r.Node.Journal.Rebuild(t.Context(), true))(t)
		r.Node.Close()

		r.startNode(whole)
		has(t, r.pending(undecided, 1)[0].Prompt, "may or may not have taken effect")
		again := r.pending(approved, 1)[0]
		has(t, again.Prompt, "may or may not have taken effect")
		r.wrote()
		r.approve(again)
		lowRisk := r.pending(approved, 1)[0]
		same(t, "what is asked next", []string{lowRisk.Tool}, "tracker__close_ticket")
		r.approve(lowRisk)
		r.report(approved, accepted, "done", "done")
		r.wrote(titled("a"), titled("a"))
	})
}

func TestARestoredRunWarnsWhenItIsCancelledAndItsRetryAsksToo(t *testing.T) {
	t.Parallel()
	const warning = "shown as not run, may have been made after that backup"
	r := start(t, setup{tracker: "risk: {create_ticket: R3, close_ticket: R1}", model: func(c *script.Call) script.Reply {
		if strings.Contains(c.Prompt, "Writes so far") {
			return turns(closeTicket("a"))(c)
		}
		return turns(create("a"))(c)
	}})
	id := r.submit()
	r.pending(id, 1)
	testbed.Must(r.Node.Journal.Rebuild(t.Context(), true))(t)
	cancelled := r.cancel(id)
	has(t, cancelled.Error.Message, warning)
	has(t, r.posted(cancelled, pb.MessageKind_MESSAGE_KIND_NOTICE)[0].Text, warning, ": not run")

	retry := r.retry(id)
	lowRisk := r.pending(retry, 1)[0]
	has(t, lowRisk.Prompt, "tracker__close_ticket", "may or may not have taken effect")
	r.wrote()
	r.approve(lowRisk)
	has(t, r.report(retry, accepted, "not_run", "done").Report.Markdown, warning)
}
