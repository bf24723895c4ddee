package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/team"
)

// choice is the flags that say which team a run gets, and so where it can run.
type choice struct {
	offer
	// team is a name or a file.
	team string
	// continues is true for a follow-up or a retry, which has a team already.
	continues bool
	// The model, or the folder of teams, is on the command line and not only in the environment.
	insistsOnModel, insistsOnDir bool
}

func (c *choice) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.team, "team", "", "use the team with this `NAME|FILE`; a file ends in .yaml")
	c.offer.addFlags(cmd)
}

func (c *choice) isFile() bool {
	ext := strings.ToLower(filepath.Ext(c.team))
	return ext == ".yaml" || ext == ".yml" || strings.ContainsAny(c.team, "/"+string(os.PathSeparator))
}

func (c *choice) isOffline() bool {
	provider, _, _ := strings.Cut(strings.TrimSpace(c.model), "/")
	return provider == team.ProviderOffline
}

// wantsOffline reports whether the choice is the built-in team on the offline provider.
func (c *choice) wantsOffline() bool {
	return c.isOffline() && slices.Contains([]string{"", generalTeam, offlineTeam}, c.team) &&
		(c.insistsOnModel || c.team == "" && !c.continues)
}

// beyondServer names what was asked for that no server can be given, if anything.
func (c *choice) beyondServer() string {
	switch {
	case c.isFile():
		return "a team file"
	case c.insistsOnModel && !c.wantsOffline():
		return "--model"
	case c.insistsOnDir:
		return "--teams"
	}
	return ""
}

// openFor opens a session in which the choice can run, and returns the team to name there: none keeps a conversation's.
func (a *app) openFor(cmd *cobra.Command, c *choice, config node.Config) (s *session, name string, err error) {
	ctx := cmd.Context()
	c.insistsOnModel, c.insistsOnDir = cmd.Flags().Changed("model"), cmd.Flags().Changed("teams")
	if what := c.beyondServer(); what != "" && a.server != "" {
		return nil, "", usagef("%s cannot go with --server: a server runs only the teams and models that its operator gave it.\n"+
			"Name one with --team NAME; `%s` lists them.", what, a.command("teams"))
	} else if what == "" {
		if s, err = a.findServer(); err != nil {
			return nil, "", err
		}
	}
	if s != nil {
		offered, err := s.teams(ctx)
		if err != nil {
			return nil, "", err
		}
		// Where the data folder's server has no team for the job, ROUNDTABLE_MODEL still may.
		if name, err = c.pick(offered); err == nil || a.server != "" || c.model == "" || c.team != "" {
			return s, name, err
		}
		s.close()
	}
	if config.Teams, name, err = c.load(); err != nil {
		return nil, "", err
	}
	s, err = a.openPrivate(ctx, config)
	return s, name, err
}

// pick returns the team to name among those on offer.
func (c *choice) pick(offered []*pb.TeamInfo) (string, error) {
	if c.wantsOffline() {
		return offlineTeam, nil
	}
	if c.team == "" && c.continues && !c.insistsOnModel {
		return "", nil
	}
	var names []string
	for _, t := range offered {
		if names = append(names, t.Name); t.Name == c.team || c.team == "" && t.IsDefault {
			return t.Name, nil
		}
	}
	if c.team == "" {
		return "", usagef("there is no default team; choose one with --team NAME: %s", strings.Join(names, ", "))
	}
	return "", usagef("there is no team %q; the teams are: %s. The name of a team file ends in .yaml.", c.team, strings.Join(names, ", "))
}

// load returns the teams for a private node, and the one to name.
func (c *choice) load() (teams []*team.Team, name string, err error) {
	if c.isFile() {
		t, err := team.Load(c.team)
		if err != nil {
			return nil, "", usage(err)
		}
		teams, name = []*team.Team{t}, t.Name
	} else {
		var standard string
		if teams, standard, err = c.teams(); err != nil {
			return nil, "", err
		}
		if len(teams) == 1 && (c.team == generalTeam || c.team == "" && !c.continues) {
			return nil, "", usage(team.ErrNoModel)
		}
		offered := make([]*pb.TeamInfo, len(teams))
		for i, t := range teams {
			offered[i] = &pb.TeamInfo{Name: t.Name, IsDefault: t.Name == standard}
		}
		if name, err = c.pick(offered); err != nil {
			return nil, "", err
		}
	}
	if !c.insistsOnModel {
		return teams, name, nil
	}
	model, err := team.ParseModel(c.model, c.baseURL)
	return []*team.Team{named(teams, name).WithModel(model)}, name, usage(err)
}

// only returns the chosen team, for a command that uses it in this process whatever server there is.
func (c *choice) only(cmd *cobra.Command) (*team.Team, error) {
	c.insistsOnModel = cmd.Flags().Changed("model")
	teams, name, err := c.load()
	return named(teams, name), err
}
