package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/views/adminview"
	"shipgrade/views/ui"
	"shipgrade/web/app"
)

func (s *Server) auditPage(c echo.Context) error {
	ctx, by := asked(c)
	var q app.HistoryQuery
	if err := fields.DecodeValues(c.QueryParams(), &q); err != nil {
		return err
	}
	page, err := s.app.AuditLog(ctx, by, q)
	if err != nil {
		return err
	}
	events := each(page.Items, func(e db.Event) adminview.AuditEvent { return adminview.AuditEvent(e) })
	return render(c, http.StatusOK, adminview.AuditPage(events, ui.Form{Values: c.QueryParams()}, page.Next))
}
