package learning

import (
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

var defaults = &pb.LearningSettings{
	Enabled: new(false), Idle: durationpb.New(5 * time.Minute), Interval: durationpb.New(time.Hour), Timeout: durationpb.New(2 * time.Minute),
	DailyAttempts: new(int32(3)), MaxFailures: new(int32(3)), MaxPending: new(int32(100)), MaxSkills: new(int32(20)), SkillBytes: new(int32(8 << 10)),
	BatchSize: new(int32(20)), BatchBytes: new(int32(48 << 10)), ExperienceBytes: new(int32(32 << 10)),
}

// Configure changes the settings that are set in an update.
func (t *Tenant) Configure(update *pb.LearningSettings, act Act) (*pb.LearningRecord, error) {
	next := proto.CloneOf(t.Settings)
	update.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		next.ProtoReflect().Set(field, value) // a merge would add to a duration, and not replace it
		return true
	})
	if err := checkSettings(next); err != nil || proto.Equal(next, t.Settings) {
		return nil, err
	}
	record := act.record()
	record.Settings = next
	return record, nil
}

func checkSettings(s *pb.LearningSettings) error {
	const year = 365 * 24 * time.Hour
	for _, d := range []struct {
		name      string
		value     *durationpb.Duration
		low, high time.Duration
	}{{"idle", s.Idle, 0, year}, {"interval", s.Interval, 0, year}, {"timeout", s.Timeout, time.Millisecond, 24 * time.Hour}} {
		if v := d.value.AsDuration(); !d.value.IsValid() || v < d.low || v > d.high {
			return invalid("%s must be from %s to %s", d.name, d.low, d.high)
		}
	}
	for _, n := range []struct {
		name             string
		value, low, high int32
	}{
		{"daily_attempts", s.GetDailyAttempts(), 1, 10_000}, {"max_failures", s.GetMaxFailures(), 1, 100},
		{"max_pending", s.GetMaxPending(), 1, 10_000}, {"batch_size", s.GetBatchSize(), 1, 200},
		{"batch_bytes", s.GetBatchBytes(), 2 << 10, 1 << 20}, {"experience_bytes", s.GetExperienceBytes(), 1 << 10, 1 << 20},
		{"max_skills", s.GetMaxSkills(), 1, 200}, {"skill_bytes", s.GetSkillBytes(), 256, 64 << 10},
	} {
		if n.value < n.low || n.value > n.high {
			return invalid("%s must be from %d to %d", n.name, n.low, n.high)
		}
	}
	return nil
}
