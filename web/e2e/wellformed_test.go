package e2e

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/html"
)

// injected leaves an element or an attribute behind wherever it is not escaped.
const injected = `"'></textarea></title><b data-injected>`

// malformed says how a reply departs from its content type, or leads off the site.
func (r *reply) malformed() error {
	to := strings.ReplaceAll(r.header.Get("Location"), `\`, "/")
	switch kind := r.header.Get("Content-Type"); {
	case r.status/100 == 3 && (!strings.HasPrefix(to, "/") || strings.HasPrefix(to, "//")):
		return fmt.Errorf("it leads to %q", to)
	case r.header.Get("Content-Encoding") != "":
	case strings.Contains(kind, "html"), strings.Contains(kind, "svg"):
		return malformedMarkup(r.body)
	case strings.Contains(kind, "json") && !jsontext.Value(r.body).IsValid():
		return errors.New("it is not JSON")
	case strings.Contains(kind, "csv"):
		_, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(r.body, "\ufeff"))).ReadAll()
		return err
	}
	return nil
}

// malformedMarkup is stricter than a browser, which would mend the page and so hide a break.
func malformedMarkup(page string) error {
	var open []string
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case slices.ContainsFunc(token.Attr, isInjected):
			return fmt.Errorf("text became markup in %s", token)
		case token.Type == html.StartTagToken && !slices.Contains([]string{"br", "col", "hr", "img", "input", "link", "meta", "wbr"}, token.Data):
			open = append(open, token.Data)
		case token.Type != html.EndTagToken:
		case len(open) == 0 || open[len(open)-1] != token.Data:
			return fmt.Errorf("%s comes within %v", token, open)
		default:
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("%v are left open", open)
	}
	return nil
}

func isInjected(a html.Attribute) bool {
	return a.Key == "data-injected" || strings.HasPrefix(a.Key, "on") ||
		(a.Key == "href" || a.Key == "action") && strings.HasPrefix(strings.ToLower(strings.TrimSpace(a.Val)), "javascript:")
}

func TestUnescapedTextCountsAsMalformedMarkup(t *testing.T) {
	for _, page := range []string{`<p>%s</p>`, `<input value="%s">`, `<textarea>%s</textarea>`, `<title>%s</title>`} {
		check(t, malformedMarkup(fmt.Sprintf(page, html.EscapeString(injected))))
		if malformedMarkup(fmt.Sprintf(page, injected)) == nil {
			t.Errorf("%s passes with unescaped text", page)
		}
	}
}
