//go:build unix

package wire

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
)

// errStale means that the server had closed an idle connection, or spoken out of turn. Nothing was sent on it.
var errStale = errors.New("the connection was closed")

var readers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

// exchange is one direct call, and then its answer's body. It holds no buffer while the model thinks. Its connection is
// used again only if the body is read to the end. Close may interrupt Read.
type exchange struct {
	conn *net.TCPConn
	idle *idleConns
	// unwatch keeps the end of the call's context from closing conn, and reports whether it was in time.
	unwatch func() bool
	// last says that no call may follow on conn, and over that conn has been closed or given back.
	last bool
	over atomic.Bool

	// body reads through in, and in through limit, which bounds the answer's head.
	body  io.Reader
	in    *bufio.Reader
	limit io.LimitedReader
	err   error
}

// send writes a request, and waits until there is something to read.
func (e *exchange) send(head []byte, body *outgoing, reused bool) error {
	raw, err := e.conn.SyscallConn()
	if err != nil {
		return err
	}
	var sent bool
	var unsent error
	// A wait must start with a read that finds nothing. Made before the write, it also shows that the server is still there.
	err = raw.Read(func(fd uintptr) (ready bool) {
		if sent {
			return true
		}
		quiet := silent(fd)
		if reused && !quiet {
			unsent = errStale
			return true
		}
		_, unsent = (&net.Buffers{head, body.Bytes()}).WriteTo(e.conn)
		body.release()
		sent = true
		return unsent != nil || !quiet
	})
	return cmp.Or(unsent, err)
}

// silent reports whether a socket is open and has nothing to read.
func silent(fd uintptr) bool {
	_, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK)
	return errors.Is(err, syscall.EAGAIN)
}

// receive reads the head of the answer, past any that are only informational.
func (e *exchange) receive(req *http.Request) (res *http.Response, err error) {
	e.in, e.limit = readers.Get().(*bufio.Reader), io.LimitedReader{R: e.conn, N: transport.MaxResponseHeaderBytes}
	for e.in.Reset(&e.limit); res == nil || res.StatusCode/100 == 1; {
		if res, err = http.ReadResponse(e.in, req); err != nil {
			return nil, err
		}
	}
	e.limit.N, e.last = math.MaxInt64, e.last || res.Close
	e.body, res.Body = res.Body, e
	return res, nil
}

func (e *exchange) Read(p []byte) (n int, _ error) {
	if e.err != nil {
		return 0, e.err
	}
	if n, e.err = e.body.Read(p); errors.Is(e.err, io.EOF) {
		if !e.last && e.in.Buffered() == 0 && e.unwatch() && !e.over.Swap(true) {
			e.idle.put(e.conn)
		}
		readers.Put(e.in)
	}
	return n, e.err
}

func (e *exchange) Close() error {
	if e.over.Swap(true) {
		return nil
	}
	e.unwatch()
	return e.conn.Close()
}
