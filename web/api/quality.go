package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader/quality"
	"shipgrade/views"
	"shipgrade/web/app"
)

// SendIteration replies with an iteration and its link, or passes its error on.
func SendIteration(c echo.Context, status int, r *quality.Result, err error) error {
	if ctx := c.Request().Context(); err == nil {
		r.URL = views.Absolute(ctx, views.QualityURL(ctx, r.ID))
	}
	return reply(c, status, r, err)
}

func (h handlers) submitIteration(c echo.Context) error {
	ctx, by := asked(c)
	in, retry, err := retriable[app.IterationInput](c)
	if err != nil {
		return err
	}
	r, err := h.app.SubmitIteration(ctx, by, in, retry)
	return SendIteration(c, http.StatusCreated, r, err)
}

func (h handlers) iteration(c echo.Context) error {
	ctx, by := asked(c)
	r, err := h.app.Iteration(ctx, by, c.Param("id"))
	return SendIteration(c, http.StatusOK, r, err)
}

func (h handlers) issues(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[app.IssueQuery](c)
	if err != nil {
		return err
	}
	page, err := h.app.Issues(ctx, by, c.Param("id"), q)
	return reply(c, http.StatusOK, struct {
		Issues []db.Issue `json:"issues"`
		Next   *string    `json:"next"`
	}{page.Items, next(page.Next)}, err)
}

func (h handlers) withdrawIteration(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[app.WithdrawInput](c)
	if err != nil {
		return err
	}
	r, err := h.app.WithdrawIteration(ctx, by, c.Param("id"), in)
	return SendIteration(c, http.StatusOK, r, err)
}

func (h handlers) restoreIteration(c echo.Context) error {
	ctx, by := asked(c)
	r, err := h.app.RestoreIteration(ctx, by, c.Param("id"))
	return SendIteration(c, http.StatusOK, r, err)
}

func (h handlers) runs(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[app.RunQuery](c)
	if err != nil {
		return err
	}
	page, err := h.app.Runs(ctx, by, q)
	return reply(c, http.StatusOK, struct {
		Runs []quality.Run `json:"runs"`
		Next *string       `json:"next"`
	}{page.Items, next(page.Next)}, err)
}

func (h handlers) timeline(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[app.TimelineQuery](c)
	if err != nil {
		return err
	}
	t, err := h.app.Timeline(ctx, by, c.Param("id"), q)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, struct {
		*quality.Timeline
		Next *string `json:"next"`
	}{t, next(t.Next)}, nil)
}

func (h handlers) addNote(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[app.NoteInput](c)
	if err != nil {
		return err
	}
	note, err := h.app.AddNote(ctx, by, c.Param("id"), in)
	return reply(c, http.StatusCreated, note, err)
}

func (h handlers) finishRun(c echo.Context) error {
	ctx, by := asked(c)
	run, err := h.app.FinishRun(ctx, by, c.Param("id"))
	return reply(c, http.StatusOK, run, err)
}

func (h handlers) leaderboard(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[app.LeaderboardQuery](c)
	if err != nil {
		return err
	}
	board, err := h.app.Leaderboard(ctx, by, q)
	return reply(c, http.StatusOK, struct {
		Leaderboard []quality.Standing `json:"leaderboard"`
	}{board}, err)
}

func (h handlers) previewQuality(c echo.Context) error {
	ctx, by := asked(c)
	draft, q, err := previewRequest(c)
	if err != nil {
		return err
	}
	rows, err := h.app.PreviewQuality(ctx, by, c.Param("name"), draft, q)
	return reply(c, http.StatusOK, struct {
		Headline   string               `json:"headline"`
		Iterations []quality.PreviewRow `json:"iterations"`
	}{quality.PreviewHeadline(rows), rows}, err)
}
