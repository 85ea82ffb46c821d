package openapi

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader/testkit"
)

func TestASpecDescribesItself(t *testing.T) {
	s := mustLoad(t, shop)
	got := fmt.Sprintf("%s %s %s %d %v %v", s.Title, s.Version, s.OpenAPI, s.Operations(), s.BasePaths, s.Notices)
	if want := "Shop 1.10 3.0.3 4 [/live/api /beta/api] []"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyBrokenTextAndUnresolvedReferencesAreErrors(t *testing.T) {
	bomb := "openapi: 3.1.0\na0: &a0 [1, 1]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	for text, want := range map[string]string{
		"":                                  "it is empty",
		"openapi: 3.1.0\npaths: [":          "broken YAML: line 2",
		"{\"openapi\": \"3.1.0\",\n\"a\": ": "line 2: broken JSON",
		"swagger: '2.0'":                    "Swagger 2.0",
		"name: shop":                        "not an OpenAPI 3 document",
		bomb:                                "aliases written out",
		"openapi: 3.1.0\na: &a [*a]":        "nesting is deeper",
		returning("3.1.0", ref("Gone"), ""): `the $ref "#/components/schemas/Gone" cannot be resolved`,
		returning("3.1.0", "{}", "Unused: {properties: {default: "+ref("Gone")+"}}"): "Unused.properties.default: the $ref",
		returning("3.1.0", ref("A"), "A: "+ref("B")+", B: "+ref("A")):                "only to other references",
		returning("3.1.0", `{$ref: "https://example.com/a.json"}`, ""):               "never fetched",
		returning("3.1.0", `{$dynamicRef: "file:///a.json"}`, ""):                    "never fetched",
		returning("3.1.0", `{$ref: "/a.json"}`, ""):                                  "must be relative",
		returning("3.1.0", `{$ref: "../a.json"}`, ""):                                "must be relative",
		returning("3.1.0", `{$ref: "a.json"}`, ""):                                   "file does not exist",
	} {
		if _, err := loadFiles("api.yaml", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s: got error %v, want %q", text, err, want)
		}
	}
}

func TestAFlawCostsOnlyItsKeyword(t *testing.T) {
	spec := mustLoad(t, returning("3.0.0", `{$schema: "https://example.com/mine", example: {$ref: nowhere}, required: [a],
		properties: {a: {type: file, required: true, pattern: "(b", minLength: three}, b: string}}`, ""))
	if len(spec.Notices) != 5 || !strings.Contains(spec.Notices[0], "schema.properties.a.minLength does not have the form") {
		t.Errorf("got notices %q", spec.Notices)
	}
	wantProblems(t, spec, exchange("GET /x 200", "", `{"a": 1, "b": 1}`), "")
	wantProblems(t, spec, exchange("GET /x 200", "", `{}`), "missing_required_field $.a")
}

func TestReferencesLeadAcrossFilesAndToNames(t *testing.T) {
	spec, err := loadFiles(
		"api/main.yaml", "openapi: 3.1.0\npaths: {/x: {$ref: 'paths/x%20y.yaml'}}",
		"api/paths/x y.yaml", "get: {responses: {200: {$ref: '../../common.json#/ok'}}}",
		"common.json", `{"ok": {"content": {"application/json": {"schema": {"$ref": "urn:box"}}}},
			"box": {"$id": "urn:box", "properties": {"a": {"$ref": "#/$defs/a~1b"}, "b": {"$ref": "#flag"}},
				"$defs": {"a/b": {"type": "string"}, "b": {"$anchor": "flag", "type": "boolean"}}}}`,
	)
	testkit.Must(t, err)
	wantProblems(t, spec, exchange("GET /x 200", "", `{"a": 1, "b": 1}`), "type_mismatch $.a; type_mismatch $.b")
}

func TestACallIsDocumentedUnderItsOwnServersOnly(t *testing.T) {
	spec := mustLoad(t, `openapi: 3.0.3
servers:
  - {url: "https://{region}.shop.test/t/{tenant}", variables: {region: {default: eu}, tenant: {default: demo}}}
  - {url: "https://shop.test{root}", variables: {root: {default: /api/v1, enum: [/api/v1, /api/v2]}}}
paths:
  /carts/{id}: {get: {parameters: [{name: id, in: path, schema: {type: integer}}], responses: {200: {}}}}
  /files:
    servers: [{url: /store}]
    get: {responses: {200: {}}}
    post: {servers: [{url: "https://shop.test{at}", variables: {at: {default: ""}}}], responses: {200: {}}}
    put: {servers: [{url: "https://up.shop.test{at}", variables: {at: {default: /upload/eu}}}], responses: {200: {}}}`)
	for _, call := range []string{
		"POST /any/files", "GET /carts/1", "GET /t/demo/carts/1", "GET /t/acme/carts/1", "GET /api/v2/carts/1", "GET /store/files", "GET /files", "PUT /upload/us/files",
	} {
		wantProblems(t, spec, exchange(call+" 200", "", ""), "")
	}
	for _, call := range []string{"GET /t/a/b/carts/1", "GET /api/v3/carts/1", "GET /store/carts/1", "GET /api/v1/files", "PUT /store/files"} {
		wantProblems(t, spec, exchange(call+" 200", "", ""), "undocumented_endpoint")
	}
	wantProblems(t, spec, exchange("GET /t/7/carts/x 200", "", ""), "request_schema path id")
}

func TestRulesAreCheckedHoweverTheyAreWritten(t *testing.T) {
	const lists = `List: {type: array, items: {$dynamicRef: "#item"}, $defs: {item: {$dynamicAnchor: item}}},
		Numbers: {$ref: "#/components/schemas/List", $defs: {item: {$dynamicAnchor: item, type: integer}}},
		Words: {$ref: "#/components/schemas/List", $defs: {item: {$dynamicAnchor: item, type: string}}}`
	for _, c := range []struct{ schema, good, bad, want string }{
		{`{pattern: '^(?=.*\d)(?!x)\w+$'}`, `"a1"`, `"ab"`, "response_schema $"},
		{`{pattern: '^(.)\1$'}`, `"aa"`, `"ab"`, "response_schema $"},
		{`{patternProperties: {'^(?!x-)': {type: integer}}}`, `{"x-a": "b"}`, `{"a": "b"}`, "type_mismatch $.*"},
		{`{maximum: "3"}`, "3", "4", "response_schema $"},
		{`{type: Integer}`, "3", `"3"`, "type_mismatch $"},
		{"{prefixItems: [" + ref("Numbers") + ", " + ref("Words") + "]}", `[[1], ["a"]]`, `[[1], [2]]`, "type_mismatch $[*][*]"},
	} {
		spec := mustLoad(t, returning("3.1.0", c.schema, lists))
		if spec.Notices != nil {
			t.Errorf("%s: got notices %q", c.schema, spec.Notices)
		}
		wantProblems(t, spec, exchange("GET /x 200", "", c.good), "")
		wantProblems(t, spec, exchange("GET /x 200", "", c.bad), c.want)
	}
}
