package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/roundtable/roundtable/pkg/node"
)

// serving is the flags of serve.
type serving struct {
	node.Config
	offer
	listen, cert, key   string
	logLevel, logFormat string
	consoleHosts        []string
}

func (a *app) serveCommand() *cobra.Command {
	s := &serving{}
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the API, the web console and the services", Args: takes(0, 0),
		Long: `Run the API, the web console and the services. With no other flags it needs nothing
installed: the store is SQLite and the bus is embedded, both in the data folder.
It prints a link that signs you in to the console.

SIGINT or SIGTERM lets the calls in flight finish; a second one exits at once.
Either way, unfinished runs go on at the next start.`,
		Example: `  roundtable serve --teams ./teams
  roundtable serve --database-url postgres://db/roundtable --nats-url nats://bus --services seatworker`,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), s) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	s.addFlags(cmd)
	flags.StringVar(&s.listen, "listen", "127.0.0.1:7420", "take calls at `HOST:PORT`; port 0 picks a free one")
	flags.StringVar(&s.cert, "tls-cert", "", "serve TLS with this PEM `FILE`")
	flags.StringVar(&s.key, "tls-key", "", "the PEM `FILE` with the key of --tls-cert")
	flags.StringSliceVar(&s.consoleHosts, "console-hosts", nil, "host `NAMES`, besides localhost, under which the console answers without TLS")
	flags.StringSliceVar(&s.Services, "services", nil, "run only these `NAMES` of "+strings.Join(node.Services, ", "))
	addStoreFlags(cmd, &s.Config)
	flags.StringVar(&s.Bus.Listen, "nats-listen", "", "open the embedded bus to consumers at `HOST:PORT`")
	flags.DurationVar(&s.SweepInterval, "sweep-interval", node.DefaultSweepInterval, "the time between looks for lost work")
	flags.DurationVar(&s.Drain, "drain", 20*time.Second, "how long calls in flight may go on after a signal")
	flags.StringVar(&s.logLevel, "log-level", "info", "log from this `LEVEL` up: debug, info, warn or error")
	flags.StringVar(&s.logFormat, "log-format", "text", "log in this `FORMAT`: text or json")
	addServerLimits(cmd, &s.Config)
	completeWith(cmd, "services", node.Services...)
	completeWith(cmd, "log-level", "debug", "info", "warn", "error")
	completeWith(cmd, "log-format", "text", "json")
	return cmd
}

func (s *serving) check() error {
	if err := node.CheckServices(s.Services); err != nil {
		return usage(err)
	}
	absent := slices.DeleteFunc(slices.Clone(node.Services), func(name string) bool { return s.Services == nil || slices.Contains(s.Services, name) })
	switch {
	case len(absent) > 0 && s.Bus.URL == "":
		return usagef("--services leaves %s to other processes, and they cannot reach an embedded bus; give them all one --nats-url", strings.Join(absent, ", "))
	case s.Bus.URL != "" && s.Bus.Listen != "":
		return usagef("--nats-listen opens the embedded bus, and --nats-url replaces it; give only one")
	case slices.ContainsFunc(s.consoleHosts, func(host string) bool { return host == "" || strings.ContainsAny(host, ":/* ") }):
		return usagef("--console-hosts takes names such as roundtable.example.com, with no scheme, port or wildcard")
	case (s.cert == "") != (s.key == ""):
		return usagef("TLS needs both --tls-cert and --tls-key")
	case min(s.SweepInterval, s.Bus.AckWait, s.Bus.Retention) <= 0 || s.Drain < 0:
		return usagef("--sweep-interval, --ack-wait and --event-retention must be above zero, and --drain cannot be below it")
	}
	return nil
}

func (s *serving) startLog() error {
	var level slog.Level
	if level.UnmarshalText([]byte(s.logLevel)) != nil {
		return usagef("--log-level is %q; choose debug, info, warn or error", s.logLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	switch s.logFormat {
	case "text":
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, options)))
	case "json":
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, options)))
	default:
		return usagef("--log-format is %q; choose text or json", s.logFormat)
	}
	return nil
}

func (a *app) serve(ctx context.Context, s *serving) (err error) {
	if err := cmp.Or(s.check(), s.startLog()); err != nil {
		return err
	}
	if s.Teams, s.DefaultTeam, err = s.teams(); err != nil {
		return err
	}
	if s.DataDir, err = a.data(); err != nil {
		return err
	}
	tuneCollector(cmp.Or(len(s.Services), len(node.Services)))
	s.Token = os.Getenv(tokenVariable)
	name := "roundtable"
	if len(s.Services) == 1 {
		name += "-" + s.Services[0]
	}
	n, stop, err := a.startNode(ctx, name, s.Config)
	if err != nil {
		return err
	}
	defer stop()
	at, err := n.Listen(s.listen, s.cert, s.key, s.consoleHosts...)
	if err != nil {
		return err
	}
	if err := a.announce(s, at); err != nil {
		return err
	}
	<-ctx.Done()
	slog.Info("stopping; a second signal exits at once", "drain", s.Drain)
	return nil
}

// announce says on standard output, in one write, that the server takes calls.
func (a *app) announce(s *serving, at node.Listening) error {
	facts, text := map[string]any{"url": at.URL}, "Roundtable is listening on "+at.URL
	if s.Services != nil {
		facts["services"], text = s.Services, text+"\n  Services:     "+strings.Join(s.Services, ", ")
	}
	if at.Console != nil {
		var names, shown []string
		for _, t := range s.Teams {
			if names, shown = append(names, t.Name), append(shown, t.Name); t.Name == s.DefaultTeam {
				shown[len(shown)-1] += " (default)"
			}
		}
		token := "$" + tokenVariable
		if s.Token == "" {
			token = node.TokenPath(s.DataDir)
		}
		facts["teams"], facts["defaultTeam"], facts["tokenIn"] = names, s.DefaultTeam, token
		text += "\n  Teams:        " + strings.Join(shown, ", ") + "\n  Admin token:  in " + token
		// A server that others can reach keeps the link out of its log, whose readers need not be admins.
		link, note := at.URL, ""
		if at.Loopback || term.IsTerminal(int(os.Stdout.Fd())) {
			link += at.Console.SignInPath()
			note = fmt.Sprintf("\n                This link signs you in once, within %.0f minutes.", node.LinkLife.Minutes())
		}
		facts["consoleUrl"], text = link, text+"\n  Console:      "+link+note
	}
	return a.result(facts, "%s", text)
}
