package web

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/views/adminview"
	"shipgrade/views/links"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/notify"
)

func (s *Server) webhooksPage(c echo.Context) error {
	return s.showWebhooks(c, blankWebhook(), nil, nil)
}

func blankWebhook() ui.Form {
	return ui.Form{Values: url.Values{"verdict_changed": {"true"}, "acceptance_ending": {"true"}}}
}

func (s *Server) showWebhooks(c echo.Context, form ui.Form, secret *adminview.Secret, formErr error) error {
	hooks, err := s.app.Webhooks.List(caller(c))
	if err != nil {
		return err
	}
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	v := &adminview.Webhooks{
		Services: services, Form: form, Secret: secret, ReminderDays: notify.ReminderDays, Linked: s.app.PublicURL() != "",
		List: convertAll(hooks, func(w notify.WebhookState) adminview.WebhookState {
			return adminview.WebhookState{Webhook: adminview.Webhook(w.Webhook), Last: (*adminview.Delivery)(w.Last), Failing: (*adminview.Delivery)(w.Failing)}
		}),
	}
	return show(c, &v.Form, formErr, adminview.WebhooksPage(v))
}

func (s *Server) createWebhook(c echo.Context, in notify.WebhookInput, form ui.Form) error {
	ctx, by := caller(c)
	w, err := s.app.Webhooks.Create(ctx, by, in)
	if err != nil {
		form.Values.Del("url") // a secret is not sent back, as a password is not
		return s.showWebhooks(c, form, nil, err)
	}
	return s.showWebhooks(c, blankWebhook(), &adminview.Secret{
		Lead: "Messages to " + w.Name + " are signed with this secret. It is not shown again. Slack does not need it.", Text: w.Secret,
	}, nil)
}

func (s *Server) deliveriesPage(c echo.Context, q app.HistoryQuery) error {
	ctx, by := caller(c)
	log, err := s.app.Webhooks.Deliveries(ctx, by, c.Param("id"), q)
	if err != nil {
		return err
	}
	list := convertAll(log.Items, func(d db.Delivery) adminview.Delivery { return adminview.Delivery(d) })
	return render(c, http.StatusOK, adminview.DeliveriesPage(adminview.Webhook(log.Webhook), list, queryForm(c), log.Next))
}

func (s *Server) testWebhook(c echo.Context) error {
	ctx, by := caller(c)
	d, err := s.app.Webhooks.Test(ctx, by, c.Param("id"))
	if err != nil {
		return err
	}
	return seeOther(c, links.URL(ctx, "webhooks", d.WebhookID)+"#d-"+d.ID)
}

func (s *Server) resendWebhook(c echo.Context, in notify.ResendInput, _ ui.Form) error {
	ctx, by := caller(c)
	w, err := s.app.Webhooks.Resend(ctx, by, c.Param("id"), in)
	if err != nil {
		return err
	}
	return seeOther(c, links.URL(ctx, "webhooks", w.ID)+"#d-"+url.PathEscape(in.Delivery))
}

func (s *Server) deleteWebhook(c echo.Context) error {
	ctx, by := caller(c)
	if _, err := s.app.Webhooks.Delete(ctx, by, c.Param("id")); err != nil {
		return err
	}
	return seeOther(c, links.URL(ctx, "webhooks"))
}
