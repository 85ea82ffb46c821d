package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"shipgrade/grader/compare/internal/comparetest"
	"shipgrade/grader/config"
)

func TestBodiesAreComparedByValue(t *testing.T) {
	const form = " | Content-Type: application/x-www-form-urlencoded"
	check(t, []scenario{
		got("key order and spelling", `{"a":1.50,"b":"\u00e9","c":100,"d":-0}`, `{ "d":0.0, "c":1e2, "b":"é", "a":15e-1 }`, ""),
		got("integers past float64", `{"n":9007199254740993}`, `{"n":9007199254740992}`, "0 value_changed $.n"),
		got("a last decimal", `[0.10000000000000000001]`, `[0.1]`, "0 value_changed $[*]"),
		got("a number as a string", `{"n":1}`, `{"n":"1"}`, "0 type_changed $.n"),
		got("null is not absent", `{"n":null}`, `{}`, "0 field_missing $.n"),
		got("a new field", `{}`, `{"a b":{"c":1}}`, `0 field_added $["a b"]`),
		got("a new field, strictly", `{}`, `{"a":1}`, "0 unexpected_field $.a").under(config.Collection{Strict: true}),
		got("a repeated key", `{"a":1,"a":2}`, `{"a":1,"a":3}`, "0 value_changed $.a"),
		got("array order", `[1,2]`, `[2,1]`, "0 value_changed $[*]"),
		got("a longer list hides no change", `[{"a":1}]`, `[{"a":2},{"a":1}]`, "0 length_changed $; 0 value_changed $[*].a"),
		got("ids as keys are not in the field", `{"17":{"a":1},"<A>":{"a":1}}`, `{"17":{"a":2},"<A>":{"a":2}}`, "0 value_changed $.*.a"),
		got("text", "a<NL>b", "a<NL>c", "0 body_changed $"),
		got("JSON against text", `{}`, `<html>`, "0 body_changed $"),
		got("JSON with more after it", `{"a":1}<NL>{"a":2}`, `{"a":1}<NL>{"a":3}`, "0 body_changed $"),
		got("a body against none", `{}`, ``, "0 body_changed $"),
		got("binary", "\x89PNG\x01", "\x89PNG\x02", "0 body_changed $"),
		got("a form", "a=1&b=x+y"+form, "b=x%20y&a=2"+form, "0 value_changed $.a"),
		runs("a status", "GET /x => 200 1", "GET /x => 500 2", "0 status_changed 200 → 500"),
		runs("no answer", "GET /x => 200 1", "GET /x => 0 ?", "0 status_changed 200 → no response"),
	})
}

func ignoring(paths ...string) config.Collection {
	return config.Collection{IgnoredPaths: paths}
}

func TestAnIgnoredPathCoversItselfAndNoMore(t *testing.T) {
	const a, b = `{"l":[{"t":1},{"t":1}],"t":1}`, `{"l":[{"t":2},{"t":2}],"t":2}`
	check(t, []scenario{
		got("a member", a, b, "0 value_changed $.l[*].t").under(ignoring("$.t")),
		got("all elements", a, b, "0 value_changed $.t").under(ignoring("$.l[*].t")),
		got("one element", a, b, "0 value_changed $.l[*].t").under(ignoring("$.l[0]", "$['t']")),
		got("any depth", a, b, "").under(ignoring("$..t")),
		got("any depth, then a step", a, b, "0 value_changed $.t").under(ignoring("$..[*].t")),
		got("its endpoint", a, b, "").under(ignoring("GET /x/ $")),
		got("another endpoint", `1`, `2`, "0 value_changed $").under(ignoring("POST /x $")),
		got("presence", `{"a":1}`, `{"b":1}`, "").under(ignoring("$.*")),
		runs("a parameter's name", "GET /x/1 => 200 1", "GET /x/1 => 200 2", "").under(ignoring("GET /x/{name} $")),
		runs("never the status", "GET /x => 200", "GET /x => 404", "0 status_changed 200 → 404").under(ignoring("$")),
		runs("ids under it are still followed", `POST /x => 201 {"id":1}`+"\nGET /x/1 => 200", `POST /x => 201 {"id":7}`+"\nGET /x/7 => 200", "").under(ignoring("$.id")),
	})
}

func TestArrayOrderMayBeIgnored(t *testing.T) {
	anyOrder := config.Collection{IgnoreArrayOrder: true}
	var ours, theirs []string
	for i := range 3000 {
		ours = append(ours, fmt.Sprintf(`{"kind":"a","n":%d}`, i))
		theirs = append(theirs, fmt.Sprintf(`{"n":%d,"kind":"a","new":1}`, i))
	}
	slices.Reverse(theirs)
	nested := func(leaf string) string { return strings.Repeat("[0,", 60) + leaf + strings.Repeat("]", 60) }
	check(t, []scenario{
		got("nested", `[{"a":[1,2]},{"a":[3,4]}]`, `[{"a":[4,3]},{"a":[2,1]}]`, "").under(anyOrder),
		got("how often still counts", `[1,1,2]`, `[1,2,2]`, "0 value_changed $[*]").under(anyOrder),
		got("only the changed field is named", `[{"k":"a","v":1},{"k":"b","v":2}]`, `[{"k":"b","v":2},{"k":"a","v":9}]`, "0 value_changed $[*].v").under(anyOrder),
		got("a missing element", `[1,2,3]`, `[3,1]`, "0 length_changed $").under(anyOrder),
		got("thousands with a new field", "["+strings.Join(ours, ",")+"]", "["+strings.Join(theirs, ",")+"]", "0 field_added $[*].new").under(anyOrder),
		got("deep nesting ends", nested("1"), nested("2"), "0 value_changed $"+strings.Repeat("[*]", 60)).under(anyOrder),
		runs("generated ids", each(`POST /x {"n":#} => 201 {"id":#}`, 1, 2)+`GET /x => 200 [{"id":1},{"id":2}]`,
			`POST /x {"n":1} => 201 {"id":8}`+"\n"+`POST /x {"n":2} => 201 {"id":9}`+"\n"+`GET /x => 200 [{"id":9},{"id":8}]`, "").under(anyOrder),
	})
}

func TestShownValuesHoldNoSecret(t *testing.T) {
	long := strings.Repeat("word ", 200)
	for _, c := range []struct{ recorded, replayed, want string }{
		{`{"state":"approved"}`, `{"state":"declined"}`, `"approved" "declined"`},
		{`{"password":"tulip"}`, `{"password":"daisy"}`, `[masked] [masked] (differs in the hidden part)`},
		{`{"credentials":{"pin":[1]}}`, `{"credentials":{"pin":[2]}}`, `[masked] [masked] (differs in the hidden part)`},
		{`{"a":{"password":"tulip"}}`, `{}`, `an object absent`},
		{`{"card":4111111111111111}`, `{"card":1}`, `[masked] 1`},
		{`{"ref":"k3j4h5g6f7d8s9a0q1w2"}`, `{"ref":"<A>"}`, `"k3j4…" "3f2b…"`},
		{`{"ref":"aB3-dE5_gH7-jK9_mN1-pQ"}`, `{"ref":null}`, `"aB3-…" null`},
		{`{"sku":"SKU1A7K42Q9X0031"}`, `{"sku":"SKU1A7K42Q9X0032"}`, `"SKU1…0031" "SKU1…0032"`},
		{long + "a", long + "b", "…" + long[:50] + "a …" + long[:50] + "b"},
	} {
		recorded, replayed := got("", c.recorded, c.replayed, "").results(t)[0].Differences[0].Values()
		if shown := recorded + " " + replayed; shown != c.want {
			t.Errorf("%.40s shows as %q, want %q", c.recorded, shown, c.want)
		}
	}
}

func FuzzARunAgreesWithItselfAndNothingPanics(f *testing.F) {
	f.Add(`{"id":1,"l":["/x/1","`+uuidA+`"],"7":"2026-03-01T10:00:00Z"}`, `{"id":2,"l":["eyJa.bc.d%2F"],"8":1e400}`, "$..l[0]", true)
	f.Add("<a>1772359200</a>\n", "a=1&a=2", "$.a", false)
	f.Fuzz(func(t *testing.T, a, b, path string, anyOrder bool) {
		cfg := config.Collection{IgnoreArrayOrder: anyOrder}
		if _, err := config.ParseIgnoredPath(path); err == nil {
			cfg.IgnoredPaths = []string{path}
		}
		ours := []string{"POST /x " + b + " => 201 " + a, "PUT /x/1 " + a + " => 200 " + b}
		theirs := []string{"POST /x " + b + " => 201 " + b, "PUT /x/1 " + a + " => 200 " + a}
		if found := differences(compared(t, cfg, callsOf(comparetest.RecordedStart(), ours), nil, callsOf(comparetest.ReplayedStart(), ours))); found != "" {
			t.Errorf("a run differs from itself: %s", found)
		}
		for _, r := range compared(t, cfg, callsOf(comparetest.RecordedStart(), ours), nil, callsOf(comparetest.ReplayedStart(), theirs)) {
			for _, d := range r.Differences {
				d.Values()
			}
		}
	})
}

func TestAShownValueHoldsNoSecret(t *testing.T) {
	for _, line := range []string{
		`GET /x => 200 {"pin":"#"}`,
		`GET /x => 200 {"recovery_codes":["#"]}`,
		`GET /x => 200 {"access":"xK9q#Zp2w"}`,
		`GET /x => 200 [{"name":"DB_PASSWORD","value":"#"}]`,
		`GET /x | X-Api-Key: # => 200 {"got":"#1"}`,
		`GET /x | Cookie: s=# => 200 you are #1`,
	} {
		differences := runs("", each(line, 481516), each(line, 271828), "").results(t)[0].Differences
		if len(differences) != 1 || differences[0].Check == CheckNoPartner {
			t.Fatalf("%s gives %v", line, differences)
		}
		if recorded, replayed := differences[0].Values(); strings.Contains(recorded, "481516") || strings.Contains(replayed, "271828") {
			t.Errorf("%s shows %s and %s", line, recorded, replayed)
		}
	}
}
