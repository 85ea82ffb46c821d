package web

import (
	"net/http"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/views"
	"shipgrade/web/app"
	"shipgrade/web/app/notify"
)

func (s *Server) webhooksPage(c echo.Context) error {
	return s.showWebhooks(c, blankWebhook(), nil, nil)
}

func blankWebhook() views.Form {
	return views.Form{Values: url.Values{"verdict_changed": {"true"}, "acceptance_ending": {"true"}}}
}

func (s *Server) showWebhooks(c echo.Context, form views.Form, secret *views.Secret, attempt error) error {
	hooks, err := s.app.Webhooks.List(asked(c))
	if err != nil {
		return err
	}
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	v := &views.Webhooks{
		Services: services, Form: form, Secret: secret, ReminderDays: notify.ReminderDays, Linked: s.app.PublicURL() != "",
		List: each(hooks, func(w notify.WebhookState) views.WebhookState {
			return views.WebhookState{Webhook: views.Webhook(w.Webhook), Last: (*views.Delivery)(w.Last)}
		}),
	}
	return show(c, &v.Form, attempt, func() templ.Component { return views.WebhooksPage(v) })
}

func (s *Server) createWebhook(c echo.Context) error {
	ctx, by := asked(c)
	var in notify.WebhookInput
	form, err := posted(c, &in)
	if err != nil {
		return err
	}
	w, err := s.app.Webhooks.Create(ctx, by, in)
	if err != nil {
		form.Values.Del("url") // a secret is not sent back, as a password is not
		return s.showWebhooks(c, form, nil, err)
	}
	return s.showWebhooks(c, blankWebhook(), &views.Secret{
		Lead: "Messages to " + w.Name + " are signed with this secret. It is not shown again. Slack does not need it.", Text: w.Secret,
	}, nil)
}

func (s *Server) deliveriesPage(c echo.Context) error {
	ctx, by := asked(c)
	var q app.HistoryQuery
	if err := fields.DecodeValues(c.QueryParams(), &q); err != nil {
		return err
	}
	log, err := s.app.Webhooks.Deliveries(ctx, by, c.Param("id"), q)
	if err != nil {
		return err
	}
	list := each(log.Items, func(d db.Delivery) views.Delivery { return views.Delivery(d) })
	return render(c, http.StatusOK, views.DeliveriesPage(views.Webhook(log.Webhook), list, views.Form{Values: c.QueryParams()}, log.Next))
}

func (s *Server) testWebhook(c echo.Context) error {
	ctx, by := asked(c)
	d, err := s.app.Webhooks.Test(ctx, by, c.Param("id"))
	if err != nil {
		return err
	}
	return seeOther(c, views.URL(ctx, "webhooks", d.WebhookID)+"#d-"+d.ID)
}

func (s *Server) deleteWebhook(c echo.Context) error {
	ctx, by := asked(c)
	if _, err := s.app.Webhooks.Delete(ctx, by, c.Param("id")); err != nil {
		return err
	}
	return seeOther(c, views.URL(ctx, "webhooks"))
}
