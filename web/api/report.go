package api

import (
	"bufio"
	"errors"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/views"
	"shipgrade/web/app"
	"shipgrade/web/app/reports"
	"shipgrade/web/wire"
)

func linked(c echo.Context, r *report.Report) *report.Report {
	if r != nil {
		ctx := c.Request().Context()
		r.URL = views.Absolute(ctx, views.ReportURL(ctx, r.ID))
	}
	return r
}

// SendCreated replies with a new report, or passes its error on.
func SendCreated(c echo.Context, r *report.Report, err error) error {
	return reply(c, http.StatusCreated, linked(c, r), err)
}

func (h handlers) submit(c echo.Context) error {
	ctx, by := asked(c)
	in, retry, err := retriable[wire.SubmitInput](c, grader.StrictMeasurements())
	if err != nil {
		return err
	}
	r, err := h.app.Grading.Submit(ctx, by, in, retry)
	return SendCreated(c, r, err)
}

func (h handlers) finish(c echo.Context) error {
	ctx, by := asked(c)
	in, retry, err := retriable[wire.FinishInput](c, grader.StrictMeasurements())
	if err != nil {
		return err
	}
	r, err := h.app.Grading.Finish(ctx, by, c.Param("id"), in, retry)
	return reply(c, http.StatusOK, linked(c, r), err)
}

func (h handlers) heartbeat(c echo.Context) error {
	ctx, by := asked(c)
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

func (h handlers) reanalyze(c echo.Context) error {
	ctx, by := asked(c)
	r, err := h.app.Grading.Reanalyze(ctx, by, c.Param("id"))
	return reply(c, http.StatusOK, linked(c, r), err)
}

func (h handlers) report(c echo.Context) error {
	ctx, by := asked(c)
	r, err := h.app.Reports.Get(ctx, by, c.Param("id"))
	return reply(c, http.StatusOK, linked(c, r), err)
}

func (h handlers) reports(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[reports.Query](c)
	if err != nil {
		return err
	}
	page, err := h.app.Reports.List(ctx, by, q)
	for _, r := range page.Items {
		linked(c, r)
	}
	return reply(c, http.StatusOK, struct {
		Reports []*report.Report `json:"reports"`
		Next    *string          `json:"next"`
	}{page.Items, next(page.Next)}, err)
}

func (h handlers) withdraw(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[app.WithdrawInput](c)
	if err != nil {
		return err
	}
	r, err := h.app.Grading.Withdraw(ctx, by, c.Param("id"), in)
	return reply(c, http.StatusOK, linked(c, r), err)
}

func (h handlers) restore(c echo.Context) error {
	ctx, by := asked(c)
	r, err := h.app.Grading.Restore(ctx, by, c.Param("id"))
	return reply(c, http.StatusOK, linked(c, r), err)
}

func (h handlers) grades(c echo.Context) error {
	ctx, by := asked(c)
	r, err := h.app.Reports.Readiness(ctx, by, c.Param("id"))
	return reply(c, http.StatusOK, struct {
		Grades []db.GradeEntry `json:"grades"`
	}{r.Grades}, err)
}

func (h handlers) family(c echo.Context) error {
	ctx, by := asked(c)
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

func (h handlers) compare(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[reports.CompareQuery](c)
	if err != nil {
		return err
	}
	comparison, err := h.app.Reports.Compare(ctx, by, c.Param("id"), q)
	if err == nil {
		linked(c, comparison.From)
		linked(c, comparison.To)
	}
	return reply(c, http.StatusOK, comparison, err)
}
