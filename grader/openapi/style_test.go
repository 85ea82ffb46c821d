package openapi

import (
	"net/url"
	"strings"
	"testing"

	"shipgrade/grader/evidence"
)

const (
	aNumber  = "schema: {type: integer, maximum: 9}"
	numbers  = "schema: {type: array, minItems: 2, items: {type: integer}}"
	aPoint   = "schema: {type: object, required: [x, y], properties: {x: {type: number}, y: {type: integer}}}"
	twoWords = "schema: {type: array, minItems: 2, maxItems: 2, items: {type: string}}"
)

// sending makes a call with a text in a place: after /x in the path, as the query, or as a header.
func sending(in, text string) *evidence.Exchange {
	e := exchange("GET /x 200", "", "")
	switch in {
	case "path":
		e.URL, _ = url.Parse("/x" + text)
	case "query":
		e.URL.RawQuery = text
	case "header":
		e.Request.Header["V"] = strings.Split(text, "\n")
	case "cookie":
		e.Request.Header.Set("Cookie", text)
	}
	return e
}

func TestEveryStyleTakesWhatConformsAndNothingElse(t *testing.T) {
	type texts = []string
	for _, c := range []struct {
		in, parameter string
		good, bad     texts
	}{
		{"path", aNumber, texts{"/7", "/%37", "/7;sid=a"}, texts{"/10", "/a"}},
		{"path", twoWords, texts{"/a,b", "/a%2Cb,c", "/a%2Cb"}, texts{"/a", "/a,b,c"}},
		{"path", aPoint, texts{"/x,1.5,y,2"}, texts{"/x,1,y", "/x,1,y,2,z", "/x=1,y=2"}},
		{"path", "explode: true, " + aPoint, texts{"/x=1.5,y=2"}, texts{"/x=1", "/x,1,y,2"}},
		{"path", "style: label, " + aNumber, texts{"/.7"}, texts{"/7", "/.10"}},
		{"path", "style: label, " + numbers, texts{"/.1,2", "/.1.2"}, texts{"/1,2", "/.1,a", "/.1"}},
		{"path", "style: label, explode: true, " + numbers, texts{"/.1.2"}, texts{"/.1,2"}},
		{"path", "style: label, " + aPoint, texts{"/.x,1.5,y,2", "/.x.1.y.2"}, texts{"/.x,1"}},
		{"path", "style: label, explode: true, " + aPoint, texts{"/.x=1.5.y=2"}, texts{"/.x=1.y=2.5"}},
		{"path", "style: matrix, " + aNumber, texts{"/;v=7"}, texts{"/7", "/;w=7", "/;v=10", "/;v"}},
		{"path", "style: matrix, " + numbers, texts{"/;v=1,2"}, texts{"/;v=1,a"}},
		{"path", "style: matrix, explode: true, " + numbers, texts{"/;v=1;v=2"}, texts{"/;v=1,2"}},
		{"path", "style: matrix, " + aPoint, texts{"/;v=x,1,y,2"}, texts{"/;x=1;y=2"}},
		{"path", "style: matrix, explode: true, " + aPoint, texts{"/;x=1;y=2"}, texts{"/;x=1;y=a"}},
		{"query", aNumber, texts{"v=7", "v=7&v=8"}, texts{"", "v=", "v=7&v=10"}},
		{"query", "schema: {type: integer, nullable: true}", texts{"v="}, texts{"v=a"}},
		{"query", numbers, texts{"v=1&v=2"}, texts{"v=1,2", "v=1"}},
		{"query", "explode: false, " + twoWords, texts{"v=a,b", "v=a%2Cb,c", "v=a%2Cb"}, texts{"v=a,b,c", "v="}},
		{"query", "explode: false, schema: {type: array, items: {enum: ['a,b']}}", texts{"v=a%2Cb"}, texts{"v=a,b"}},
		{"query", "schema: {type: array, prefixItems: [{type: string}, {type: integer}]}", texts{"v=1&v=2"}, texts{"v=1&v=b"}},
		{"query", "schema: {oneOf: [{enum: [all], type: string}, {type: array, items: {type: integer}}]}", texts{"v=all", "v=1"}, texts{"v=none"}},
		{"query", aPoint, texts{"x=1&y=2&z=a"}, texts{"x=1", "x=1&y=a", ""}},
		{"query", "schema: {type: object, additionalProperties: {type: integer}}", texts{"a=1&other=word"}, texts{"a=b", "other=word"}},
		{"query", "explode: false, " + aPoint, texts{"v=x,1,y,2"}, texts{"x=1&y=2"}},
		{"query", "style: spaceDelimited, " + numbers, texts{"v=1%202", "v=1+2"}, texts{"v=1,2"}},
		{"query", "style: spaceDelimited, " + aPoint, texts{"v=x%201%20y%202"}, texts{"v=x%201"}},
		{"query", "style: pipeDelimited, " + numbers, texts{"v=1|2", "v=1%7C2"}, texts{"v=1|a"}},
		{"query", "style: pipeDelimited, explode: true, " + numbers, texts{"v=1&v=2"}, texts{"v=1|2"}},
		{"query", "style: deepObject, " + aPoint, texts{"v[x]=1&v%5By%5D=2"}, texts{"v[x]=1", "v=1", "x=1&y=2", "v[x]=1&v[y]=2&v[y]=a"}},
		{"query", "style: deepObject, schema: {properties: {a: {type: array, items: {properties: {b: {type: integer}}}}}}",
			texts{"v[a][0][b]=1&v[a][1][b]=2", "v[a][][b]=1"}, texts{"v[a][0][b]=c", "v[a][b]=1"}},
		{"query", "schema: {type: string, format: date-time}", texts{"v=2026-01-01T00:00:00%2B01:00"}, texts{"v=2026-01-01T00:00:00+01:00"}},
		{"query", "allowReserved: true, schema: {type: string, format: date-time}", texts{"v=2026-01-01T00:00:00+01:00"}, texts{"v=2026"}},
		{"query", "content: {application/json: {" + aPoint + "}}", texts{"v=%7B%22x%22:1,%22y%22:2%7D"}, texts{"v={}", "v=x,1,y,2"}},
		{"query", "content: {text/plain: {" + aNumber + "}}", texts{"v=7"}, texts{"v=10"}},
		{"query", "content: {application/x-www-form-urlencoded: {" + aPoint + "}}", texts{"v=x%3D1%26y%3D2"}, texts{"v=x%3D1"}},
		{"header", numbers, texts{"1,2", "1, 2", "1\n2"}, texts{"1", "1\na"}},
		{"header", aPoint, texts{"x,1,y,2"}, texts{"x=1,y=2"}},
		{"header", "explode: true, " + aPoint, texts{"x=1, y=2"}, texts{"x=1,y=a"}},
		{"header", "content: {application/json: {" + aPoint + "}}", texts{`{"x": 1, "y": 2}`}, texts{`{"x": 1`}},
		{"cookie", "schema: {format: email}", texts{"a=b; v=ann%40example.com", "v=ann+shop@example.com"}, texts{"v=ann", "v=ann%40%40example.com"}},
		{"cookie", "schema: {maxLength: 3, minLength: 3}", texts{"v=a%20b", "v=50%"}, texts{"v=%20"}},
		{"cookie", numbers, texts{"v=1; v=2", "v=1&v=2"}, texts{"v=1; v=a"}},
		{"cookie", "explode: false, " + numbers, texts{"v=1,2", "v=1%2C2"}, texts{"v=1,a"}},
		{"cookie", aPoint, texts{"x=1; y=2", "x=1&y=2"}, texts{"x=1"}},
		{"cookie", "content: {application/json: {" + aPoint + "}}", texts{"v=%7B%22x%22%3A1%2C%22y%22%3A2%7D"}, texts{"v=%7B%7D"}},
	} {
		template := "/x"
		if c.in == "path" {
			template = "/x/{v}"
		}
		spec := mustLoad(t, "openapi: 3.1.0\npaths: {'"+template+"': {get: {responses: {200: {}}, parameters: [{name: other, in: query}, "+
			"{name: v, required: true, in: "+c.in+", "+c.parameter+"}]}}}")
		for _, text := range c.good {
			wantProblems(t, spec, sending(c.in, text), "")
		}
		for _, text := range c.bad {
			result, err := spec.Check(sending(c.in, text))
			if err != nil || len(result.Problems) == 0 || !strings.HasPrefix(strings.ToLower(result.Problems[0].Field), c.in+" v") {
				t.Errorf("%s %s: %q gives %v and error %v", c.in, c.parameter, text, result.Problems, err)
			}
		}
	}
}

func TestStyledParametersMayShareASegment(t *testing.T) {
	spec := mustLoad(t, `openapi: 3.1.0
paths:
  /maps: {get: {responses: {204: {}}}}
  /maps{zoom}{layer}/{name}{kind}:
    get:
      responses: {200: {}}
      parameters:
        - {name: zoom, in: path, style: matrix, required: true, schema: {type: integer}}
        - {name: layer, in: path, style: matrix, required: true, schema: {enum: [roads]}}
        - {name: name, in: path, schema: {minLength: 4}}
        - {name: kind, in: path, style: label, schema: {enum: [png]}}`)
	wantProblems(t, spec, exchange("GET /maps;zoom=3;layer=roads/oslo.png 200", "", ""), "")
	wantProblems(t, spec, exchange("GET /maps;zoom=a;layer=roads/rio.gif 200", "", ""), "request_schema path kind; request_schema path name; request_schema path zoom")
	wantProblems(t, spec, exchange("GET /maps;sid=1 204", "", ""), "")
}

func TestResponseHeadersAreReadInTheirStyle(t *testing.T) {
	spec := mustLoad(t, "openapi: 3.1.0\npaths: {/x: {get: {responses: {200: {headers: {V: {explode: true, "+aPoint+"}}}}}}}")
	for text, want := range map[string]string{"x=1,y=2": "", "x=1,y=b": "type_mismatch header V.y"} {
		e := exchange("GET /x 200", "", "")
		e.Response.Header.Set("V", text)
		wantProblems(t, spec, e, want)
	}
}

func FuzzAnyTextInAnyPlace(f *testing.F) {
	var parameters []string
	for _, style := range styles {
		for _, in := range []string{"query", "header", "cookie"} {
			parameters = append(parameters,
				"{name: a"+style+", in: "+in+", style: "+style+", "+numbers+"}",
				"{name: b"+style+", in: "+in+", style: "+style+", explode: true, "+aPoint+"}")
		}
	}
	spec, err := loadFiles("api.yaml", strings.Replace(forms, "post:", "post:\n      parameters: ["+strings.Join(parameters, ", ")+"]", 1))
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{"aform=1&blabel=.x=1.y", "bdeepObject[x][]=1&ids=1,%", "lines[0][qty]=1&meta={", part("ids", "", "1") + "--b--"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []string{formType, multipartType + "; boundary=b"} {
			e := posting(kind, text)
			e.URL.RawQuery, e.Request.Header["Cookie"], e.Request.Header["Bsimple"] = text, []string{text}, []string{text}
			if _, err := spec.Check(e); err != nil {
				t.Fatal(err)
			}
		}
	})
}
