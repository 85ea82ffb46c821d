package openapi

import (
	"testing"

	"shipgrade/grader/evidence"
)

const forms = `openapi: 3.1.0
paths:
  /x:
    post:
      responses: {200: {}}
      requestBody:
        content:
          application/x-www-form-urlencoded: &form
            schema:
              additionalProperties: false
              properties:
                ids: &numbers {type: array, items: {type: integer}}
                piped: *numbers
                spaced: *numbers
                repeated: *numbers
                listed: *numbers
                meta: &line {type: object, required: [qty], properties: {qty: {type: integer}}}
                deep: *line
                flat: *line
                lines: {type: array, items: *line}
                page: {type: object, properties: {size: {type: integer}}}
                at: {type: string, format: date-time}
                photo: {type: string, format: binary}
            encoding:
              ids: {explode: false}
              piped: {style: pipeDelimited}
              spaced: {style: spaceDelimited}
              listed: {contentType: application/json}
              deep: {style: deepObject}
              flat: {style: form, explode: false}
              page: {style: form}
              at: {allowReserved: true}
              photo: {contentType: "image/png, video/*", headers: {X-Width: {required: true, schema: {type: integer}}}}
          multipart/form-data: *form
`

func posting(kind, body string) *evidence.Exchange {
	e := exchange("POST /x 200", body, "")
	e.Request.Header.Set("Content-Type", kind)
	return e
}

func part(name, headers, text string) string {
	return "--b\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n" + headers + "\r\n" + text + "\r\n"
}

func TestFormFieldsAreReadByTheirEncoding(t *testing.T) {
	spec := mustLoad(t, forms)
	for body, want := range map[string]string{
		"ids=1,2&piped=1|2&spaced=1+2&repeated=1&repeated=2&listed=[1,2]&at=2026-01-01T00:00:00+01:00": "",
		`meta={"qty":1}&deep[qty]=1&flat=qty,1&lines[0][qty]=1&size=5&repeated[]=1`:                    "",
		`ids=1%2C2&lines={"qty":1}&lines={"qty":2}`:                                                    "",

		"ids=1,b":         "ids[*]",
		"piped=1,2":       "piped[*]",
		"repeated=1,2":    "repeated[*]",
		`listed=["1"]`:    "listed[*]",
		"meta={}":         "meta.qty",
		"meta=qty":        "meta",
		"deep[qty]=a":     "deep.qty",
		"flat=qty":        "flat",
		"lines[0][qty]=a": "lines[*].qty",
		"size=a":          "page.size",
		"extra=1":         "extra",
	} {
		if want != "" {
			want = "request_schema body $." + want
		}
		wantProblems(t, spec, posting(formType, body), want)
	}
}

func TestPartsAreHeldToTheirEncoding(t *testing.T) {
	const png, width = "Content-Type: image/png\r\n", "X-Width: 3\r\n"
	spec := mustLoad(t, forms)
	for _, c := range []struct{ parts, want string }{
		{part("ids", "", "1,2") + part("repeated", "", "1") + part("repeated", "", "2") + part("meta", "", `{"qty": 1}`), ""},
		{part("photo", png+width, "\x89PNG"), ""},
		{part("meta", "Content-Type: application/xml\r\n", "<line/>"), ""},
		{part("repeated", "", "%31"), "request_schema body $.repeated[*]"},
		{part("meta", "Content-Type: application/json\r\n", "{}"), "request_schema body $.meta.qty"},
		{part("photo", "Content-Type: image/gif\r\n"+width, "GIF"), "request_schema body $.photo header Content-Type"},
		{part("photo", png, "\x89PNG"), "request_schema body $.photo header X-Width"},
	} {
		wantProblems(t, spec, posting(multipartType+"; boundary=b", c.parts+"--b--\r\n"), c.want)
	}
	wantProblems(t, spec, posting(multipartType+"; boundary=b", part("ids", "", "1")), "request_schema body $")
}

func TestTheClosestMediaTypeDescribesABody(t *testing.T) {
	spec := mustLoad(t, `openapi: 3.1.0
paths:
  /x:
    post:
      responses: {200: {}}
      requestBody:
        content:
          application/json; v=1: {schema: {required: [one]}}
          application/json;V="2"; charset=utf-8: {schema: {required: [two]}}
          application/ld+json: {schema: {required: [plain]}}
          application/ld+json; profile=full: {schema: {required: [full]}}
          application/*+json: {schema: {required: [suffix]}}
          text/*: {schema: {type: integer}}`)
	for _, c := range []struct{ kind, body, want string }{
		{"application/json; v=1", "{}", "body $.one"},
		{"Application/JSON; charset=us-ascii; v=2", `{"one": 1}`, "body $.two"},
		{"application/json; v=2", `{"two": 1}`, ""},
		{"application/json; v=3", `{"one": 1}`, "header Content-Type"},
		{"application/json", `{"one": 1}`, ""},
		{"application/json", `{"two": 1}`, ""},
		{"application/json", "{}", "body $.one"},
		{"application/ld+json; profile=short", "{}", "body $.plain"},
		{"application/ld+json", `{"full": 1}`, "body $.plain"},
		{"application/ld+json; profile=full", "{}", "body $.full"},
		{"application/problem+json", "{}", "body $.suffix"},
		{"text/plain", "7\n", ""},
		{"text/plain", "seven", "body $"},
	} {
		if c.want != "" {
			c.want = "request_schema " + c.want
		}
		wantProblems(t, spec, posting(c.kind, c.body), c.want)
	}
}
