// Package ports finds loopback ports for the servers that tests start, stop and start again.
package ports

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/gofrs/flock"
)

var (
	mu sync.Mutex
	// held keeps the locks from being collected, and so released, while the process lives.
	held []*flock.Flock
)

// Free returns a port that nothing listens on, and keeps other callers off it for as long as this process lives. It
// lies below the range that systems use for outgoing connections, so it is still free after a server's restart.
func Free() int {
	mu.Lock()
	defer mu.Unlock()
	// A child that is started meanwhile would hold the probe's listener open until its exec.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	dir := filepath.Join(os.TempDir(), fmt.Sprint("roundtable-ports-", os.Getuid()))
	for range 1000 {
		port := 20000 + rand.IntN(10000)
		lock := flock.New(filepath.Join(dir, fmt.Sprint(port)))
		if os.MkdirAll(dir, 0o700) != nil {
			break
		}
		if got, _ := lock.TryLock(); !got {
			continue
		}
		held = append(held, lock)
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			listener.Close()
			return port
		}
	}
	panic("no free port on loopback, or " + dir + " cannot be written")
}
