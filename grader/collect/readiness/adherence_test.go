package readiness

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
)

const cartSpec = `openapi: 3.0.3
info: {title: Carts, version: "2"}
servers: [{url: /api}]
paths:
  /carts/{cart}:
    get:
      responses:
        200:
          content:
            application/json:
              schema:
                required: [id, lines]
                properties:
                  id: {type: integer, minimum: 1}
                  created: {type: string, format: date-time}
                  lines:
                    type: array
                    items:
                      required: [sku, qty]
                      properties:
                        sku: {type: string, pattern: "^SKU-[0-9]+$"}
                        qty: {type: integer, minimum: 1}
                        price: {type: number, minimum: 0}
  /admin:
    get: {security: [{bearer: []}], responses: {200: {}}}
components: {securitySchemes: {bearer: {type: http, scheme: bearer}}}
`

// answeredGET is a HAR entry with a JSON response, and any more members.
func answeredGET(url string, status int, body string, more ...string) string {
	return fmt.Sprintf(`{"request": {"method": "GET", "url": %q}, %s"response": {"status": %d,
		"headers": [{"name": "X-Content-Type-Options", "value": "nosniff"}], "content": {"mimeType": "application/json", "text": %q}}}`,
		url, strings.Join(append(more, ""), ", "), status, body)
}

func againstCartSpec(entries ...string) collect.Request {
	req := collecttest.Request(collecttest.Tree("t.har", collecttest.HAR(entries...)), "t.har")
	req.Spec = collect.SpecFromBytes("carts.yaml", []byte(cartSpec))
	return req
}

func TestACallWithSeveralProblemsMakesOneFinding(t *testing.T) {
	got := mustRun(t, againstCartSpec(
		answeredGET("/api/carts/mine", 200, `{"id": 1, "lines": []}`),
		answeredGET("/carts/1", 200, `{"lines": [{"sku": "SKU-1", "qty": "1"}, {"sku": "SKU-2", "qty": "2"}]}`),
		answeredGET("/carts/2", 200, `{"lines": [{"sku": "SKU-1", "qty": null}]}`),
		answeredGET("/coupons/7", 200, `{}`),
		answeredGET("/carts/3", 0, ``),
		answeredGET("https://stock/items", 200, `{}`, `"_direction": "outbound"`),
	))
	rate := got.Measurements.SpecAdherence
	collecttest.Equal(t, []int64{rate.Passed, rate.Total}, []int64{1, 4})
	collecttest.Equal(t, collecttest.FindingLines(rate.Findings), []string{
		"1 undocumented_endpoint: GET /coupons/{id}",
		"2 missing_required_field, type_mismatch: GET /carts/{cart} · $.id, $.lines[*].qty",
	})
	collecttest.Equal(t, rate.LeftOut, []grader.LeftOut{{Reason: "calls that got no answer", Count: 1}})
	collecttest.Equal(t, got.Sources[0], grader.Source{
		Name: "carts.yaml", Kind: "OpenAPI document", Bytes: int64(len(cartSpec)), Families: []grader.Family{grader.SpecAdherence, grader.Security},
	})
}

func TestTheOrderOfCallsDoesNotShowInSpecAdherence(t *testing.T) {
	var entries []string
	for i := range 5 * batchCalls {
		entries = append(entries, answeredGET("/carts/1", 200, `{"lines": [], "id": `+[]string{"1", `"1"`, "null", "0"}[i%4]+`}`))
	}
	forward := mustRun(t, againstCartSpec(entries...)).Measurements.SpecAdherence
	slices.Reverse(entries)
	collecttest.Equal(t, mustRun(t, againstCartSpec(entries...)).Measurements.SpecAdherence, forward)
	collecttest.Equal(t, forward.Passed*4, forward.Total)
}

func TestSpecAdherenceSaysWhatItLacks(t *testing.T) {
	req := againstCartSpec(answeredGET("/carts/1", 0, ""))
	collecttest.Equal(t, mustRun(t, req).Measurements.SpecAdherence.Cause, grader.NoCallChecked)
	req.Spec = nil
	collecttest.Equal(t, mustRun(t, req).Measurements.SpecAdherence, nil)
}

func TestASpecAmongTheEvidencePointsToTheFlag(t *testing.T) {
	files := collecttest.Tree("out/a.xml", suite(passing), "out/api.yaml", cartSpec, "out/api.json", `{"info": {}, "openapi": "3.1.0"}`)
	req := collecttest.Request(files, "out")
	collecttest.Equal(t, mustRun(t, req).Notices, []string{
		"Skipped 2 files as evidence: out/api.json and out/api.yaml. An OpenAPI document counts only when it is given with --spec.",
	})
	wantError(t, collecttest.Request(files, "out/api.yaml"), "out/api.yaml: it is an OpenAPI document, not evidence; give it with --spec")
}

func TestOnlyASpecFromAFolderMayReferToFiles(t *testing.T) {
	const main = "openapi: 3.1.0\npaths: {/carts: {$ref: carts.yaml}}"
	req := againstCartSpec(answeredGET("/carts", 200, "{}"))
	req.Spec = &collect.Input{FS: collecttest.Tree("api/main.yaml", main, "api/carts.yaml", "\xef\xbb\xbfget: {responses: {200: {}}}"), Path: "api/main.yaml", Name: "main.yaml"}
	collecttest.Equal(t, mustRun(t, req).Measurements.SpecAdherence.Passed, 1)
	req.Spec = collect.SpecFromBytes("main.yaml", []byte(main))
	wantError(t, req, `main.yaml: paths./carts: the $ref "carts.yaml" cannot be resolved`)
	if _, err := collect.InspectSpec([]byte(main)); err == nil {
		t.Error("a spec in memory referred to a file")
	}
}

func TestInspectSpec(t *testing.T) {
	info, err := collect.InspectSpec([]byte(strings.Replace(cartSpec, "type: number", "type: money", 1)))
	collecttest.Equal(t, err, nil)
	collecttest.Equal(t, fmt.Sprintf("%s %s %s %d %d", info.Title, info.Version, info.OpenAPI, info.Operations, len(info.Notices)), "Carts 2 3.0.3 2 1")
}

func TestABodyThatCouldNotBeCheckedGivesANotice(t *testing.T) {
	const leftOut = `{"request": {"method": "GET", "url": "/carts/1"}, "response": {"status": 200, "content": {"mimeType": "application/json", "size": 9}}}`
	wantNoticeWith(t, mustRun(t, againstCartSpec(leftOut)), "all but the body of 1 call: the capture left it out")
	collecttest.Equal(t, mustRun(t, againstCartSpec(answeredGET("/carts/1", 200, `{"id": 1, "lines": []}`, `"time": 1`))).Notices, nil)
}
