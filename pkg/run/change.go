package run

import (
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Commands refuse with an error that wraps one of these.
var (
	// ErrState means that the run is not where the command needs it to be.
	ErrState = errors.New("not possible now")
	// ErrInvalid means that the command makes no sense for this run.
	ErrInvalid = errors.New("invalid")
	// ErrUnknown means that the command names something that the run does not have.
	ErrUnknown = errors.New("not found")
)

type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

// Refuse returns an error of one of the kinds above, whose text is the message alone.
func Refuse(kind error, format string, args ...any) error {
	return refusal{kind, fmt.Sprintf(format, args...)}
}

// Command decides what happens next by calling methods of the Change. It may be run again on a later state, so it
// must do nothing else.
type Command func(*Change) error

// Change is a successor of a State in the making. Each event is applied as it is emitted.
type Change struct {
	*State
	now   time.Time
	stamp *timestamppb.Timestamp
	// work goes on the next event.
	work Work
}

// Decide runs a command and then whatever follows from it by rule. The new events are next.Log[s.Seq():].
func (s *State) Decide(now time.Time, command Command) (next *State, err error) {
	c := &Change{State: s.successor(), now: now, stamp: timestamppb.New(now)}
	if err := command(c); err != nil {
		return nil, err
	}
	c.settle()
	return c.State, nil
}

var bodies = (*pb.Event)(nil).ProtoReflect().Descriptor().Oneofs().ByName("body")

// TypeOf names an event's body, or is empty if only a newer version knows it.
func TypeOf(e *pb.Event) string {
	if field := e.ProtoReflect().WhichOneof(bodies); field != nil {
		return string(field.Name())
	}
	return ""
}

// bodyFields finds the field of Event that holds a body of a given type.
var bodyFields = func() map[protoreflect.FullName]protoreflect.FieldDescriptor {
	byType := map[protoreflect.FullName]protoreflect.FieldDescriptor{}
	fields := bodies.Fields()
	for i := range fields.Len() {
		byType[fields.Get(i).Message().FullName()] = fields.Get(i)
	}
	return byType
}()

// emit appends an event about a task, or about the run if task is empty.
func (c *Change) emit(task string, body proto.Message) {
	message := body.ProtoReflect()
	field := bodyFields[message.Descriptor().FullName()]
	e := &pb.Event{
		RunId: c.ID, Seq: c.Seq() + 1, Type: string(field.Name()), Time: c.stamp, Task: task,
		Usage: c.work.Usage, WorkedMicros: c.uncounted().Microseconds(),
	}
	e.ProtoReflect().Set(field, protoreflect.ValueOfMessage(message))
	c.work = Work{}
	c.apply(e)
}

// settle starts the tasks whose turn has come and, when all have ended, holds them against the plan.
func (c *Change) settle() {
	if c.Manager.phase != consulting {
		return
	}
	open := false
	for _, t := range c.Tasks {
		waiting := t.phase == pending || t.phase == asking || t.phase == paused
		if waiting && c.Overspent(Work{}) != "" {
			c.exhaust()
			c.gap(c.own(t.Key()), ReasonBudgetSpent)
			continue
		}
		if t.phase == pending && (!open || c.Plan.Intent == pb.Intent_INTENT_PARALLEL_CONSULTATION) {
			c.emit(t.Key(), &pb.TaskStarted{})
		}
		open = open || t.phase != ended
	}
	if !open {
		c.passGate()
	}
}
