//go:build unix

package wire

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
)

// direct posts to a server that is reached in plain HTTP with no proxy, as a local one is. The caller's goroutine does
// the writing and the reading, where http.Transport keeps two more for each connection and passes every call through
// both. net/http still words the request and parses the answer.
type direct struct {
	request *http.Request
	address string
	// before and after are the request's head, on either side of the body's length.
	before, after string
	idle          idleConns
}

// newDirect returns what sends copies of post, or nil if those need http.Transport.
func newDirect(post *http.Request) *direct {
	var head strings.Builder
	if proxy, err := transport.Proxy(post); post.URL.Scheme != "http" || proxy != nil || err != nil || post.Write(&head) != nil ||
		!strings.Contains(head.String(), "\r\nHost: "+post.URL.Host+"\r\n") { // a name that had to be encoded
		return nil
	}
	d := &direct{request: post, address: post.URL.Host}
	if post.URL.Port() == "" {
		d.address = net.JoinHostPort(post.URL.Hostname(), "80")
	}
	d.before, d.after, _ = strings.Cut(head.String(), "\r\nContent-Length: 0")
	d.before += "\r\nContent-Length: "
	return d
}

// errStale means that the server had closed an idle connection, or spoken out of turn. Nothing was sent on it.
var errStale = errors.New("the connection was closed")

// post has done with body when it returns. It fails with *unanswered.
func (d *direct) post(ctx context.Context, body []byte) (*http.Response, error) {
	for {
		if err := ctx.Err(); err != nil {
			return nil, &unanswered{err, false}
		}
		c, reused := d.idle.take()
		if !reused {
			dialed, err := transport.DialContext(ctx, "tcp", d.address)
			if err != nil {
				return nil, &unanswered{err, false}
			}
			c = newConn(dialed.(*net.TCPConn))
		}
		call := &exchange{conn: c, idle: &d.idle, unwatch: context.AfterFunc(ctx, func() { c.Close() })}
		c.head = append(strconv.AppendInt(append(c.head[:0], d.before...), int64(len(body)), 10), d.after...)
		res, err := c.roundTrip(body, reused)
		if err == nil {
			call.body, call.last, res.Body, res.Request = res.Body, res.Close, call, d.request
			return res, nil
		}
		if call.Close(); !errors.Is(err, errStale) {
			return nil, &unanswered{err, true}
		}
	}
}

// conn carries one call at a time.
type conn struct {
	*net.TCPConn
	// in reads through limit, which bounds an answer's head.
	in    *bufio.Reader
	limit io.LimitedReader
	head  []byte
}

func newConn(tcp *net.TCPConn) *conn {
	c := &conn{TCPConn: tcp, limit: io.LimitedReader{R: tcp}}
	c.in = bufio.NewReader(&c.limit)
	return c
}

func (c *conn) roundTrip(body []byte, reused bool) (res *http.Response, err error) {
	raw, err := c.SyscallConn()
	if err != nil {
		return nil, err
	}
	// The read that would find no answer yet is made before the write, where it shows whether the server is still there.
	var sent bool
	var unsent error
	err = raw.Read(func(fd uintptr) (ready bool) {
		if sent {
			return true
		}
		if reused {
			if _, err := syscall.Read(int(fd), make([]byte, 1)); !errors.Is(err, syscall.EAGAIN) {
				return true
			}
		}
		sent = true
		_, unsent = (&net.Buffers{c.head, body}).WriteTo(c.TCPConn)
		return unsent != nil || !reused
	})
	if err != nil {
		return nil, err
	} else if !sent {
		return nil, errStale
	}
	// A server may refuse a request before it has read it all, so an answer counts for more than a failed write.
	for c.limit.N = transport.MaxResponseHeaderBytes; res == nil || res.StatusCode/100 == 1; {
		if res, err = http.ReadResponse(c.in, nil); err != nil {
			return nil, errors.Join(unsent, err)
		}
	}
	c.limit.N, res.Close = math.MaxInt64, res.Close || unsent != nil
	return res, nil
}

// exchange is an answer's body. Its connection is used again only if it is read to the end. Close may interrupt Read.
type exchange struct {
	conn *conn
	idle *idleConns
	body io.Reader
	// last says that no call may follow on the connection.
	last    bool
	unwatch func() bool
	over    atomic.Bool
	err     error
}

func (e *exchange) Read(p []byte) (n int, _ error) {
	if e.err != nil {
		return 0, e.err
	}
	n, e.err = e.body.Read(p)
	if errors.Is(e.err, io.EOF) && !e.last && e.conn.in.Buffered() == 0 && e.unwatch() && !e.over.Swap(true) {
		e.idle.put(e.conn)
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
