package configform

import (
	"errors"
	"net/url"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shipgrade/grader/config"
	"shipgrade/grader/fields"
)

func TestListsAreTypedOneEntryALine(t *testing.T) {
	draft, err := Read(config.Config{}, url.Values{
		"collection.ignored_paths": {" $.uptime \r\n\r\nGET /health $.version\r\n"},
		"collection.dependencies":  {"pay.test:443=payments\nstock.test = inventory"},
	})
	want := config.Collection{
		IgnoredPaths: []string{"$.uptime", "GET /health $.version"},
		Dependencies: map[string]string{"pay.test:443": "payments", "stock.test": "inventory"},
	}
	if diff := cmp.Diff(want, draft.Collection); err != nil || diff != "" {
		t.Errorf("error %v, collection (-want +got):\n%s", err, diff)
	}
}

func TestAWrongEntryIsReportedBesideItsList(t *testing.T) {
	for _, c := range []struct{ field, typed, want string }{
		{"collection.endpoint_templates", "/files/{name}\nfiles", "entry 2 must start with /"},
		{"collection.dependencies", "pay.test", "must name each host once, as host = name"},
		{"collection.dependencies", "pay.test = a\npay.test = b", "must name each host once, as host = name"},
	} {
		_, err := Read(config.Config{}, url.Values{c.field: {c.typed}})
		if problems, _ := errors.AsType[fields.Errors](err); problems.For(c.field) != c.want {
			t.Errorf("%q: got %v, want %q", c.typed, err, c.want)
		}
	}
}
