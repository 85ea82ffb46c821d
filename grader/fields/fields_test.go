package fields_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"

	"shipgrade/grader/fields"
	"shipgrade/grader/testkit"
)

type Owner struct {
	Name string `json:"name" validate:"omitempty,name,max=5"`
}

type item struct {
	Title string   `json:"title" validate:"filled,line"`
	Price *float64 `json:"price,omitzero" validate:"omitnil,gt=0"`
}

type order struct {
	Owner
	Note  string          `json:"note,omitempty" validate:"text"`
	Items []item          `json:"items,omitempty" validate:"max=2,dive"`
	Extra map[string]item `json:"extra,omitempty" validate:"dive"`
	At    time.Time       `json:"at,omitzero"`
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[fields.Errors](err); !ok || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("want fields.Errors that start with %q, got %T: %v", want, err, err)
	}
}

func TestCheckNamesEachFieldByItsJSONPath(t *testing.T) {
	for want, o := range map[string]order{
		"name: may hold only letters, digits and . _ - (and not dots alone)": {Owner: Owner{Name: ".."}},
		"name: must be at most 5 characters":                                 {Owner: Owner{Name: "orders"}},
		"note: must be plain text":                                           {Note: "a\x00"},
		"items: must be at most 2 entries":                                   {Items: make([]item, 3)},
		"items.0.title: is required; items.1.title: must be one line":        {Items: []item{{Title: " "}, {Title: "a\nb"}}},
		"extra.gift.price: must be more than 0":                              {Extra: map[string]item{"gift": {Title: "a", Price: new(0.0)}}},
	} {
		wantRefusal(t, fields.Check(o).Err(), want)
		wantRefusal(t, fields.Check(&o).Err(), want)
	}
	if err := fields.Check(order{Owner: Owner{Name: "a.b-_"}, Note: "a\nb"}).Err(); err != nil {
		t.Error(err)
	}
}

func TestCheckKeepsTheWholePathInAStructWithNoName(t *testing.T) {
	wantRefusal(t, fields.Check(struct {
		Item item `json:"item"`
	}{}).Err(), "item.title: is required")
}

func TestDecodeJSONIsStrict(t *testing.T) {
	for text, want := range map[string]string{
		`{"Name": "a"}`:                  "Name: unknown key; the keys here are name, note, items, extra, at",
		`{"name": "a", "name": "b"}`:     "name: is given twice",
		`{"items": [{"price": "dear"}]}`: "items.0.price: must be a number",
		`{"items": {}}`:                  "items: must be a list",
		`{"at": "2026-10-24"}`:           "at: must be a time with its zone",
		`{"items": [`:                    "items: the JSON is cut short after 11 bytes",
		``:                               "the JSON is cut short after 0 bytes",
		`{} {}`:                          "broken JSON at byte 3",
		`[]`:                             "must be an object",
	} {
		wantRefusal(t, fields.DecodeJSON(strings.NewReader(text), new(order)), want)
	}
}

func TestAFailedReadIsNotTheInputsFault(t *testing.T) {
	broken := errors.New("too large")
	if err := fields.DecodeJSON(iotest.ErrReader(broken), new(order)); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestYAMLMayUseAliasesMergesAndClosingMarks(t *testing.T) {
	var got order
	testkit.Must(t, fields.DecodeDocument([]byte("---\nname: off\nitems:\n- &a {title: no, price: 2}\n- {<<: *a, price: ''}\n---\n"), &got))
	want := order{Owner: Owner{Name: "off"}, Items: []item{{Title: "no", Price: new(2.0)}, {Title: "no"}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestYAMLIsAsStrictAsJSON(t *testing.T) {
	for text, want := range map[string]string{
		"extra: {a: {}, a: {}}":      "extra.a: is given twice",
		"extra: {1: {}}":             "extra.1: a key must be text",
		"items: [{price: -.inf}]":    "items.0.price: must be a finite number",
		"items: [{price: .NaN}]":     "items.0.price: must be a finite number",
		"name: a\n---\nnote: b":      "it holds more than one YAML document",
		"name: a\n---\n---\nnote: b": "it holds more than one YAML document",
		"# nothing yet\n":            "it is empty",
		"---\n":                      "it is empty",
		"null":                       "it is empty",
		"name: a\nitems: [":          "broken YAML: line 2",
		"words":                      "must be an object",
	} {
		wantRefusal(t, fields.DecodeDocument([]byte(text), new(order)), want)
	}
}

func TestAliasesCannotBlowADocumentUp(t *testing.T) {
	nested := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 10; i++ {
		nested += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	repeated := "note: &a " + strings.Repeat("x", 10_000) + "\nitems: [" + strings.Repeat("{title: *a}, ", 200) + "]"
	for _, text := range []string{nested, repeated, "items: &a [*a]", "extra: &a {<<: *a}"} {
		wantRefusal(t, fields.DecodeDocument([]byte(text), new(order)), "it is too large or too deeply nested")
	}
}

func TestEncodeYAMLQuotesTextThatLooksLikeANumber(t *testing.T) {
	got, err := fields.EncodeYAML(order{Owner: Owner{Name: "007"}, Items: []item{{Title: "a", Price: new(1.5)}}})
	if want := "name: \"007\"\nitems:\n  - title: a\n    price: 1.5\n"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAThoroughlyWrongInputGetsAShortReply(t *testing.T) {
	var problems fields.Errors
	for i := range 500 {
		problems.Addf("n", "is %d", i)
	}
	if len(problems) != 50 || problems.For("n") != "is 0" || problems.For("m") != "" {
		t.Errorf("got %d problems, the first %q", len(problems), problems.For("n"))
	}
}
