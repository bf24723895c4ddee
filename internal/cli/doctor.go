package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/doctor"
	"github.com/roundtable/roundtable/internal/words"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/team"
)

// reachTimeout is how long the store, the bus or a server may take to answer doctor.
const reachTimeout = 30 * time.Second

func (a *app) doctorCommand() *cobra.Command {
	var c choice
	var config node.Config
	cmd := &cobra.Command{
		Use: "doctor", Short: "Try the models, MCP servers, store and bus, and say what to mend", Args: takes(0, 0),
		Long: `Try the models, MCP servers, store and bus, and say what to mend. Give it the flags
that you give ask or serve. Each model gets one tiny call; no MCP tool is called.
With --server it tries only that server and the token.

Exit codes: 0 nothing is broken, though there may be warnings; 1 something is.`,
		Example: "  roundtable doctor --team incident-review.yaml\n  roundtable doctor --teams ./teams --database-url postgres://db/roundtable",
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd, &c, config) },
	}
	cmd.Flags().SortFlags = false
	c.addFlags(cmd)
	addStoreFlags(cmd, &config)
	return cmd
}

func (a *app) doctor(cmd *cobra.Command, c *choice, config node.Config) (err error) {
	if config.DataDir, err = a.data(); err != nil {
		return err
	}
	var findings []doctor.Finding
	broken := 0
	note := func(found ...doctor.Finding) {
		a.progress.Hide()
		for _, f := range found {
			if findings = append(findings, f); f.Status == doctor.Broken {
				broken++
			}
			if !a.json {
				a.out.Say("%-8s %s: %s", f.Status, f.Subject, strings.ReplaceAll(f.Message, "\n", "\n         "))
			}
		}
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), reachTimeout)
	defer cancel()
	if a.server != "" && c.team == "" && !cmd.Flags().Changed("model") && !cmd.Flags().Changed("teams") {
		note(a.tryServer(ctx))
	} else {
		note(doctor.Store(ctx, config), doctor.Bus(ctx, config.Bus))
		a.tryTeams(cmd, c, note)
	}
	if err := cmd.Context().Err(); err != nil {
		return err
	}
	if a.json {
		err = printJSON(map[string]any{"ok": broken == 0, "findings": findings})
	}
	if broken > 0 {
		return fmt.Errorf("%s to mend", words.Count(broken, "thing"))
	}
	return err
}

// tryTeams tries the team that is named, or else all that a server would offer.
func (a *app) tryTeams(cmd *cobra.Command, c *choice, note func(...doctor.Finding)) {
	var teams []*team.Team
	var err error
	if c.team != "" || c.dir == "" {
		teams = make([]*team.Team, 1)
		teams[0], err = c.only(cmd)
	} else {
		teams, _, err = c.teams()
		teams = slices.DeleteFunc(teams, func(t *team.Team) bool { return t.Name == offlineTeam })
	}
	if err != nil {
		note(doctor.Finding{Subject: "team", Status: doctor.Broken, Message: err.Error()})
		return
	}
	for _, t := range teams {
		for _, name := range slices.Sorted(maps.Keys(t.Models)) {
			a.progress.Status("Calling " + t.Models[name].Model)
			note(doctor.Model(cmd.Context(), t, name)...)
		}
		for _, name := range slices.Sorted(maps.Keys(t.MCPServers)) {
			a.progress.Status("Asking " + name + " for its tools")
			note(doctor.Server(cmd.Context(), t, name)...)
		}
	}
}

func (a *app) tryServer(ctx context.Context) doctor.Finding {
	err := a.with(ctx, apiOnly, nil, func(ctx context.Context, s *session, _ []string) error {
		_, err := s.teams(ctx)
		return err
	})
	if err != nil {
		return doctor.Finding{Subject: "server", Status: doctor.Broken, Message: a.explain(err)}
	}
	return doctor.Finding{Subject: "server", Status: doctor.OK, Message: "it answers, and takes the token; to try its models, tools, store and bus, run doctor with the flags of its serve"}
}
