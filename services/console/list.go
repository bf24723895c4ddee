package console

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func runsPage(v *visit) error {
	req, err := runFilter(v.r.URL.Query())
	if err != nil {
		return err
	}
	res, err := v.ListRuns(v.ctx, req)
	if err != nil {
		return err
	}
	teams, err := v.teams()
	if err != nil {
		return err
	}
	names := []string{}
	for _, t := range teams {
		names = append(names, t.Name)
	}
	if req.Team != "" && !slices.Contains(names, req.Team) { // one that is no longer on offer
		names = append(names, req.Team)
	}
	filtered := req.Status != 0 || req.Team != "" || req.SubmittedBy != "" || req.CreatedAfter != nil || req.CreatedBefore != nil
	return v.show(page{name: "runs", Title: "Runs", Section: "/runs", Polls: req.PageToken == "", Page: struct {
		Runs     []*pb.Run
		Pager    pager
		Filter   url.Values
		Filtered bool
		Outcomes []outcome
		Teams    []string
	}{res.Runs, v.pager(res.NextPageToken), v.r.URL.Query(), filtered, outcomes, names}})
}

// runFilter reads the list's query. Its days are UTC, as those of the charts are, and both ends are included.
func runFilter(query url.Values) (*pb.ListRunsRequest, error) {
	req := &pb.ListRunsRequest{Team: query.Get("team"), SubmittedBy: strings.TrimSpace(query.Get("by")), PageSize: rowsPerPage, PageToken: query.Get("page")}
	if key := query.Get("status"); key != "" {
		i := slices.IndexFunc(outcomes, func(o outcome) bool { return o.Key == key })
		if i < 0 {
			return nil, refusal{http.StatusBadRequest, "There is no such status. Choose one from the list of runs."}
		}
		req.Status, req.Quality = outcomes[i].status, outcomes[i].quality
	}
	var err error
	if req.CreatedAfter, err = midnight(query.Get("from"), 0); err == nil {
		req.CreatedBefore, err = midnight(query.Get("to"), 1)
	}
	return req, err
}

// midnight is the start of the day that comes some days after the one written, or nil if none is.
func midnight(written string, daysLater int) (*timestamppb.Timestamp, error) {
	if written == "" {
		return nil, nil
	}
	day, err := time.Parse(time.DateOnly, written)
	if err != nil {
		return nil, refusal{http.StatusBadRequest, "Write a day like 2026-03-12."}
	}
	return timestamppb.New(day.AddDate(0, 0, daysLater)), nil
}
