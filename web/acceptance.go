package web

import (
	"cmp"
	"maps"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"

	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/views/acceptview"
	"shipgrade/views/links"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
)

// suggestedDays is the term that the form offers, unless the policy allows less.
const suggestedDays = 14

func (s *Server) suggestedTerms(by app.Actor, policy grader.Policy) url.Values {
	return url.Values{"owner": {by.Name}, "until": {s.app.Now().AddDate(0, 0, min(suggestedDays, policy.MaxDays)).Format(time.DateOnly)}}
}

func (s *Server) acceptPage(c echo.Context, choice grader.Choice) error {
	return s.showAccept(c, choice, queryForm(c), nil)
}

// showAccept shows what a choice would change, with the reason if it or an attempt to confirm it was refused.
func (s *Server) showAccept(c echo.Context, choice grader.Choice, form ui.Form, formErr error) error {
	ctx, by := caller(c)
	effect, err := s.app.Acceptances.Effect(ctx, by, c.Param("id"), choice)
	if effect.Report == nil {
		return err
	}
	v := &acceptview.Accept{Report: effect.Report, Example: effect.Example, Form: form, Policy: effect.Policy}
	if err == nil {
		v.Effect = &acceptview.Effect{Match: effect.Match, Covers: effect.Covers, After: &effect.After, NextVerdict: effect.NextVerdict}
	} else if choice.Kind == grader.AcceptGlob && !form.Values.Has("glob") && isFieldError(err, "glob") {
		err = nil // the glob has not been asked for yet
	}
	if formErr == nil {
		maps.Copy(form.Values, s.suggestedTerms(by, effect.Policy))
	}
	return show(c, &v.Form, cmp.Or(formErr, err), acceptview.Page(v))
}

func (s *Server) accept(c echo.Context, in acceptances.Input, form ui.Form) error {
	ctx, by := caller(c)
	made, err := s.app.Acceptances.Accept(ctx, by, c.Param("id"), in)
	switch {
	case err != nil:
		return s.showAccept(c, in.Choice, form, err)
	case made.Acceptance.Family == "":
		return seeOther(c, links.Report(ctx, made.Report.ID))
	}
	return seeOther(c, links.Family(ctx, made.Report.ID, made.Acceptance.Family))
}

func (s *Server) showLedger(c echo.Context, form ui.Form, formErr error) error {
	ctx, by := caller(c)
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	var q acceptances.LedgerQuery
	if err := fields.DecodeValues(c.QueryParams(), &q); err != nil {
		return err
	}
	filter := queryForm(c)
	q.Show = cmp.Or(c.Param("id"), filter.Get("show"))
	if q.Sort == "" && cmp.Or(q.State, "live") == "live" {
		q.Sort = "ending"
	}
	filter.Values.Set("sort", cmp.Or(q.Sort, "newest"))
	filter.Values.Del("show")
	page, err := s.app.Acceptances.Ledger(ctx, by, q)
	v := &acceptview.Ledger{
		List: ui.List{Filter: filter, Services: services, Next: page.Next}, Refused: form, RefusedID: c.Param("id"),
		Entries: convertAll(page.Items, func(e acceptances.LedgerEntry) acceptview.LedgerEntry { return acceptview.LedgerEntry(e) }),
	}
	if err != nil {
		return show(c, &v.Filter, err, acceptview.LedgerPage(v))
	}
	return show(c, &v.Refused, formErr, acceptview.LedgerPage(v))
}

func (s *Server) backToLedger(c echo.Context, form ui.Form, err error) error {
	if err != nil {
		return s.showLedger(c, form, err)
	}
	query := c.QueryParams()
	query.Set("show", c.Param("id"))
	return seeOther(c, links.WithQuery(links.URL(c.Request().Context(), "acceptances"), query)+"#a-"+c.Param("id"))
}

func (s *Server) reopen(c echo.Context) error {
	ctx, by := caller(c)
	_, err := s.app.Acceptances.Reopen(ctx, by, c.Param("id"))
	return s.backToLedger(c, ui.Form{}, err)
}

func (s *Server) extend(c echo.Context) error {
	ctx, by := caller(c)
	var in acceptances.ExtendInput
	form, err := readForm(c, &in)
	if err == nil {
		_, err = s.app.Acceptances.Extend(ctx, by, c.Param("id"), in)
	}
	return s.backToLedger(c, form, err)
}
