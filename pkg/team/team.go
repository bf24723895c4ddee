// Package team reads the operator's team files: who sits at the table, on which models, with which tools and limits.
//
// The JSON tags in this package define the snapshot that runs freeze. It is a stored format: add fields, but never
// rename one.
package team

import (
	"slices"
	"sync"
	"time"
)

// DefaultTenant is the tenant that exists from the first start.
const DefaultTenant = "default"

// ModeGroupChat makes the seats hold a discussion before they start their tasks.
const ModeGroupChat = "group_chat"

// Write policies, which say what calls need a person's approval.
const (
	// PolicyAuto asks for none.
	PolicyAuto = "auto"
	// PolicyConfirmHighRisk asks for R3 and R4.
	PolicyConfirmHighRisk = "confirm_high_risk"
	// PolicyConfirmAll asks for every call to an MCP server, reads too.
	PolicyConfirmAll = "confirm_all"
)

// policies holds the write policies from the laxest to the strictest.
var policies = []string{PolicyAuto, PolicyConfirmHighRisk, PolicyConfirmAll}

// Team is a team file with its defaults filled in and its references checked. It holds no secret. Nothing in it may
// be changed once it is in use.
type Team struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Tenants says who may use the team; see Allows.
	Tenants []string `json:"tenants,omitempty"`
	// Mode is empty or ModeGroupChat.
	Mode string `json:"mode,omitempty"`
	// MaxRounds is the most turns of a discussion.
	MaxRounds   int                  `json:"max_rounds"`
	Models      map[string]Model     `json:"models"`
	Manager     Manager              `json:"manager"`
	Seats       []Seat               `json:"seats"`
	MCPServers  map[string]MCPServer `json:"mcp_servers,omitempty"`
	Quality     Quality              `json:"quality"`
	WritePolicy string               `json:"write_policy"`
	Limits      Limits               `json:"limits"`
	// SchemaRepair says whether a reply that does not validate gets one repair turn.
	SchemaRepair bool `json:"schema_repair"`
	// SharesLearning makes the whole tenant the audience of the team's runs, in place of each submitter.
	SharesLearning bool `json:"shares_learning,omitempty"`

	frozen struct {
		once     sync.Once
		digest   string
		snapshot []byte
	}
}

// Manager plans, reviews and writes the report.
type Manager struct {
	// Model is a key of Team.Models.
	Model        string `json:"model"`
	Instructions string `json:"instructions,omitempty"`
}

// Seat is one expert.
type Seat struct {
	ID   string `json:"id"`
	Role string `json:"role"`
	// Model is a key of Team.Models.
	Model        string `json:"model"`
	Instructions string `json:"instructions,omitempty"`
	// WritePolicy is always set, and never laxer than the team's.
	WritePolicy string `json:"write_policy"`
	// Tools and ExcludeTools each name a whole server or one SERVER__TOOL; see SplitTool.
	Tools        []string `json:"tools,omitempty"`
	ExcludeTools []string `json:"exclude_tools,omitempty"`
}

// Quality sets the checks on a delivery and what follows a rejection.
type Quality struct {
	MaxReworks       int `json:"max_reworks"`
	MaxReassignments int `json:"max_reassignments"`
	MinChars         int `json:"min_chars"`
	// MinEvidence is nil unless configured, because its default depends on the seat; see Team.Rules.
	MinEvidence *int `json:"min_evidence,omitempty"`
	// Fallback is reassign_then_gap, controlled_gap or ask_user.
	Fallback string `json:"fallback"`
}

// Limits bounds a run. Zero never stands for "no limit".
type Limits struct {
	MaxTokens int64 `json:"max_tokens"`
	// MaxCost is in the currency of the models' prices, and nil for no limit.
	MaxCost *float64 `json:"max_cost,omitempty"`
	// MaxTurns is the most model turns in one attempt.
	MaxTurns        int           `json:"max_turns"`
	MaxDuration     time.Duration `json:"max_duration_ns"`
	TurnTimeout     time.Duration `json:"turn_timeout_ns"`
	ToolTimeout     time.Duration `json:"tool_timeout_ns"`
	OutageTimeout   time.Duration `json:"outage_timeout_ns"`
	InputTimeout    time.Duration `json:"input_timeout_ns"`
	ApprovalTimeout time.Duration `json:"approval_timeout_ns"`
	// MaxReplyBytes bounds one model reply or tool result.
	MaxReplyBytes int64 `json:"max_reply_bytes"`
}

// Seat returns the seat with that id, or nil.
func (t *Team) Seat(id string) *Seat {
	for i := range t.Seats {
		if t.Seats[i].ID == id {
			return &t.Seats[i]
		}
	}
	return nil
}

// Allows says whether a tenant may use the team. "*" in Tenants stands for everyone. A team that lists none is open
// to everyone, unless it has MCP servers: those act with the operator's rights, so then only DefaultTenant may.
func (t *Team) Allows(tenant string) bool {
	if len(t.Tenants) == 0 {
		return len(t.MCPServers) == 0 || tenant == DefaultTenant
	}
	return slices.Contains(t.Tenants, tenant) || slices.Contains(t.Tenants, "*")
}

// WithModel returns a copy in which the manager and every seat use m.
func (t *Team) WithModel(m Model) *Team {
	const key = "main"
	c := &Team{
		Name: t.Name, Description: t.Description, Tenants: t.Tenants, Mode: t.Mode, MaxRounds: t.MaxRounds,
		Models: map[string]Model{key: m.withDefaults()}, Manager: t.Manager, Seats: slices.Clone(t.Seats),
		MCPServers: t.MCPServers, Quality: t.Quality, WritePolicy: t.WritePolicy, Limits: t.Limits,
		SchemaRepair: t.SchemaRepair, SharesLearning: t.SharesLearning,
	}
	c.Manager.Model = key
	for i := range c.Seats {
		c.Seats[i].Model = key
	}
	return c
}
