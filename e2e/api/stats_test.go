package api

import (
	"time"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// fortnight holds every run that a test makes, even at midnight.
var fortnight = &pb.GetStatsRequest{
	FirstDay: time.Now().AddDate(0, 0, -7).Format(time.DateOnly), LastDay: time.Now().AddDate(0, 0, 6).Format(time.DateOnly),
}
