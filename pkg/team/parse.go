package team

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var teamName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// Parse reads a team file's content. filename places the faults, and gives the default name and the folder in which
// commands run. The error holds every fault, one to a line, each as FILE:LINE: KEY: what is wrong.
func Parse(filename string, data []byte) (*Team, error) {
	root, err := parseYAML(filename, data)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(filename))
	if err != nil {
		return nil, err
	}
	r := &reader{file: filename, dir: dir}
	t := r.team(r.visit(root, "", root.Line))
	if err := r.err(); err != nil {
		return nil, err
	}
	return t, nil
}

func defaults() *Team {
	return &Team{
		MaxRounds:    8,
		Models:       map[string]Model{},
		Quality:      Quality{MaxReworks: 2, MaxReassignments: 1, MinChars: 40, Fallback: "reassign_then_gap"},
		WritePolicy:  PolicyConfirmHighRisk,
		SchemaRepair: true,
		Limits: Limits{
			MaxTokens:       2_000_000,
			MaxTurns:        40,
			MaxDuration:     time.Hour,
			TurnTimeout:     10 * time.Minute,
			ToolTimeout:     5 * time.Minute,
			OutageTimeout:   15 * time.Minute,
			InputTimeout:    7 * 24 * time.Hour,
			ApprovalTimeout: 24 * time.Hour,
			MaxReplyBytes:   16 << 20,
		},
	}
}

func (r *reader) team(root value) *Team {
	t := defaults()
	t.Name = strings.TrimSuffix(filepath.Base(r.file), filepath.Ext(r.file))
	later := func(value) {} // these keys refer to others, so they are read once those are known
	given := r.fields(root, fields{
		"name":          r.text(&t.Name),
		"description":   r.text(&t.Description),
		"mode":          r.choice(&t.Mode, []string{ModeGroupChat}),
		"max_rounds":    whole(r, &t.MaxRounds, 0),
		"write_policy":  r.choice(&t.WritePolicy, policies),
		"schema_repair": r.flag(&t.SchemaRepair),
		"quality":       func(v value) { r.quality(v, &t.Quality) },
		"learning": func(v value) {
			var audience string
			r.fields(v, fields{"audience": r.choice(&audience, []string{"submitter", "tenant"})})
			t.SharesLearning = audience == "tenant"
		},
		"tenants": func(v value) {
			if t.Tenants = r.names(v, nil); len(t.Tenants) == 0 {
				r.fault(v, `names nobody; list the tenants, or "*" for all`)
			}
		},
		"models": func(v value) {
			for _, e := range r.entries(v) {
				t.Models[e.key] = r.model(e.value)
			}
		},
		"mcp_servers": func(v value) {
			t.MCPServers = map[string]MCPServer{}
			for _, e := range r.entries(v) {
				t.MCPServers[e.key] = r.server(e.key, e.value)
			}
		},
		"limits": later, "manager": later, "seats": later,
	})
	if given == nil {
		return t
	}
	if !teamName.MatchString(t.Name) {
		at, ok := given["name"]
		if !ok {
			at = value{path: "name", line: root.line}
		}
		r.fault(at, "%q must be 1 to 64 letters, digits, -, _ and dots", t.Name)
	}
	if len(t.Models) == 0 {
		r.fault(root, "needs models, such as main: {provider: ollama, model: qwen3}")
	}
	maxSeats := 64
	if v, ok := given["limits"]; ok {
		r.limits(v, t, &maxSeats)
	}
	manager, ref := value{path: "manager", line: root.line}, value{}
	if v, ok := given["manager"]; ok {
		manager = v
		ref = r.fields(v, fields{"model": later, "instructions": r.text(&t.Manager.Instructions)})["model"]
	}
	t.Manager.Model = r.modelRef(t, manager, ref)
	r.require(root, given, "seats")
	if v, ok := given["seats"]; ok {
		r.seats(v, t, maxSeats)
	}
	return t
}

// modelRef returns the key of the model that owner names with ref. With one model, ref may be left out.
func (r *reader) modelRef(t *Team, owner, ref value) string {
	var key string
	keys := slices.Sorted(maps.Keys(t.Models))
	switch {
	case len(keys) == 0: // reported once, for the team
	case ref.Node != nil:
		r.choice(&key, keys)(ref)
	case len(keys) == 1:
		key = keys[0]
	default:
		r.fault(owner, "needs model, as the team has several; %s", suggest("", keys))
	}
	return key
}

func (r *reader) quality(v value, q *Quality) {
	r.fields(v, fields{
		"max_reworks":       whole(r, &q.MaxReworks, 0),
		"max_reassignments": whole(r, &q.MaxReassignments, 0),
		"min_chars":         whole(r, &q.MinChars, 0),
		"fallback":          r.choice(&q.Fallback, slices.Sorted(maps.Keys(fallbacks))),
		"min_evidence": func(v value) {
			q.MinEvidence = new(int)
			whole(r, q.MinEvidence, 0)(v)
		},
	})
}

func (r *reader) limits(v value, t *Team, maxSeats *int) {
	l := &t.Limits
	r.fields(v, fields{
		"max_tokens":       whole(r, &l.MaxTokens, 0),
		"max_turns":        whole(r, &l.MaxTurns, 1),
		"max_seats":        whole(r, maxSeats, 1),
		"max_reply_bytes":  r.size(&l.MaxReplyBytes),
		"max_duration":     r.duration(&l.MaxDuration, 0),
		"turn_timeout":     r.duration(&l.TurnTimeout, time.Millisecond),
		"tool_timeout":     r.duration(&l.ToolTimeout, time.Millisecond),
		"outage_timeout":   r.duration(&l.OutageTimeout, 0),
		"input_timeout":    r.duration(&l.InputTimeout, 0),
		"approval_timeout": r.duration(&l.ApprovalTimeout, 0),
		"max_cost": func(v value) {
			l.MaxCost = new(r.number(v))
			for _, m := range t.Models {
				if m.Price != (Price{}) {
					return
				}
			}
			r.fault(v, "can never be reached, as no model has a price; add price: {input, output}, per million tokens")
		},
	})
}
