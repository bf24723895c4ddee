package console

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// badge is a status in a word or two. Its tone is a class of the style sheets.
type badge struct{ Text, Tone string }

// badges holds the statuses that need other words than their names, or a colour.
var badges = map[fmt.Stringer]badge{
	pb.TaskStatus_TASK_STATUS_PENDING:          {"Waits its turn", ""},
	pb.TaskStatus_TASK_STATUS_RUNNING:          {"Working", "busy"},
	pb.TaskStatus_TASK_STATUS_WAITING_INPUT:    {"Needs an answer", "warn"},
	pb.TaskStatus_TASK_STATUS_WAITING_APPROVAL: {"Needs approval", "warn"},
	pb.TaskStatus_TASK_STATUS_ACCEPTED:         {"", "good"},
	pb.TaskStatus_TASK_STATUS_GAP:              {"Not done", "bad"},

	pb.FactStatus_FACT_STATUS_CONFIRMED:  {"", "good"},
	pb.FactStatus_FACT_STATUS_CANDIDATE:  {"Not confirmed", "warn"},
	pb.FactStatus_FACT_STATUS_UNVERIFIED: {"No evidence", "bad"},

	pb.ActionStatus_ACTION_STATUS_DONE:    {"", "good"},
	pb.ActionStatus_ACTION_STATUS_FAILED:  {"", "bad"},
	pb.ActionStatus_ACTION_STATUS_DENIED:  {"", "warn"},
	pb.ActionStatus_ACTION_STATUS_LAPSED:  {"Not decided in time", "bad"},
	pb.ActionStatus_ACTION_STATUS_UNKNOWN: {"Outcome unknown", "bad"},

	pb.ApprovalStatus_APPROVAL_STATUS_APPROVED: {"", "good"},
	pb.ApprovalStatus_APPROVAL_STATUS_DENIED:   {"", "warn"},
	pb.ApprovalStatus_APPROVAL_STATUS_LAPSED:   {"Not decided in time", "warn"},
	pb.ApprovalStatus_APPROVAL_STATUS_VOID:     {"No longer needed", ""},

	pb.Risk_RISK_R0: {"Only reads", ""},
	pb.Risk_RISK_R1: {"Makes a change", "warn"},
	pb.Risk_RISK_R2: {"Makes a change", "warn"},
	pb.Risk_RISK_R3: {"Makes a change", "warn"},
	pb.Risk_RISK_R4: {"Makes a dangerous change", "bad"},

	pb.LearningReviewStatus_LEARNING_REVIEW_STATUS_RUNNING:   {"", "busy"},
	pb.LearningReviewStatus_LEARNING_REVIEW_STATUS_COMPLETED: {"", "good"},
	pb.LearningReviewStatus_LEARNING_REVIEW_STATUS_FAILED:    {"", "bad"},
	pb.PersonaChangeStatus_PERSONA_CHANGE_STATUS_PENDING:     {"Needs a decision", "warn"},
	pb.PersonaChangeStatus_PERSONA_CHANGE_STATUS_APPROVED:    {"", "good"},
	pb.PersonaChangeStatus_PERSONA_CHANGE_STATUS_REJECTED:    {"", "bad"},
}

func badgeOf(status fmt.Stringer) badge {
	b := badges[status]
	return badge{cmp.Or(b.Text, capital(words.Phrase(status))), b.Tone}
}

// outcome is where a run stands, with a completed run's quality in place of its status.
type outcome struct {
	badge
	// Key names it in an address.
	Key     string
	status  pb.RunStatus
	quality pb.Quality
}

const completed = pb.RunStatus_RUN_STATUS_COMPLETED

var (
	endings = []outcome{
		{badge{"Accepted", "good"}, "accepted", completed, pb.Quality_QUALITY_ACCEPTED},
		{badge{"With caveats", "warn"}, "with_caveats", completed, pb.Quality_QUALITY_WITH_CAVEATS},
		{badge{"With gaps", "short"}, "with_gaps", completed, pb.Quality_QUALITY_WITH_GAPS},
		{badge{"Unverified", "unsure"}, "unverified", completed, pb.Quality_QUALITY_UNVERIFIED},
		{badge{"Failed", "bad"}, "failed", pb.RunStatus_RUN_STATUS_FAILED, 0},
		{badge{"Cancelled", "plain"}, "cancelled", pb.RunStatus_RUN_STATUS_CANCELLED, 0},
	}
	outcomes = append([]outcome{
		{badge{"Working", "busy"}, "running", pb.RunStatus_RUN_STATUS_RUNNING, 0},
		{badge{"Needs an answer", "warn"}, "waiting_input", pb.RunStatus_RUN_STATUS_WAITING_INPUT, 0},
		{badge{"Needs approval", "warn"}, "waiting_approval", pb.RunStatus_RUN_STATUS_WAITING_APPROVAL, 0},
	}, endings...)
)

func outcomeOf(status pb.RunStatus, quality pb.Quality) outcome {
	if i := slices.IndexFunc(outcomes, func(o outcome) bool { return o.status == status && o.quality == quality }); i >= 0 {
		return outcomes[i]
	}
	return outcome{badge: badgeOf(status)}
}
