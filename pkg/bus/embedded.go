package bus

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// These bound the events of a bus that nobody else can read, and the ids that it remembers.
const (
	unreadEventBytes   = 2 * maxEventBytes
	unreadRepeatWindow = 100 * time.Millisecond
)

// embed starts a NATS server in this process. It listens only when asked to, and then only with a token.
func (b *Bus) embed() (err error) {
	options := &server.Options{
		ServerName: "roundtable", JetStream: true, StoreDir: b.config.Dir, Authorization: b.config.Token,
		DontListen: b.config.Listen == "", NoSigs: true, NoLog: true, DisableJetStreamBanner: true,
		NoSublistCache: true, // hardly any subject comes twice
	}
	if options.StoreDir == "" {
		// JetStream wants a folder even when all its streams are in memory.
		if options.StoreDir, err = os.MkdirTemp("", "roundtable-bus-"); err != nil {
			return err
		}
		b.cleanUp = func() { os.RemoveAll(options.StoreDir) }
	}
	if !options.DontListen {
		if b.config.Token == "" {
			return errors.New("it listens only with credentials: set ROUNDTABLE_NATS_TOKEN")
		}
		host, port, err := net.SplitHostPort(b.config.Listen)
		if err == nil {
			options.Host = host
			options.Port, err = strconv.Atoi(port)
		}
		if err != nil {
			return fmt.Errorf("the address %q is not HOST:PORT", b.config.Listen)
		}
	}
	if b.embedded, err = server.NewServer(options); err != nil {
		return err
	}
	b.embedded.Start()
	if !b.embedded.ReadyForConnections(10*time.Second) || !b.embedded.JetStreamEnabled() {
		return fmt.Errorf("it did not become ready; check that %s can be written and that no other program has its address", options.StoreDir)
	}
	return nil
}
