package openapi

import (
	"strings"
	"testing"

	"shipgrade/grader/evidence"

	"shipgrade/grader"
)

const shop = `
openapi: 3.0.3
info: {title: Shop, version: 1.10}
servers:
  - url: "{scheme}://shop.example/{stage}/api/"
    variables: {scheme: {default: https}, stage: {default: live, enum: [live, beta]}}
security: [{bearer: []}]
x-error: &error
  content: {application/problem+json: {schema: {required: [title]}}, application/json: {schema: {required: [title]}}}
paths:
  /orders:
    post:
      security: [{key: []}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Order"}}
          application/x-www-form-urlencoded: {schema: {$ref: "#/components/schemas/Order"}}
          application/xml: {schema: {$ref: "#/components/schemas/Order"}}
      responses:
        201:
          headers: {location: {required: true}, X-Left: {schema: {type: integer}}}
        4XX: {<<: *error, description: refused}
        500: *error
  /orders/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
      - {name: limit, in: query, schema: {type: integer, maximum: 1}}
    get:
      parameters:
        - {name: limit, in: query, schema: {type: integer, maximum: 50}}
        - {name: tags, in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: sizes, in: query, schema: {type: array, items: {type: integer}}}
        - {name: filter, in: query, style: deepObject, schema: {properties: {min: {type: number}}}}
        - {name: code, in: query, schema: {enum: ["007", 8]}}
        - {name: open, in: query, allowEmptyValue: true, schema: {type: boolean}}
        - {name: where, in: query, content: {application/json: {schema: {required: [a]}}}}
        - {name: x-page, in: header, schema: {type: integer}}
        - {name: Authorization, in: header, required: true}
        - {name: theme, in: cookie, schema: {enum: [dark]}}
      responses:
        200: {content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}, image/*: {}}}
  /orders/{orderId}:
    delete:
      security: [{}, {bearer: []}]
      responses: {default: *error}
  /orders/summary:
    get: {security: [{tls: []}], responses: {200: {}}}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    key: {type: apiKey, in: query, name: k}
    tls: {type: mutualTLS}
  schemas:
    Order:
      required: [id, qty]
      properties: {id: {type: integer, readOnly: true}, qty: {type: integer}}
`

const order = `{"id": 1, "qty": 2}`

func TestOperationAndStatusMustBeDocumented(t *testing.T) {
	spec := mustLoad(t, shop)
	for line, want := range map[string]string{
		"GET /orders/1 200":           "",
		"GET /beta/api/orders/1/ 200": "",
		"GET /orders/summary 200":     "",
		"DELETE /orders/1 204":        "",
		"GET /api/orders/1 200":       "undocumented_endpoint",
		"PUT /orders/1 200":           "undocumented_endpoint",
		"GET /orders/1 201":           "undocumented_status 201",
		"GET /orders/x 400":           "request_schema path id; undocumented_status 400",
	} {
		wantProblems(t, spec, exchange(line, "", order), want)
	}
}

func TestParametersAreReadInTheirStyle(t *testing.T) {
	spec := mustLoad(t, shop)
	for query, want := range map[string]string{
		`limit=50&tags=1,2&sizes=1&sizes=02&filter[min]=1.5&open=true&other=x&where={"a":1}`: "",
		"code=007":       "",
		"code=8&open=":   "",
		"code=9":         "request_schema query code",
		"limit=51":       "request_schema query limit",
		"limit=":         "request_schema query limit",
		"limit=1;2":      "request_schema query limit",
		"tags=1,b":       "request_schema query tags[*]",
		"sizes=1,2":      "request_schema query sizes[*]",
		"filter[min]=up": "request_schema query filter.min",
		"where={}":       "request_schema query where.a",
	} {
		wantProblems(t, spec, exchange("GET /orders/1?"+query+" 200", "", order), want)
	}
	e := exchange("GET /orders/1 200", "", order)
	e.Request.Header.Set("X-Page", "two")
	e.Request.Header.Set("Cookie", "a=b; theme=light")
	wantProblems(t, spec, e, "request_schema cookie theme; request_schema header X-Page")
}

func TestABadRequestConformsOnlyIfRefusedAsDocumented(t *testing.T) {
	spec := mustLoad(t, shop)
	wantProblems(t, spec, exchange("POST /orders 422", `{}`, `{"title": "no"}`), "")
	wantProblems(t, spec, exchange("POST /orders 422", `{}`, `{}`), "missing_required_field $.title")
	wantProblems(t, spec, exchange("POST /orders 500", `{}`, `{"title": "no"}`), "request_schema body $.qty")
	wantProblems(t, spec, exchange("POST /orders 201", ``, ``), "missing_required_field header Location; request_schema body $")
}

func TestBodiesAreCheckedByMediaType(t *testing.T) {
	spec := mustLoad(t, shop)
	for _, c := range []struct{ kind, body, want string }{
		{"application/json", "\xef\xbb\xbf" + `{"qty": 1}`, ""},
		{"application/x-www-form-urlencoded", "qty=1&note[a][b]=c", ""},
		{"application/x-www-form-urlencoded", "qty=one", "request_schema body $.qty"},
		{"application/xml", "<order/>", ""},
		{"text/plain", "1", "request_schema header Content-Type"},
	} {
		e := exchange("POST /orders 201", c.body, "")
		e.Request.Header.Set("Content-Type", c.kind)
		e.Response.Header.Set("Location", "/orders/1")
		wantProblems(t, spec, e, c.want)
	}
	for kind, want := range map[string]string{"image/png": "", "text/html": "response_schema header Content-Type"} {
		e := exchange("GET /orders/1 200", "", "<p>")
		e.Response.Header.Set("Content-Type", kind)
		wantProblems(t, spec, e, want)
	}
}

func TestABodyThatWasLeftOutIsNoViolationButAnEmptyOneIs(t *testing.T) {
	spec, e := mustLoad(t, shop), exchange("GET /orders/1 200", "", "")
	wantProblems(t, spec, e, "response_schema $")
	e.Response = evidence.Message{}
	if result, _ := spec.Check(e); result.Problems != nil || !result.BodyMissing {
		t.Errorf("got %+v", result)
	}
}

func TestAnOperationIsGuardedOnlyIfEveryWayInNeedsACredential(t *testing.T) {
	spec := mustLoad(t, shop)
	for line, want := range map[string]bool{
		"GET /orders/1 200": true, "POST /orders 201": true, "DELETE /orders/1 204": false, "GET /orders/summary 200": false, "GET /other 200": false,
	} {
		if got := spec.Guard(exchange(line, "", "")).Required; got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func TestABodyOfTooManyValuesDoesNotConform(t *testing.T) {
	spec := mustLoad(t, returning("3.0.3", "{type: array}", ""))
	list := func(values int) string { return "[" + strings.Repeat("null,", values-2) + "null]" }
	wantProblems(t, spec, exchange("GET /x 200", "", list(maxDelimiters)), "")
	wantProblems(t, spec, exchange("GET /x 200", "", list(maxDelimiters+1)), grader.CheckResponseSchema+" $")
}
