package bus

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Probe connects to the server at config.URL as Open would, and asks for JetStream. It creates no stream.
func Probe(ctx context.Context, config Config) error {
	conn, err := nats.Connect(config.URL, (&Bus{config: config, receipts: newReceipts()}).options()...)
	if err != nil {
		return fmt.Errorf("cannot connect to NATS: %w; check --nats-url and the credentials, and that the server is running", err)
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err == nil {
		_, err = js.AccountInfo(ctx)
	}
	if err != nil {
		return fmt.Errorf("JetStream does not answer: %w; start the NATS server with -js", err)
	}
	return nil
}
