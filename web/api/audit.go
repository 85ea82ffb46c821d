package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/web/app"
)

func (h handlers) audit(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[app.HistoryQuery](c)
	if err != nil {
		return err
	}
	page, err := h.app.AuditLog(ctx, by, q)
	return reply(c, http.StatusOK, struct {
		Events []db.Event `json:"events"`
		Next   *string    `json:"next"`
	}{page.Items, next(page.Next)}, err)
}
