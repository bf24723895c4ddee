package console

import (
	"encoding/json"
	"fmt"
	"net/http"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// news is one server-sent event: a piece of a task's draft, or else word that the run has moved.
type news struct {
	Task  string `json:"task"`
	Draft string `json:"draft,omitempty"`
	First bool   `json:"first,omitempty"`
	Moved bool   `json:"moved,omitempty"`
}

// live tells a page when to fetch itself again. However the stream ends, the page does so once more, and that shows
// the report, the error or the sign-in form, or gives it a new stream.
func live(v *visit) error {
	stream, err := v.WatchRun(v.ctx, &pb.WatchRunRequest{RunId: v.id(), AfterSeq: int64(v.number("after"))})
	if err != nil {
		return err
	}
	defer stream.Close()
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no") // for nginx
	for out := http.NewResponseController(v.w); out.Flush() == nil; {
		item, err := stream.Receive()
		if err != nil {
			break
		}
		n := news{Task: item.GetEvent().GetTask(), Moved: true}
		if d := item.GetDelta(); d != nil {
			n = news{Task: d.Task, Draft: d.Text, First: d.First}
		}
		data, _ := json.Marshal(n) // strings and booleans cannot fail
		fmt.Fprintf(v.w, "data: %s\n\n", data)
	}
	return nil
}
