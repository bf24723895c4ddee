package learning

import (
	"fmt"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func name(value fmt.Stringer, prefix string) string {
	return strings.ToLower(strings.TrimPrefix(value.String(), prefix))
}

// ActionName is an action as models and people write it.
func ActionName(action pb.LessonAction) string { return name(action, "LESSON_ACTION_") }

// ReviewStatusName is a review's status as people write it.
func ReviewStatusName(status pb.LearningReviewStatus) string {
	return name(status, "LEARNING_REVIEW_STATUS_")
}
