package promises

import (
	"testing"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func TestAWriteMeetsOneThatAnApproverMadeIdentical(t *testing.T) {
	write := func(id, arguments string) *call {
		return &call{ToolCall: &pb.ToolCall{Id: id, Tool: "send", Arguments: arguments, Risk: pb.Risk_RISK_R2}}
	}
	edited := write("C1", `{"to":"a"}`)
	edited.events = []*pb.Event{
		{Seq: 1, Type: "approval_resolved", Body: &pb.Event_ApprovalResolved{ApprovalResolved: &pb.ApprovalResolved{EditedArguments: `{"to":"b"}`}}},
		{Seq: 2, Type: "tool_finished"},
	}
	for arguments, want := range map[string]bool{`{"to":"a"}`: false, `{"to":"b"}`: true} {
		second, failed := write("C2", arguments), false
		checkAgainstOthers(findRivals(&story{calls: []*call{edited, second}}), second, 3, func(int64, string, ...any) { failed = true })
		if failed != want {
			t.Errorf("a write of %s is a fault: %t", arguments, failed)
		}
	}
}
