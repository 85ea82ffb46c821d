package e2e

import (
	"maps"
	"net/http"
	"net/url"
	"strings"

	"shipgrade/web/once"

	"github.com/PuerkitoBio/goquery"
)

// A pageForm is a form on a page. It is filled in and sent as a browser would: only what the page
// renders, and has not disabled, can be set or is sent.
type pageForm struct {
	client *client
	form   *goquery.Selection
}

// open gets a page and returns its one form that the selector picks.
func (c *client) open(path, selector string) *pageForm {
	c.site.t.Helper()
	return c.formOn(c.page(path), selector)
}

func (c *client) formOn(page *goquery.Document, selector string) *pageForm {
	c.site.t.Helper()
	form := page.Find(selector)
	if form.Length() != 1 || !form.Is("form") {
		c.site.t.Fatalf("%q picks %d elements, want one form, in %.2000q", selector, form.Length(), text(page.Find("main")))
	}
	return &pageForm{client: c, form: form}
}

func (s *pageForm) controls() *goquery.Selection {
	return s.form.Find("input[name], select[name], textarea[name]").Not("[disabled], fieldset[disabled] *")
}

// set types into fields, given as names and values in pairs. A checkbox takes "true" or "false".
func (s *pageForm) set(pairs ...string) *pageForm {
	t := s.client.site.t
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		name, value := pairs[i], pairs[i+1]
		switch control := s.controls().Filter(`[name="` + name + `"]`).Not("[type=hidden], [readonly]"); {
		case control.Length() != 1:
			t.Fatalf("the form has %d fields named %q that can be set, want one", control.Length(), name)
		case control.Is("select"):
			if control.Find("option").RemoveAttr("selected").Filter(`[value="`+value+`"]`).SetAttr("selected", "").Length() != 1 {
				t.Fatalf("%s does not offer %q", name, value)
			}
		case control.Is("textarea"):
			control.SetText(value)
		case !control.Is("[type=checkbox]"):
			control.SetAttr("value", value)
		case value == "true":
			control.SetAttr("checked", "")
		default:
			control.RemoveAttr("checked")
		}
	}
	return s
}

// tick checks the boxes that have these values.
func (s *pageForm) tick(values ...string) *pageForm {
	s.client.site.t.Helper()
	for _, value := range values {
		if s.controls().Filter(`[type=checkbox][value="`+value+`"]`).SetAttr("checked", "").Length() != 1 {
			s.client.site.t.Fatalf("the form has no box for %q", value)
		}
	}
	return s
}

// values returns what the form holds, less the key that each page gives it anew.
func (s *pageForm) values() url.Values {
	values := s.sent()
	maps.DeleteFunc(values, func(name string, _ []string) bool { return once.IsKey(name) })
	return values
}

func (s *pageForm) sent() url.Values {
	values := url.Values{}
	for _, control := range s.controls().Not("[type=checkbox]:not([checked])").EachIter() {
		value := control.AttrOr("value", "")
		if control.Is("select") {
			value = control.Find("option[selected]").AddSelection(control.Find("option")).First().AttrOr("value", "")
		} else if control.Is("textarea") {
			value = strings.ReplaceAll(control.Text(), "\n", "\r\n")
		}
		values.Add(control.AttrOr("name", ""), value)
	}
	return values
}

// press sends the form by the button whose text starts with label.
func (s *pageForm) press(label string) *reply {
	s.client.site.t.Helper()
	outside := s.form.Parents().Last().Find(`button[form="` + s.form.AttrOr("id", "") + `"]`)
	button := s.form.Find("button").AddSelection(outside).FilterFunction(func(_ int, b *goquery.Selection) bool { return strings.HasPrefix(text(b), label) })
	if button.Length() != 1 {
		s.client.site.t.Fatalf("want one button %q among %q", label, texts(s.form.Find("button")))
	}
	values, action := s.sent(), button.AttrOr("formaction", s.form.AttrOr("action", ""))
	if name, ok := button.Attr("name"); ok {
		values.Add(name, button.AttrOr("value", ""))
	}
	if s.form.AttrOr("method", "") == "post" {
		return s.sendTo(action, values)
	}
	address, err := url.Parse(action)
	check(s.client.site.t, err)
	return s.client.get(address.EscapedPath() + "?" + values.Encode())
}

func (s *pageForm) sendTo(path string, values url.Values) *reply {
	return s.client.do(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(values.Encode()))
}

// follow gets the page that the one link in a selection leads to.
func (c *client) follow(link *goquery.Selection) *goquery.Document {
	c.site.t.Helper()
	if link.Length() != 1 {
		c.site.t.Fatalf("want one link, have %q", attrs(link, "href"))
	}
	return c.visit(link.AttrOr("href", ""))
}

// visit gets an address, and fails unless the page holds the element that its fragment names.
func (c *client) visit(address string) *goquery.Document {
	c.site.t.Helper()
	path, fragment, _ := strings.Cut(address, "#")
	page := c.page(path)
	if fragment != "" && page.Find(`[id="`+fragment+`"]`).Length() != 1 {
		c.site.t.Errorf("%s: nothing has the id %q", path, fragment)
	}
	return page
}

// land follows a form's redirect.
func (c *client) land(r *reply) *goquery.Document {
	c.site.t.Helper()
	path, _, _ := strings.Cut(r.redirect(), "#")
	return c.page(path)
}

// beside returns the problems in the notes that a field names as its description.
func beside(page *goquery.Document, name string) string {
	notes := page.Find(`[name="`+name+`"][aria-invalid=true]`).AttrOr("aria-describedby", "none")
	return text(page.Find(`[id="` + notes + `"] [data-invalid="` + name + `"]`))
}

func alert(page *goquery.Document) string { return text(page.Find("[role=alert]")) }
