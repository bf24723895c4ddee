package bus

import (
	"net"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// maxUnsentBytes is how much may wait for the embedded server before a write does too.
const maxUnsentBytes = 1 << 20

// inProcess connects the client to the embedded server.
type inProcess struct{ server *server.Server }

func (p inProcess) InProcessConn() (net.Conn, error) {
	pipe, err := p.server.InProcessConn()
	if err != nil {
		return nil, err
	}
	return buffer(pipe), nil
}

// bufferedPipe gives a net.Pipe the send buffer that a socket has. A bare pipe's write lasts until the server has read it
// all, and the client holds the lock that every publisher needs meanwhile.
type bufferedPipe struct {
	net.Conn

	mu sync.Mutex
	// changed is signalled whenever unsent or err does.
	changed sync.Cond
	unsent  []byte
	err     error
}

func buffer(pipe net.Conn) *bufferedPipe {
	p := &bufferedPipe{Conn: pipe}
	p.changed.L = &p.mu
	go p.send()
	return p
}

func (p *bufferedPipe) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.err == nil && len(p.unsent) >= maxUnsentBytes {
		p.changed.Wait()
	}
	if p.err != nil {
		return 0, p.err
	}
	p.unsent = append(p.unsent, data...)
	p.changed.Broadcast()
	return len(data), nil
}

func (p *bufferedPipe) send() {
	var data []byte
	for {
		p.mu.Lock()
		for p.err == nil && len(p.unsent) == 0 {
			p.changed.Wait()
		}
		data, p.unsent = p.unsent, data[:0]
		p.changed.Broadcast()
		p.mu.Unlock()
		if _, err := p.Conn.Write(data); err != nil {
			p.fail(err)
			return
		}
	}
}

func (p *bufferedPipe) fail(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.err = err
	p.changed.Broadcast()
}

// Close drops what has not been sent.
func (p *bufferedPipe) Close() error {
	defer p.fail(net.ErrClosed)
	return p.Conn.Close()
}

// SetWriteDeadline does nothing: a deadline would fall on some other write than the one that it was set for.
func (p *bufferedPipe) SetWriteDeadline(time.Time) error { return nil }
