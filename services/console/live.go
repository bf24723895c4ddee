package console

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// news is one server-sent event: a piece of a task's draft, or else word that the run has moved.
type news struct {
	Task  string `json:"task"`
	Draft string `json:"draft,omitempty"`
	First bool   `json:"first,omitempty"`
	Moved bool   `json:"moved,omitempty"`
}

// draftTrust is how long drafts, which come token by token, go out without another look at the session.
const draftTrust = time.Second

// live tells a page when to fetch itself again. However the stream ends, the page does so once more, and that shows
// the report, the error or the sign-in form, or gives it a new stream.
func (c *Console) live(v *visit) error {
	// The watch starts one event early. That one is not news, but shows that the API has let the caller in and listens.
	seen := int64(v.number("after"))
	stream, err := v.WatchRun(v.ctx, &pb.WatchRunRequest{RunId: v.id(), AfterSeq: max(0, seen-1)})
	if err != nil {
		return err
	}
	defer stream.Close()
	item, refused := stream.Receive()
	if refused != nil {
		return refused
	}
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no") // for nginx
	checked := time.Now()
	for out := http.NewResponseController(v.w); item != nil; item, _ = stream.Receive() {
		if item.GetDelta() == nil || time.Since(checked) > draftTrust {
			if token, _ := c.sessions.token(v); token == "" {
				break
			}
			checked = time.Now()
		}
		if d := item.GetDelta(); d != nil {
			news{Task: d.Task, Draft: d.Text, First: d.First}.write(v.w)
		} else if e := item.GetEvent(); e.GetSeq() > seen {
			news{Task: e.Task, Moved: true}.write(v.w)
		}
		_ = out.Flush() // a browser that has gone ends the watch through its context
	}
	return nil
}

func (n news) write(w io.Writer) {
	data, _ := json.Marshal(n) // strings and booleans cannot fail
	fmt.Fprintf(w, "data: %s\n\n", data)
}
