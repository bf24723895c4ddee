// Package model says what a language model is to the rest of Roundtable: one request, one reply, and errors that
// choose the next step. Providers live in its subpackages and never retry by themselves.
package model

import (
	"context"
	"encoding/json"
	"time"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Provider makes model calls. It is safe for concurrent use.
type Provider interface {
	// Complete makes one call. It fails with ctx's error or an *Error. Beside an error, Response.Usage holds what
	// the provider is known or estimated to have spent, and is nil if the call was refused before any work.
	Complete(ctx context.Context, req *Request) (Response, error)
}

// Request is one call.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// Repair names the one tool that this turn must call, as a repair turn must.
	Repair string
	// Narrow, if set, returns a schema for the last of Tools that allows less of what would be refused in this run.
	// It is for servers that hold a reply to its schema.
	Narrow func(repair bool, maxOutputTokens int) json.RawMessage
	// Thread is the same for calls whose prompts continue one another, and empty if no call is likely to follow.
	// Providers use it for their prompt caches.
	Thread string
	// OnText, if set, gets the reply's text piece by piece as it arrives.
	OnText func(text string)
	// Material holds what the prompt says as data, for a provider that reads no prose.
	Material Material
}

// Message is one entry of a transcript: a reply of the model, the result of one of its calls, or the user's text.
type Message struct {
	// Reply is set for the model's own turn.
	Reply *pb.ModelReply
	// Call is set if Text is that call's result. Each call of a reply is answered before any other message follows.
	Call *pb.ToolCall
	Text string
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string
	Description string
	// Schema is the JSON Schema of its arguments.
	Schema json.RawMessage
}

// Response is the outcome of a call.
type Response struct {
	// Reply holds valid UTF-8 only, and no leading <think> block. Each call has a ModelId that is unique in the
	// reply, and arguments that are not empty.
	Reply *pb.ModelReply
	// Usage has tokens and no cost. It is marked as estimated if the provider gave no counts.
	Usage *pb.Usage
	// CacheRead and CacheWrite are the parts of the input tokens that came from the provider's cache and went into it.
	CacheRead, CacheWrite int64
	// Cut is true if the reply stopped at the output limit. Its calls must be neither run nor repaired.
	Cut bool
}

// Stage names the step that a call serves.
type Stage string

// The stages of a run.
const (
	StagePlan         Stage = "plan"
	StageDiscuss      Stage = "discuss"
	StageWork         Stage = "work"
	StageReview       Stage = "review"
	StageCrossReview  Stage = "cross_review"
	StageReport       Stage = "report"
	StageReportReview Stage = "report_review"
	StageSummary      Stage = "summary"
)

// The stages of a learning review, whose Material holds nothing else.
const (
	StageLesson     Stage = "lesson"
	StageAssessment Stage = "assessment"
)

// Material is a prompt's subject matter. Stage and Request are always set, and each other field in the stages named.
type Material struct {
	Stage   Stage
	Request string
	// Documents says whether the run has any that can be read (plan, work).
	Documents bool
	// Seats holds the candidates (plan), or the one seat that is speaking (discuss, work).
	Seats []*pb.SeatInfo
	// Evidence is what the task has been shown, in order (work).
	Evidence []*pb.Evidence
	// Delivery is the work under review (review), or the seat's last rejected delivery, if any (work).
	Delivery *pb.Delivery
	// Facts is the ledger (cross_review, report, report_review), or the facts handed to the task (work).
	Facts []*pb.Fact
	// Text is the draft (report_review) or the tool's result (summary).
	Text string
}

// Fault says what to do about a failed call.
type Fault int

const (
	// Transient is a rate limit, a 5xx answer, a cut stream or a lost connection: try again later.
	Transient Fault = iota + 1
	// Unreachable means that no connection could be made. It is an outage if the address has answered before, and
	// a mistake in the team if not.
	Unreachable
	// Rejected is a wrong key or model name, or an exhausted account: no call will succeed.
	Rejected
	// Overflow means that the prompt does not fit the model's context window.
	Overflow
	// Refused is any other failure of this call alone.
	Refused
	// StaleReasoning means that the provider will not take back the reasoning of earlier replies, as after a change
	// of account: send them without it.
	StaleReasoning
)

// Error is a failed call. Its message holds the provider's own words and never a secret.
type Error struct {
	Fault   Fault
	Message string
	// RetryAfter is how long the provider asked to be left alone, or zero.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// Passing reports whether the same call may succeed later. It is false for a nil error.
func (e *Error) Passing() bool { return e != nil && (e.Fault == Transient || e.Fault == Unreachable) }
