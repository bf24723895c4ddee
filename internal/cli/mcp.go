package cli

import (
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/mcpserver"
	"github.com/roundtable/roundtable/pkg/documents/disk"
	"github.com/roundtable/roundtable/pkg/node"
)

// hosting is the flags of mcp.
type hosting struct {
	choice
	folders []string
	config  node.Config
}

func (a *app) mcpCommand() *cobra.Command {
	h := &hosting{}
	cmd := &cobra.Command{
		Use: "mcp", Short: "Offer the roundtable as a tool to other agents", Args: takes(0, 0),
		Long: `Offer the roundtable as a tool to other agents: an MCP server on standard input
and output, for an MCP host to start.

Like ask, it needs no server, and uses the one that holds the data folder if there
is one. The calling agent reads files only under --allow-docs, chooses only among
the teams on offer, and cannot approve a tool call. With --team, that is the only
team.`,
		Example: `  roundtable mcp --model offline --allow-docs ./incident
  roundtable mcp --teams ./teams --allow-docs ./deals --allow-docs ./contracts
  roundtable mcp --server http://127.0.0.1:7420 --team incident-review`,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serveMCP(cmd, h) },
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringArrayVar(&h.folders, "allow-docs", nil, "let the caller name files under `DIR`; may be repeated (default: none)")
	_ = cmd.MarkFlagDirname("allow-docs") // fails only for a flag that does not exist
	h.addFlags(cmd)
	addDocumentLimits(cmd, &h.config)
	return cmd
}

func (a *app) serveMCP(cmd *cobra.Command, h *hosting) error {
	for _, name := range []string{"OTEL_TRACES_EXPORTER", "OTEL_METRICS_EXPORTER"} {
		if strings.Contains(os.Getenv(name), "console") {
			return usagef("%s=console would write to standard output, which carries the protocol; choose otlp or none", name)
		}
	}
	dir, err := a.data()
	if err != nil && a.server == "" {
		return err
	} else if err == nil {
		dir, _ = filepath.Abs(dir) // without a current folder, opening the store fails too
	}
	// The data folder holds the admin token, with which the caller could approve.
	fence, err := disk.NewFence(h.folders, dir)
	if err != nil {
		return usagef("--allow-docs: %w", err)
	}
	s, team, err := a.openOffer(cmd, h)
	if err != nil {
		return err
	}
	defer s.close()

	// A person's shell has neither the host's variables nor its current folder.
	if a.again = " --data " + shellWord(dir); a.server != "" {
		a.again = " --server " + shellWord(a.server)
		if ca, err := filepath.Abs(a.tlsCA); err == nil && a.tlsCA != "" {
			a.again += " --tls-ca " + shellWord(ca)
		}
	}
	// A host that goes away must not end the process in the middle of a tool's write.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	a.err.Say("roundtable %s is serving MCP on standard input and output.", a.version)
	return mcpserver.Serve(cmd.Context(), &mcp.StdioTransport{}, mcpserver.Config{
		Version: a.version, Client: s.Client, Own: s.own, Teams: s.teams, Team: team, OnlyTeam: h.team != "",
		Fence: fence, Limits: h.config.Limits, Command: a.command, Explain: a.explain,
	})
}

// openOffer is openFor where the team is chosen later, call by call. It returns the team of a call that names none.
func (a *app) openOffer(cmd *cobra.Command, h *hosting) (s *session, team string, err error) {
	if h.team != "" || h.dir == "" || a.server != "" {
		h.continues = h.team == "" && a.server != "" // a server need have no default team
		return a.openFor(cmd, &h.choice, h.config)
	}
	if h.config.Teams, h.config.DefaultTeam, err = h.teams(); err != nil {
		return nil, "", err
	}
	s, err = a.openPrivate(cmd.Context(), h.config)
	return s, "", err
}
