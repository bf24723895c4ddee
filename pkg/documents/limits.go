package documents

import (
	"cmp"
	"time"
)

// Limits bounds the reading of one file. Processes that share a store need the same.
type Limits struct {
	// UnpackedBytes is how much it may unpack to. Its text may be a fifth of that, and PDFium's memory three quarters.
	UnpackedBytes int64
	// ParseTime is how long a parser may take over it.
	ParseTime time.Duration
}

// DefaultLimits applies unless the operator says otherwise.
var DefaultLimits = Limits{UnpackedBytes: 500 << 20, ParseTime: 2 * time.Minute}

// Option changes the limits of Extract or of a Library.
type Option func(*Limits)

// WithLimits replaces DefaultLimits with the fields of given that are not zero.
func WithLimits(given Limits) Option {
	return func(l *Limits) {
		*l = Limits{cmp.Or(given.UnpackedBytes, l.UnpackedBytes), cmp.Or(given.ParseTime, l.ParseTime)}
	}
}

func newLimits(options []Option) Limits {
	l := DefaultLimits
	for _, option := range options {
		option(&l)
	}
	return l
}
