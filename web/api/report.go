package api

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/grader/whatif"
	"shipgrade/views/links"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/reports"
	"shipgrade/web/wire"
)

func linkReport(c echo.Context, r *report.Report) *report.Report {
	if r != nil {
		ctx := c.Request().Context()
		r.URL = links.Absolute(ctx, links.Report(ctx, r.ID))
	}
	return r
}

// CreatedReport replies with a new report.
func CreatedReport(c echo.Context, r *report.Report) error { return replyCreated(c, linkReport(c, r)) }

func sendReport(c echo.Context, r *report.Report) error { return replyOK(c, linkReport(c, r)) }

func sendReports(c echo.Context, p app.Page[*report.Report]) error {
	for _, r := range p.Items {
		linkReport(c, r)
	}
	return page[*report.Report]("reports")(c, p)
}

func sendGrades(c echo.Context, r reports.Readiness) error {
	return under[[]db.GradeEntry]("grades")(c, r.Grades)
}

func sendComparison(c echo.Context, comparison *whatif.Comparison) error {
	linkReport(c, comparison.From)
	linkReport(c, comparison.To)
	return replyOK(c, comparison)
}

func sendAccepted(c echo.Context, made acceptances.Accepted) error {
	linkReport(c, made.Report)
	return replyCreated(c, made)
}

// choice reads the same body as a new acceptance, so that one can be tried and then sent.
func choice(c echo.Context) (grader.Choice, error) {
	in, err := body[acceptances.Input](c)
	return in.Choice, err
}

func (h handlers) finish(c echo.Context) error {
	return submit(func(ctx context.Context, by app.Actor, in *wire.FinishInput, retry app.Retry) (*report.Report, error) {
		return h.app.Grading.Finish(ctx, by, c.Param("id"), in, retry)
	}, sendReport, grader.StrictMeasurements())(c)
}

func (h handlers) heartbeat(c echo.Context) error {
	ctx, by := caller(c)
	var in wire.HeartbeatInput
	// The body is optional.
	text := bufio.NewReader(c.Request().Body)
	if _, err := text.Peek(1); !errors.Is(err, io.EOF) {
		if err := fields.DecodeJSON(text, &in); err != nil {
			return err
		}
	}
	if err := h.app.Grading.Heartbeat(ctx, by, c.Param("id"), in); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (h handlers) family(c echo.Context) error {
	ctx, by := caller(c)
	q, err := query[reports.FindingQuery](c)
	if err != nil {
		return err
	}
	detail, err := h.app.Reports.Family(ctx, by, c.Param("id"), grader.Family(c.Param("family")), q)
	return reply(c, http.StatusOK, struct {
		reports.FamilyDetail
		Next *string `json:"next"`
	}{detail, next(detail.Next)}, err)
}
