package mcpserver

import (
	"context"
	"fmt"
	"slices"

	"connectrpc.com/connect/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/roundtable/roundtable/internal/words"
)

// maxListed is how many of its runs a caller can list.
const maxListed = 50

var listRunsTool = mcp.Tool{
	Name: "list_runs", Title: "List your runs", Annotations: reads,
	Description: fmt.Sprintf("List the latest %d runs that ask has started in this session, newest first. "+
		"Use it to find a run whose call timed out, and then call get_run.", maxListed),
}

type runList struct {
	Runs []runSummary `json:"runs"`
}

type runSummary struct {
	RunID   string `json:"run_id"`
	Status  string `json:"status"`
	Request string `json:"request" jsonschema:"The start of what was asked."`
}

func (s *server) remember(runID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started = append(s.started[max(0, len(s.started)-maxListed+1):], runID)
}

// listRuns leaves out the tenant's other runs, whose ids would open their documents to a follow-up.
func (s *server) listRuns(ctx context.Context, _ *call, _ struct{}) (runList, error) {
	s.mu.Lock()
	ids := slices.Clone(s.started)
	s.mu.Unlock()
	list := runList{Runs: []runSummary{}}
	for _, id := range slices.Backward(ids) {
		r, err := s.run(ctx, id)
		if connect.CodeOf(err) == connect.CodeNotFound { // it has been deleted
			continue
		} else if err != nil {
			return list, err
		}
		list.Runs = append(list.Runs, runSummary{r.Id, words.Word(r.Status), fmt.Sprintf("%.200s", r.Request)})
	}
	return list, nil
}

var listTeamsTool = mcp.Tool{
	Name: "list_teams", Title: "List the teams and readable folders", Annotations: reads,
	Description: "List the teams that ask can use, with what each of their seats does, and the folders under which ask may read paths.",
}

type teamList struct {
	Teams   []teamInfo `json:"teams"`
	Folders []string   `json:"folders" jsonschema:"ask reads paths only under these. If there are none, pass documents as texts."`
}

type teamInfo struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Default     bool     `json:"default" jsonschema:"Whether ask uses it when no team is named."`
	Seats       []string `json:"seats,omitempty" jsonschema:"Each seat's id and role."`
}

func (s *server) listTeams(ctx context.Context, _ *call, _ struct{}) (teamList, error) {
	list := teamList{Teams: []teamInfo{}, Folders: append([]string{}, s.Fence.Folders()...)}
	teams, err := s.Teams(ctx)
	for _, t := range teams {
		if s.OnlyTeam && t.Name != s.Team {
			continue
		}
		info := teamInfo{Name: t.Name, Description: t.Description, Default: t.Name == s.Team || s.Team == "" && t.IsDefault}
		for _, seat := range t.Seats {
			info.Seats = append(info.Seats, seat.Id+": "+seat.Role)
		}
		list.Teams = append(list.Teams, info)
	}
	return list, err
}
