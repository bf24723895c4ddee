package cli

import (
	"context"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/telemetry"
)

// flushTimeout is how long telemetry may take to send what is left.
const flushTimeout = 5 * time.Second

// addStoreFlags adds the flags that name the store and the bus, and those that shape the bus's streams.
func addStoreFlags(cmd *cobra.Command, c *node.Config) {
	flags := cmd.Flags()
	flags.StringVar(&c.DatabaseURL, "database-url", "", "keep runs in the PostgreSQL database at `URL`")
	flags.StringVar(&c.Bus.URL, "nats-url", "", "use the NATS server at `URL`, or several with commas between")
	flags.StringVar(&c.Bus.Credentials, "nats-creds", "", "a NATS credentials `FILE`")
	flags.StringVar(&c.Bus.CA, "nats-ca", "", "trust the certificates in this PEM `FILE` for NATS")
	flags.StringVar(&c.Bus.Cert, "nats-cert", "", "show NATS the certificate in this PEM `FILE`")
	flags.StringVar(&c.Bus.Key, "nats-key", "", "the PEM `FILE` with the key of --nats-cert")
	flags.StringVar(&c.Bus.Token, "nats-token", "", "the `SECRET` for --nats-url, or that consumers of --nats-listen present")
	flags.IntVar(&c.Bus.Replicas, "nats-replicas", 1, "copies of each stream in a NATS cluster")
	flags.DurationVar(&c.Bus.AckWait, "ack-wait", 10*time.Second, "how long a worker may be silent before its step goes to another")
	flags.DurationVar(&c.Bus.Retention, "event-retention", 7*24*time.Hour, "how long the bus keeps an event")
}

// startNode starts telemetry, under a service name, and then a node. stop closes both.
func (a *app) startNode(ctx context.Context, name string, config node.Config) (n *node.Node, stop func(), err error) {
	stopTelemetry, err := telemetry.Start(ctx, name, a.version)
	if err != nil {
		return nil, nil, usagef("cannot start telemetry: %w; check the OTEL_* variables", err)
	}
	flush := func() {
		ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
		defer cancel()
		if err := stopTelemetry(ctx); err != nil {
			slog.Warn("some telemetry was not sent", "error", err)
		}
	}
	if n, err = node.Start(ctx, config); err != nil {
		flush()
		return nil, nil, err
	}
	return n, func() { n.Close(); flush() }, nil
}
