// Package doctor tries what a set-up depends on, and says what to mend. It calls no tool, and starts no run.
package doctor

import (
	"context"
	"fmt"

	"github.com/roundtable/roundtable/pkg/bus"
	"github.com/roundtable/roundtable/pkg/node"
)

// Status is how a check came out.
type Status string

// A run can work despite a warning, and not with something broken.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Broken  Status = "broken"
)

// Finding is the outcome of one check. Its message holds no secret.
type Finding struct {
	Subject string `json:"subject"`
	Status  Status `json:"status"`
	Message string `json:"message"`
}

func finding(subject string, status Status, format string, args ...any) Finding {
	return Finding{subject, status, fmt.Sprintf(format, args...)}
}

// Store opens the store as a server would, and so creates or migrates it.
func Store(ctx context.Context, config node.Config) Finding {
	n, err := node.Start(ctx, node.Config{DataDir: config.DataDir, DatabaseURL: config.DatabaseURL, Private: true, Services: []string{}})
	if err != nil {
		return finding("store", Broken, "%v", err)
	}
	n.Close()
	if config.DatabaseURL != "" {
		return finding("store", OK, "PostgreSQL answers, and its schema is up to date")
	}
	return finding("store", OK, "SQLite in %s", config.DataDir)
}

// Bus connects to NATS and looks for JetStream. It leaves the streams of a separate server as they are.
func Bus(ctx context.Context, config bus.Config) Finding {
	if config.URL == "" {
		b, err := bus.Open(ctx, bus.Config{})
		if err != nil {
			return finding("bus", Broken, "%v", err)
		}
		b.Close()
		return finding("bus", OK, "the embedded NATS server starts")
	}
	if err := bus.Probe(ctx, config); err != nil {
		return finding("bus", Broken, "%v", node.Config{Bus: config}.Redact(err))
	}
	return finding("bus", OK, "NATS answers, and has JetStream")
}
