//go:build unix

package wire

import (
	"net"
	"slices"
	"sync"
	"time"
)

// idleConns keeps connections between calls. Each is closed within transport.IdleConnTimeout of its last use.
type idleConns struct {
	mu sync.Mutex
	// conns has the latest last. The first unused of them have been there since the last sweep.
	conns    []*net.TCPConn
	unused   int
	sweeping bool
}

func (p *idleConns) take() (c *net.TCPConn, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.conns) - 1
	if last < 0 {
		return nil, false
	}
	c, p.conns[last] = p.conns[last], nil
	p.conns, p.unused = p.conns[:last], min(p.unused, last)
	return c, true
}

func (p *idleConns) put(c *net.TCPConn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.conns) >= transport.MaxIdleConnsPerHost {
		c.Close()
		return
	}
	p.conns = append(p.conns, c)
	if !p.sweeping {
		p.plan()
	}
}

func (p *idleConns) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.conns[:p.unused] {
		c.Close()
	}
	p.conns = slices.Delete(p.conns, 0, p.unused)
	p.plan()
}

func (p *idleConns) plan() {
	if p.unused, p.sweeping = len(p.conns), len(p.conns) > 0; p.sweeping {
		time.AfterFunc(transport.IdleConnTimeout/2, p.sweep)
	}
}
