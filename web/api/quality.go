package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader/quality"
	"shipgrade/views"
	"shipgrade/web/app"
	"shipgrade/web/app/qualityruns"
	"shipgrade/web/wire"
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
	in, retry, err := retriable[wire.IterationInput](c)
	if err != nil {
		return err
	}
	r, err := h.app.Quality.Submit(ctx, by, in, retry)
	return SendIteration(c, http.StatusCreated, r, err)
}

func (h handlers) iteration(c echo.Context) error {
	ctx, by := asked(c)
	r, err := h.app.Quality.Iteration(ctx, by, c.Param("id"))
	return SendIteration(c, http.StatusOK, r, err)
}

func (h handlers) issues(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[qualityruns.IssueQuery](c)
	if err != nil {
		return err
	}
	page, err := h.app.Quality.Issues(ctx, by, c.Param("id"), q)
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
	r, err := h.app.Quality.Withdraw(ctx, by, c.Param("id"), in)
	return SendIteration(c, http.StatusOK, r, err)
}

func (h handlers) restoreIteration(c echo.Context) error {
	ctx, by := asked(c)
	r, err := h.app.Quality.Restore(ctx, by, c.Param("id"))
	return SendIteration(c, http.StatusOK, r, err)
}

func (h handlers) runs(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[qualityruns.RunQuery](c)
	if err != nil {
		return err
	}
	page, err := h.app.Quality.Runs(ctx, by, q)
	return reply(c, http.StatusOK, struct {
		Runs []quality.Run `json:"runs"`
		Next *string       `json:"next"`
	}{page.Items, next(page.Next)}, err)
}

func (h handlers) timeline(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[qualityruns.TimelineQuery](c)
	if err != nil {
		return err
	}
	t, err := h.app.Quality.Timeline(ctx, by, c.Param("id"), q)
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
	in, err := body[qualityruns.NoteInput](c)
	if err != nil {
		return err
	}
	note, err := h.app.Quality.AddNote(ctx, by, c.Param("id"), in)
	return reply(c, http.StatusCreated, note, err)
}

func (h handlers) finishRun(c echo.Context) error {
	ctx, by := asked(c)
	run, err := h.app.Quality.FinishRun(ctx, by, c.Param("id"))
	return reply(c, http.StatusOK, run, err)
}

func (h handlers) leaderboard(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[qualityruns.LeaderboardQuery](c)
	if err != nil {
		return err
	}
	board, err := h.app.Quality.Leaderboard(ctx, by, q)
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
	rows, err := h.app.Configs.PreviewQuality(ctx, by, c.Param("name"), draft, q)
	return reply(c, http.StatusOK, struct {
		Headline   string               `json:"headline"`
		Iterations []quality.PreviewRow `json:"iterations"`
	}{quality.PreviewHeadline(rows), rows}, err)
}
