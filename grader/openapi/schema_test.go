package openapi

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const pets = `Pet: {oneOf: [{$ref: "#/components/schemas/Cat"}, {$ref: "#/components/schemas/Dog"}],
    discriminator: {propertyName: kind, mapping: {tabby: "#/components/schemas/Cat"}}},
  Cat: {allOf: [{$ref: "#/components/schemas/Pet"}, {properties: {lives: {type: integer}}}]},
  Dog: {properties: {bark: {type: boolean}}},
  Name: {type: string}, Stamp: {type: string, writeOnly: true},
  Tree: {type: object, properties: {kids: {type: array, items: {$ref: "#/components/schemas/Tree"}}}}`

func TestBothVersionsReadASchemaAlike(t *testing.T) {
	const typ, missing, other = "type_mismatch $", "missing_required_field $", "response_schema $"
	for schema, bodies := range map[string]map[string]string{
		`{type: integer}`:                                             {`1`: "", `1.0`: "", `1e999999999`: "", `1.5`: typ, `"1"`: typ, `null`: typ, `1 2`: other, `{`: other, ``: other},
		`{type: integer, format: int32}`:                              {`2147483647`: "", `2147483648`: other},
		`{maximum: 9007199254740992}`:                                 {`9007199254740992`: "", `9007199254740993`: other},
		`{minimum: 0, exclusiveMinimum: true}`:                        {`0.01`: "", `0`: other},
		`{minimum: 0, exclusiveMinimum: false}`:                       {`0`: "", `-1`: other},
		`{exclusiveMaximum: 5}`:                                       {`4.9`: "", `5`: other},
		`{multipleOf: 0.01}`:                                          {`19.99`: "", `19.999`: other},
		`{type: string, nullable: true}`:                              {`null`: "", `"a"`: "", `1`: typ},
		`{type: [string, null]}`:                                      {`null`: "", `1`: typ},
		`{enum: [a, 2026-01-01, no], nullable: true}`:                 {`null`: "", `"2026-01-01"`: "", `"no"`: "", `"b"`: other},
		`{nullable: true, allOf: [` + ref("Name") + `]}`:              {`null`: "", `1`: typ},
		`{format: date-time}`:                                         {`"2026-01-01T10:00:00Z"`: "", `"2026-01-01 10:00"`: other},
		`{format: time}`:                                              {`"10:00"`: ""},
		`{pattern: '^\u0041\d$', maxLength: 2}`:                       {`"A1"`: "", `"B1"`: other},
		`{pattern: '^(?!a)', minLength: 2}`:                           {`"ba"`: "", `"ab"`: other, `"é"`: other},
		`{required: [a, b], properties: {a: {type: string}}}`:         {`{"a":"","b":null}`: "", `{"a":1}`: missing + ".b; " + typ + ".a"},
		`{required: [s], properties: {s: ` + ref("Stamp") + `}}`:      {`{}`: ""},
		`{required: [id], properties: {id: {readOnly: true}}}`:        {`{}`: missing + ".id"},
		`{additionalProperties: false}`:                               {`{}`: "", `{"debug":1,"ann@example.com":1}`: other + ".*; " + other + ".debug"},
		`{additionalProperties: {type: integer}}`:                     {`{"ann":"1","bob":"2"}`: typ + ".*"},
		`{anyOf: [{type: "null"}, {type: object, required: [a]}]}`:    {`null`: "", `{}`: missing + ".a", `1`: typ},
		`{oneOf: [{required: [a]}, {required: [b]}]}`:                 {`{"a":1}`: "", `{}`: other, `{"a":1,"b":1}`: other},
		`{prefixItems: [{const: 1}], items: false}`:                   {`[1]`: "", `[2]`: other + "[*]", `[1,1]`: other + "[*]"},
		`{allOf: [` + ref("Dog") + `], unevaluatedProperties: false}`: {`{"bark":true}`: "", `{"x":1}`: other + ".*"},
		ref("Tree"): {`{"kids":[{"kids":[]}]}`: "", `{"kids":[{"kids":[1,2]}]}`: typ + ".kids[*].kids[*]"},
		ref("Pet"):  {`{"kind":"tabby","lives":9}`: "", `{"kind":"Dog"}`: "", `{"kind":"tabby","lives":"9"}`: typ + ".lives", `{"kind":"Dog","bark":1}`: typ + ".bark"},
	} {
		for _, version := range []string{"3.0.3", "3.1.0"} {
			t.Run(version+schema, func(t *testing.T) {
				spec := mustLoad(t, returning(version, schema, pets))
				for body, want := range bodies {
					wantProblems(t, spec, exchange("GET /x 200", "", body), want)
				}
			})
		}
	}
}

func TestKeywordsBesideARefCountFrom31(t *testing.T) {
	for version, want := range map[string]string{"3.0.3": "", "3.1.0": "response_schema $"} {
		spec := mustLoad(t, returning(version, `{$ref: "#/components/schemas/Name", maxLength: 1}`, pets))
		wantProblems(t, spec, exchange("GET /x 200", "", `"ab"`), want)
	}
}

func TestNoProblemQuotesAValue(t *testing.T) {
	schema := `{additionalProperties: {enum: [a], pattern: ^a$, format: uuid}, properties: {b: {pattern: ^a$}, c: {format: email}, d: {maximum: 1}}}`
	result, _ := mustLoad(t, returning("3.1.0", schema, "")).Check(exchange("GET /x 200", "", `{"hunter":"hunter","b":"hunter","c":"hunter","d":4242}`))
	if text := fmt.Sprint(result.Problems); len(result.Problems) != 4 || strings.Contains(text, "hunter") || strings.Contains(text, "4242") {
		t.Error(text)
	}
}

func TestAlternativesThatMultiplyFailTheCallAndEnd(t *testing.T) {
	named := "S40: {type: string}"
	for i := range 40 {
		next := ref(fmt.Sprint("S", i+1))
		named += fmt.Sprintf(", S%d: {allOf: [%s, %s]}", i, next, next)
	}
	spec := mustLoad(t, returning("3.1.0", ref("S0"), named))
	wantProblems(t, spec, exchange("GET /x 200", "", `"a"`), "response_schema $")
}

func someJSON(t *rapid.T, depth int) string {
	scalars := strings.Fields(`null true 0 1 1.0 2 2.5 -1 1e0 0.99999999999999999999 1.00000000000000000001 2147483648 "" "a" "ab" "é" "2026-01-01"`)
	switch kind := rapid.IntRange(0, 3*min(depth, 1)).Draw(t, "kind"); kind {
	case 1:
		return "[" + strings.Join(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string { return someJSON(t, depth-1) }), 0, 2).Draw(t, "items"), ",") + "]"
	case 2:
		return fmt.Sprintf(`{%q: %s}`, rapid.SampledFrom([]string{"a", "b"}).Draw(t, "key"), someJSON(t, depth-1))
	}
	return rapid.SampledFrom(scalars).Draw(t, "scalar")
}

func someSchema(t *rapid.T, depth int) string {
	keywords := strings.Split(`type: integer|type: number|type: [string, "null"]|type: object|type: array|nullable: true|enum: [1, a, [1]]|const: 1|`+
		`minimum: 1|maximum: 1|maximum: 0.99999999999999999999|minimum: 1.00000000000000000001|exclusiveMinimum: 1|exclusiveMaximum: true|`+
		`minLength: 2|maxLength: 1|minItems: 1|maxItems: 1|uniqueItems: true|pattern: ^a|format: date|format: int32|required: [a]|`+
		`additionalProperties: false|$ref: "#/components/schemas/Tree"`, "|")
	if depth > 0 {
		keywords = append(keywords, "items: %", "additionalProperties: %", "properties: {a: %}", "allOf: [%, %]", "anyOf: [%, %]",
			"oneOf: [%, %]", "not: %", "if: %, else: %", `if: {type: "null"}, else: %`)
	}
	text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(keywords), 0, 3).Draw(t, "keywords"), ", ")
	for strings.Contains(text, "%") {
		text = strings.Replace(text, "%", someSchema(t, depth-1), 1)
	}
	return "{" + text + "}"
}

func TestTheFastPathAcceptsOnlyWhatTheLibraryDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec, err := loadFiles("api.yaml", returning("3.1.0", someSchema(t, 2), pets))
		if err != nil {
			t.Fatal(err)
		}
		s := spec.plain.operations[operationKey("GET", "/x")].responses["200"].content[0].schema
		for range 40 {
			value, _ := parseJSON([]byte(someJSON(t, 2)))
			if err := spec.schemas.validate(s, value, maxSteps(0)); err != nil && (&fastCheck{steps: maxSteps(0)}).accepts(s.fast, value) {
				t.Fatalf("%v accepts %v: %v", s.document, value, err)
			}
		}
	})
}

func FuzzWhatLoadsAlsoCompiles(f *testing.F) {
	f.Add(returning("3.0.3", ref("Pet"), pets), `{"kind":"tabby"}`)
	f.Add(returning("3.1.0", `{type: [a], required: true, minLength: 1.0, items: [1], patternProperties: {"(?=": {}}, dependentRequired: {a: [b]}}`, ""), `[1]`)
	f.Add(shop, `{"qty":1}`)
	f.Add(`{"openapi":"3.1.0","paths":{"/x":{"$ref":"#/paths/~1y"},"/y":{"get":{}}}}`, `a=1`)
	f.Fuzz(func(t *testing.T, text, body string) {
		spec, err := loadFiles("api.yaml", text)
		if err != nil {
			return
		}
		compiler := spec.schemas.newCompiler()
		for url := range spec.schemas.byURL {
			if _, err := compiler.Compile(url); err != nil {
				t.Fatal(err)
			}
		}
		for _, line := range []string{"GET /x 200", "POST /orders 201", "GET /orders/1?tags=1,2&filter[min]=1 200"} {
			if _, err := spec.Check(exchange(line, body, body)); err != nil {
				t.Fatal(err)
			}
		}
	})
}
