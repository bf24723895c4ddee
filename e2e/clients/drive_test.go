//go:build unix

package clients

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/client"
	"github.com/roundtable/roundtable/pkg/documents/disk"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// call is what a driver reads, one a line.
type call struct {
	Do           string         `json:"do"`
	Paths        []string       `json:"paths"`
	MaxBytes     int64          `json:"maxBytes" yaml:"max_bytes"`
	MaxFiles     int            `json:"maxFiles" yaml:"max_files"`
	Text         string         `json:"text"`
	Team         string         `json:"team"`
	Conversation string         `json:"conversation"`
	Run          string         `json:"run"`
	After        int64          `json:"after"`
	Until        string         `json:"until"`
	Approval     string         `json:"approval"`
	Arguments    map[string]any `json:"arguments"`
}

// result is what a driver writes: one for each item of a watch, and then one that is done.
type result struct {
	Event       int64
	Delta, Done bool
	Error       string
	Run         json.RawMessage   `json:",omitempty"`
	Documents   []json.RawMessage `json:",omitempty"`
}

// drive is the Go client's driver.
func drive() {
	c, unopened := client.Open(client.Config{})
	for calls := json.NewDecoder(os.Stdin); ; {
		var next call
		if calls.Decode(&next) != nil {
			return
		}
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		done, err := result{Done: true}, unopened
		if err == nil {
			err = perform(ctx, c, next, &done)
		}
		if stop(); errors.Is(err, context.Canceled) {
			done.Error = "interrupted"
		} else if err != nil {
			done.Error = err.Error()
		}
		say(done)
	}
}

func say(r result) { _ = json.NewEncoder(os.Stdout).Encode(r) }

func plain(m proto.Message) json.RawMessage { return []byte(protojson.Format(m)) }

func perform(ctx context.Context, c *client.Client, do call, done *result) (err error) {
	var run *pb.Run
	submission := &pb.SubmitRunRequest{Request: do.Text, Team: do.Team, ConversationId: do.Conversation}
	switch do.Do {
	case "upload":
		files, err := disk.Collect(do.Paths, do.MaxBytes, do.MaxFiles)
		if err != nil {
			return err
		}
		docs, err := c.Upload(ctx, files, nil)
		for _, d := range docs {
			done.Documents = append(done.Documents, plain(d))
		}
		return err
	case "submit":
		run, err = c.Submit(ctx, submission, do.Paths...)
	case "ask":
		run, err = c.Ask(ctx, submission, do.Paths...)
	case "wait":
		run, err = c.Wait(ctx, do.Run)
	case "watch":
		for item, err := range c.Watch(ctx, do.Run, do.After, nil) {
			if err != nil {
				return err
			}
			e := item.GetEvent()
			if say(result{Event: e.GetSeq(), Delta: e == nil}); e == nil && do.Until == "delta" || e != nil && do.Until == e.Type {
				break
			}
		}
	case "answer":
		run, err = c.Answer(ctx, do.Run, do.Text)
	case "approve":
		var edited []byte
		if do.Arguments != nil {
			edited, _ = json.Marshal(do.Arguments)
		}
		run, err = c.Approve(ctx, do.Approval, string(edited))
	case "deny":
		run, err = c.Deny(ctx, do.Approval, do.Text)
	case "cancel":
		_, err = c.CancelRun(ctx, &pb.CancelRunRequest{RunId: do.Run})
	}
	if run != nil {
		done.Run = plain(run)
	}
	return err
}
