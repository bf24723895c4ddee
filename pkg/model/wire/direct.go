//go:build unix

package wire

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// direct posts to a server that is reached in plain HTTP with no proxy, as a local one is. The caller's goroutine does
// the writing and the reading, where http.Transport keeps two more for each connection and passes every call through
// both. net/http still words the request and parses the answer.
type direct struct {
	request *http.Request
	address string
	// before and after are the request's head, on either side of the body's length.
	before, after []byte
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
	const length = "\r\nContent-Length: "
	before, after, _ := strings.Cut(head.String(), length+"0")
	d.before, d.after = []byte(before+length), []byte(after)
	return d
}

// post fails with *unanswered.
func (d *direct) post(ctx context.Context, body *outgoing) (*http.Response, error) {
	for {
		if err := ctx.Err(); err != nil {
			return nil, &unanswered{err, false}
		}
		conn, reused := d.idle.take()
		if !reused {
			dialed, err := transport.DialContext(ctx, "tcp", d.address)
			if err != nil {
				return nil, &unanswered{err, false}
			}
			conn = dialed.(*net.TCPConn)
		}
		e := &exchange{conn: conn, idle: &d.idle, unwatch: context.AfterFunc(ctx, func() { conn.Close() })}
		err := e.send(slices.Concat(d.before, []byte(strconv.Itoa(body.Len())), d.after), body, reused)
		if errors.Is(err, errStale) {
			e.Close()
			continue
		}
		// A server may refuse a request before it has read it all, so an answer counts for more than a failed write.
		e.last = err != nil
		res, unread := e.receive(d.request)
		if unread != nil {
			e.Close()
			return nil, &unanswered{cmp.Or(err, unread), true}
		}
		return res, nil
	}
}
