package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/grader"
	"shipgrade/web/app/acceptances"
)

func (h handlers) accept(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[acceptances.Input](c)
	if err != nil {
		return err
	}
	made, err := h.app.Acceptances.Accept(ctx, by, c.Param("id"), in)
	linked(c, made.Report)
	return reply(c, http.StatusCreated, made, err)
}

// acceptEffect takes the same body as accept, so that one can be tried and then sent.
func (h handlers) acceptEffect(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[acceptances.Input](c)
	if err != nil {
		return err
	}
	effect, err := h.app.Acceptances.Effect(ctx, by, c.Param("id"), in.Choice)
	return reply(c, http.StatusOK, effect, err)
}

func (h handlers) ledger(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[acceptances.LedgerQuery](c)
	if err != nil {
		return err
	}
	page, err := h.app.Acceptances.Ledger(ctx, by, q)
	return reply(c, http.StatusOK, struct {
		Acceptances []acceptances.LedgerEntry `json:"acceptances"`
		Next        *string                   `json:"next"`
	}{page.Items, next(page.Next)}, err)
}

type oneAcceptance struct {
	Acceptance grader.Acceptance `json:"acceptance"`
}

func (h handlers) extend(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[acceptances.ExtendInput](c)
	if err != nil {
		return err
	}
	a, err := h.app.Acceptances.Extend(ctx, by, c.Param("id"), in)
	return reply(c, http.StatusOK, oneAcceptance{a}, err)
}

func (h handlers) reopen(c echo.Context) error {
	ctx, by := asked(c)
	a, err := h.app.Acceptances.Reopen(ctx, by, c.Param("id"))
	return reply(c, http.StatusOK, oneAcceptance{a}, err)
}
