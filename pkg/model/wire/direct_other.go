//go:build !unix

package wire

import (
	"context"
	"net/http"
)

// direct is never made here: it needs to read a socket without waiting.
type direct struct {
	post func(context.Context, *outgoing) (*http.Response, error)
}

func newDirect(*http.Request) *direct { return nil }
