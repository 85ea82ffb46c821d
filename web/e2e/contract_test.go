package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"shipgrade/web/wire"
)

// newDocumentedSite returns a site that fails the test on any call of the API which departs from
// the document that it serves.
func newDocumentedSite(t *testing.T) *site {
	s := newSite(t)
	s.server.Handler = heldTo(s.document(), s.server.Handler, func(err error) { t.Error(err) })
	return s
}

// document loads the served OpenAPI document, and closes its objects. It is served with them open,
// so that a client made from it keeps working when a reply gains a key.
func (s *site) document() *openapi3.T {
	s.t.Helper()
	doc, err := openapi3.NewLoader().LoadFromData([]byte(s.anonymous().get(wire.Prefix + "/openapi.yaml").want(http.StatusOK).body))
	check(s.t, err)
	check(s.t, doc.Validate(s.t.Context()))
	for _, schema := range doc.Components.Schemas {
		closeObjects(schema)
	}
	return doc
}

// closeObjects folds allOf into one object first: closed on its own, each part would refuse the others' keys.
func closeObjects(ref *openapi3.SchemaRef) {
	if ref == nil {
		return
	}
	schema := ref.Value
	for _, part := range schema.AllOf {
		closeObjects(part)
		if schema.Properties == nil {
			schema.Type, schema.Properties = &openapi3.Types{openapi3.TypeObject}, openapi3.Schemas{}
		}
		maps.Copy(schema.Properties, part.Value.Properties)
		schema.Required = append(schema.Required, part.Value.Required...)
	}
	schema.AllOf = nil
	for _, property := range schema.Properties {
		closeObjects(property)
	}
	closeObjects(schema.Items)
	closeObjects(schema.AdditionalProperties.Schema)
	if schema.Type.Is(openapi3.TypeObject) && schema.AdditionalProperties.Schema == nil {
		schema.AdditionalProperties.Has = new(false)
	}
}

func operations(doc *openapi3.T) (list []*routers.Route) {
	for path, item := range doc.Paths.Map() {
		for method, operation := range item.Operations() {
			list = append(list, &routers.Route{Spec: doc, Path: path, PathItem: item, Method: method, Operation: operation})
		}
	}
	return list
}

func patternOf(op *routers.Route) string { return op.Method + " " + op.Spec.Servers[0].URL + op.Path }

// heldTo reports each reply that departs from the document, and each request that does and succeeds.
func heldTo(doc *openapi3.T, server http.Handler, report func(error)) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", server)
	for _, op := range operations(doc) {
		mux.HandleFunc(patternOf(op), func(w http.ResponseWriter, r *http.Request) {
			in := requestInput(op, r)
			badRequest := errors.Join(openapi3filter.ValidateRequest(r.Context(), in), undocumentedQuery(op, r))
			got := httptest.NewRecorder()
			server.ServeHTTP(got, r)
			if badRequest != nil && got.Code < http.StatusBadRequest {
				report(fmt.Errorf("%s: the request: %w", patternOf(op), badRequest))
			}
			if err := openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
				RequestValidationInput: in, Options: in.Options,
				Status: got.Code, Header: got.Header(), Body: io.NopCloser(bytes.NewReader(got.Body.Bytes())),
			}); err != nil {
				report(fmt.Errorf("%s: the reply %d: %w", patternOf(op), got.Code, err))
			}
			maps.Copy(w.Header(), got.Header())
			w.WriteHeader(got.Code)
			_, _ = got.Body.WriteTo(w) // w is a recorder
		})
	}
	return mux
}

func requestInput(op *routers.Route, r *http.Request) *openapi3filter.RequestValidationInput {
	in := &openapi3filter.RequestValidationInput{Request: r, Route: op, PathParams: map[string]string{}, Options: &openapi3filter.Options{
		IncludeResponseStatus: true, SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc,
	}}
	in.Options.WithCustomSchemaErrorFunc(func(err *openapi3.SchemaError) string {
		return "at /" + strings.Join(err.JSONPointer(), "/") + ": " + err.Reason
	})
	for _, parameter := range op.PathItem.Parameters {
		in.PathParams[parameter.Value.Name] = r.PathValue(parameter.Value.Name)
	}
	return in
}

func queryParameters(op *routers.Route) (names []string) {
	for _, parameter := range op.Operation.Parameters {
		if parameter.Value.In == openapi3.ParameterInQuery {
			names = append(names, parameter.Value.Name)
		}
	}
	return names
}

func undocumentedQuery(op *routers.Route, r *http.Request) error {
	for name := range r.URL.Query() {
		if !slices.Contains(queryParameters(op), name) {
			return fmt.Errorf("the parameter %q is not documented", name)
		}
	}
	return nil
}
