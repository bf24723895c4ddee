package api

import (
	"context"
	"sync"
	"time"

	"connectrpc.com/connect/v2"

	"github.com/roundtable/roundtable/pkg/documents/disk"
)

// Limits bounds what a tenant may ask for. The team file has the limits within a run.
type Limits struct {
	// RequestBytes bounds a request, and each answer, note or reason.
	RequestBytes  int
	DocumentBytes int64
	// Documents is how many one run may have.
	Documents int
	// RunningRuns and WaitingRuns are per tenant. Replicas that admit runs in the same second can overshoot them.
	RunningRuns, WaitingRuns int
}

// DefaultLimits applies unless the operator says otherwise.
var DefaultLimits = Limits{
	RequestBytes: 256 << 10, DocumentBytes: disk.DefaultMaxBytes, Documents: disk.DefaultMaxFiles, RunningRuns: 10_000, WaitingRuns: 100_000,
}

func tooMuch(format string, args ...any) error {
	return connect.Errorf(connect.CodeResourceExhausted, format, args...)
}

// sizedStream says what to do about a call that is too large for the transport to read.
type sizedStream struct{ connect.ServerStream }

func (s sizedStream) Receive(msg any) error {
	err := s.ServerStream.Receive(msg)
	if connect.CodeOf(err) == connect.CodeResourceExhausted {
		return tooMuch("one call carries at most %d MiB: attach long text as a document, and send a large document in parts", maxCallBytes>>20)
	}
	return err
}

func (s *service) checkText(name, text string) error {
	if len(text) > s.Limits.RequestBytes {
		return tooMuch("the %s has %d bytes, and the limit is %d (max-request-bytes); attach long text as a document", name, len(text), s.Limits.RequestBytes)
	}
	return nil
}

// quotaTTL is how long a count of a tenant's runs is trusted while it is below the limits.
const quotaTTL = time.Second

type quotas struct {
	byTenant sync.Map
}

// quota is a tenant's open runs as last counted, and those admitted since.
type quota struct {
	mu               sync.Mutex
	counted          time.Time
	running, waiting int
	// admitting counts the admitted runs that the store may not have yet.
	admitting int
}

// admit makes room for one more run, or refuses on an exact count. done must follow the run's first commit.
func (s *service) admit(ctx context.Context, tenant string) (done func(), err error) {
	entry, _ := s.quotas.byTenant.LoadOrStore(tenant, &quota{})
	q, arrived, limits := entry.(*quota), time.Now(), s.Limits
	q.mu.Lock()
	defer q.mu.Unlock()
	// Any run that was running may be waiting by now.
	full := q.running >= limits.RunningRuns || q.waiting+q.running >= limits.WaitingRuns
	if arrived.Sub(q.counted) > quotaTTL || full && q.counted.Before(arrived) {
		counted := time.Now()
		running, waiting, err := s.Journal.Projections().Open(ctx, tenant)
		if err != nil {
			return nil, err
		}
		q.counted, q.running, q.waiting = counted, running+q.admitting, waiting
	}
	switch {
	case q.running >= limits.RunningRuns:
		return nil, tooMuch("the tenant has %d running runs, which is the limit (max-running-runs); submit again when some have ended", limits.RunningRuns)
	case q.waiting >= limits.WaitingRuns:
		return nil, tooMuch("the tenant has %d waiting runs, which is the limit (max-waiting-runs); answer or cancel some", limits.WaitingRuns)
	}
	q.running++
	q.admitting++
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.admitting--
	}, nil
}
