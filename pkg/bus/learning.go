package bus

import "github.com/nats-io/nats.go"

const learningSubject = "roundtable.live.learning"

// AnnounceLearning tells every process that some tenant has switched learning on. The message may be dropped.
func (b *Bus) AnnounceLearning() { b.publish(learningSubject, nil) }

// OnLearning calls heard, which must not block, after each AnnounceLearning, until stop is called.
func (b *Bus) OnLearning(heard func()) (stop func(), err error) {
	return b.listen(learningSubject, func(*nats.Msg) { heard() })
}
