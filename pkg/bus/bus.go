// Package bus is how the services reach each other, over NATS: a work queue for each service, the public stream of
// events, and live subjects whose messages may be dropped. The store is the truth; all that is here can be rebuilt.
package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/roundtable/roundtable/pkg/run"
)

// EventStream is the name of the public stream of events.
const EventStream = "ROUNDTABLE_EVENTS"

const (
	defaultAckWait   = 10 * time.Second
	defaultRetention = 7 * 24 * time.Hour
	// electionTimeout is how long a start waits for a cluster that has no leader, or too few nodes, just then.
	electionTimeout = time.Minute
)

// Config says which NATS to use. With no URL, the bus runs in this process.
type Config struct {
	// URL holds one or more addresses of a NATS cluster, separated by commas.
	URL string
	// Credentials is the path of a NATS credentials file; CA, Cert and Key are PEM files for TLS.
	Credentials, CA, Cert, Key string
	// Replicas is how many copies of each stream the cluster keeps: 1 if zero.
	Replicas int

	// Dir is where the embedded bus keeps events, from the first time that it listens.
	Dir string
	// Listen opens the embedded bus to consumers at HOST:PORT.
	Listen string
	// Token is what the server at URL wants, or what consumers of the embedded bus must present.
	Token string

	// AckWait is how long a step's worker may be silent before the step goes to another: 10 s if zero.
	AckWait time.Duration
	// Retention is how long the stream keeps an event: 7 days if zero.
	Retention time.Duration
}

// Bus is a connection to NATS. It reconnects for ever.
type Bus struct {
	config   Config
	embedded *server.Server
	cleanUp  func()
	conn     *nats.Conn
	js       jetstream.JetStream
	receipts *receipts
	// reconnected holds a signal after the connection has come back.
	reconnected chan struct{}
}

// Open connects, or starts the embedded server, and creates the streams.
func Open(ctx context.Context, config Config) (_ *Bus, err error) {
	config.AckWait, config.Retention = cmp.Or(config.AckWait, defaultAckWait), cmp.Or(config.Retention, defaultRetention)
	b := &Bus{config: config, receipts: newReceipts(), reconnected: make(chan struct{}, 1)}
	defer func() {
		if err != nil {
			b.Close()
		}
	}()
	options := b.options()
	if config.URL == "" {
		if err := b.embed(); err != nil {
			return nil, fmt.Errorf("start the embedded NATS server: %w", err)
		}
		options = append(options, nats.InProcessServer(inProcess{b.embedded}))
	}
	if b.conn, err = nats.Connect(config.URL, options...); err != nil {
		return nil, fmt.Errorf("connect to NATS: %w; check --nats-url, and that the server is running", err)
	}
	if b.js, err = jetstream.New(b.conn); err != nil {
		return nil, err
	}
	if _, err := b.conn.Subscribe(b.receipts.inbox+"*", b.receipts.hear); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(electionTimeout); ; time.Sleep(250 * time.Millisecond) {
		err := b.Ensure(ctx)
		switch clustered := b.conn.ConnectedClusterName() != ""; {
		case err == nil:
			return b, nil
		case clustered && ctx.Err() == nil && time.Now().Before(deadline):
			slog.Info("waiting for the NATS cluster", "error", err)
		case errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, nats.ErrNoResponders):
			return nil, errors.New("the NATS server has no JetStream: start it with -js")
		default:
			return nil, err
		}
	}
}

func (b *Bus) options() []nats.Option {
	options := []nats.Option{
		nats.Name("roundtable"), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond), nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			slog.Warn("the bus is away", "error", err)
			b.receipts.giveUp()
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			slog.Warn("the bus reports an error", "error", err)
		}),
		nats.ReconnectHandler(func(*nats.Conn) {
			select {
			case b.reconnected <- struct{}{}:
			default:
			}
		}),
	}
	c := b.config
	if c.Token != "" {
		options = append(options, nats.Token(c.Token))
	}
	if c.Credentials != "" {
		options = append(options, nats.UserCredentials(c.Credentials))
	}
	if c.CA != "" {
		options = append(options, nats.RootCAs(c.CA))
	}
	if c.Cert != "" {
		options = append(options, nats.ClientCert(c.Cert, c.Key))
	}
	return options
}

// Ensure creates the streams and queues that are missing, as they are after the bus's data was lost. It leaves alone
// those that exist, which the operator may have tuned.
func (b *Bus) Ensure(ctx context.Context) error {
	events := jetstream.StreamConfig{Name: EventStream, Subjects: []string{eventPrefix + ">"}, MaxAge: b.config.Retention, Duplicates: min(RepeatWindow, b.config.Retention)}
	if b.embedded != nil && b.config.Listen == "" {
		events.Storage, events.MaxBytes, events.Duplicates = jetstream.MemoryStorage, unreadEventBytes, min(unreadRepeatWindow, b.config.Retention)
	}
	if err := b.ensureStream(ctx, events); err != nil {
		return err
	}
	for _, service := range run.Services {
		// One message a subject makes it harmless to issue a step again while it is queued or running.
		queue := jetstream.StreamConfig{
			Name: queueName(service), Subjects: []string{workPrefix + string(service) + ".>"}, Retention: jetstream.WorkQueuePolicy,
			MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, DiscardNewPerSubject: true,
		}
		if b.embedded != nil {
			queue.Storage = jetstream.MemoryStorage // its workers end with it
		}
		if err := b.ensureStream(ctx, queue); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bus) ensureStream(ctx context.Context, config jetstream.StreamConfig) error {
	_, err := b.js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		config.Replicas = b.config.Replicas
		_, err = b.js.CreateStream(ctx, config)
	}
	if err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return fmt.Errorf("create the stream %s: %w", config.Name, err)
	}
	return nil
}

func queueName(service run.Service) string {
	return "ROUNDTABLE_WORK_" + strings.ToUpper(string(service))
}

// Durable reports whether this is the bus that would hold events from before the process.
func (b *Bus) Durable() bool { return b.config.URL != "" || b.config.Dir != "" }

// Shared reports whether other processes may take steps from this bus.
func (b *Bus) Shared() bool { return b.config.URL != "" }

// Connected reports whether the bus can be reached.
func (b *Bus) Connected() bool { return b.conn.IsConnected() }

// Reconnected signals, to one listener, that the connection has come back.
func (b *Bus) Reconnected() <-chan struct{} { return b.reconnected }

// Close sends what is buffered, disconnects, and stops the embedded server.
func (b *Bus) Close() {
	if b.conn != nil {
		if b.conn.IsConnected() {
			_ = b.conn.FlushTimeout(time.Second) // what is lost here, the sweeper sends again
		}
		b.conn.Close()
	}
	if b.embedded != nil {
		b.embedded.Shutdown()
		b.embedded.WaitForShutdown()
	}
	if b.cleanUp != nil {
		b.cleanUp()
	}
}
