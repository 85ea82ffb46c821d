package openapi

import (
	"fmt"
	"strings"
	"testing"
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
		properties: {a: {type: file, required: true, pattern: "(?<=a)b", minLength: "3"}, b: string}}`, ""))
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
	if err != nil {
		t.Fatal(err)
	}
	wantProblems(t, spec, exchange("GET /x 200", "", `{"a": 1, "b": 1}`), "type_mismatch $.a; type_mismatch $.b")
}
