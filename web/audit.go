package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/views/adminview"
	"shipgrade/web/app"
)

func (s *Server) auditPage(c echo.Context, q app.HistoryQuery) error {
	ctx, by := caller(c)
	page, err := s.app.AuditLog(ctx, by, q)
	if err != nil {
		return err
	}
	events := convertAll(page.Items, func(e db.Event) adminview.AuditEvent { return adminview.AuditEvent(e) })
	return render(c, http.StatusOK, adminview.AuditPage(events, queryForm(c), page.Next))
}
