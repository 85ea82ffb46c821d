package pipeline

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"shipgrade/cmd/internal/cli/progress"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/wire"
)

const heartbeatEvery = time.Second

// A runningReport is a run that has begun. On a server it is Still grading.
type runningReport struct {
	*replaySession
	id string
	// stopHeartbeat is nil without a server.
	stopHeartbeat func()
}

func (p *replaySession) begin() (*runningReport, error) {
	r, server := &runningReport{replaySession: p}, p.to.server
	if server == nil {
		return r, nil
	}
	in := &wire.SubmitInput{Labels: p.to.labels, Target: *p.to.target}
	if len(p.reports) > 0 {
		in.RerunOf = p.reports[len(p.reports)-1].ID
	}
	// An interrupt now would leave a report that no one knows to end.
	report, err := server.Submit(context.WithoutCancel(p.console.Ctx), in)
	if err != nil {
		return nil, err
	}
	if len(p.reports) == 0 {
		p.to.noteNewService(p.console)
	}
	p.console.Notef("%s: %s", report.Readiness.Verdict.Label(), report.URL)
	ctx, cancel := context.WithCancel(p.console.Ctx)
	stop := progress.Every(heartbeatEvery, func() {
		// A lost one costs nothing, and whatever lasts will be heard of at the finish.
		_ = server.Heartbeat(ctx, report.ID, p.progress())
	})
	r.id, r.stopHeartbeat = report.ID, func() {
		cancel()
		stop()
	}
	return r, nil
}

// finish ends the report with its evidence, or else with the failure.
func (r *runningReport) finish(collected grader.Evidence, failure error) (*report.Report, error) {
	in := &wire.FinishInput{Status: report.Completed, Evidence: collected}
	if r.console.Ctx.Err() != nil {
		in = &wire.FinishInput{Status: report.Canceled}
	} else if failure != nil {
		in = &wire.FinishInput{Status: report.Error, Error: failure.Error()}
	}
	if r.to.server == nil {
		return r.gradeLocally(in)
	}
	r.stopHeartbeat()
	ctx := context.WithoutCancel(r.console.Ctx) // a second interrupt ends the process
	rep, err := r.to.server.Finish(ctx, r.id, in)
	if refused, isRefusal := errors.AsType[wire.Problem](err); isRefusal && in.Status == report.Completed && refused.Status != http.StatusConflict {
		// The report must not stay Still grading.
		_, _ = r.to.server.Finish(ctx, r.id, &wire.FinishInput{Status: report.Error, Error: refused.Detail})
	}
	if err != nil {
		return nil, errors.Join(failure, fmt.Errorf("the report %s could not be finished: %w", r.id, err))
	}
	return rep, nil
}

func (r *runningReport) gradeLocally(in *wire.FinishInput) (*report.Report, error) {
	if in.Status != report.Completed {
		return &report.Report{
			Header: report.Header{Status: in.Status}, Evidence: grader.Evidence{Measurements: &grader.Measurements{}}, Readiness: report.Ended(in.Status, in.Error),
		}, nil
	}
	input := grader.Input{Settings: r.to.config().Settings()}
	for _, earlier := range r.reports {
		input.History.Reruns = append(input.History.Reruns, grader.RecordedLetters(earlier.Readiness.Marks()))
	}
	return unstoredReport(input, in.Evidence)
}
