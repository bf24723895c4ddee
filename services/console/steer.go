package console

import (
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// confirmPage asks before something is done to a run.
func confirmPage(name, title string) handler {
	return func(v *visit) error {
		res, err := v.GetRun(v.ctx, &pb.GetRunRequest{RunId: v.id()})
		if err != nil {
			return err
		}
		return v.show(page{name: name, Title: title, Section: "/runs", Page: res.Run})
	}
}

func answer(v *visit) error {
	req := &pb.AnswerRunRequest{RunId: v.id(), Task: v.field("task"), AcceptGap: v.field("gap") != ""}
	if !req.AcceptGap {
		req.Answer = v.field("answer")
	}
	if _, err := v.AnswerRun(v.ctx, req); err != nil {
		return err
	}
	return v.goBack("answered")
}

func cancel(v *visit) error {
	if _, err := v.CancelRun(v.ctx, &pb.CancelRunRequest{RunId: v.id(), Reason: v.field("reason")}); err != nil {
		return err
	}
	return v.goTo("/runs/"+v.id(), "cancelled")
}

func retry(v *visit) error {
	res, err := v.RetryRun(v.ctx, &pb.RetryRunRequest{RunId: v.id(), Tasks: v.r.PostForm["task"], Note: v.field("note"), IdempotencyKey: v.idempotencyKey()})
	if err != nil {
		return err
	}
	return v.goTo("/runs/"+res.Run.Id, "")
}

func erase(v *visit) error {
	res, err := v.DeleteRun(v.ctx, &pb.DeleteRunRequest{RunId: v.id()})
	if err != nil {
		return err
	}
	if len(res.DependentRunIds) > 0 {
		return v.goTo("/runs", "outlived")
	}
	return v.goTo("/runs", "deleted")
}
