package readiness

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader/collect/collecttest"
)

func scanLog(results ...string) string {
	return `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "Lint"}}, "results": [` + strings.Join(results, ",") + `]}]}`
}

func scanResult(uri string, line int) string {
	return fmt.Sprintf(`{"ruleId": "secret", "message": {"text": "found swordfish"},
		"locations": [{"physicalLocation": {"artifactLocation": {"uri": %q}, "region": {"startLine": %d}}}]}`, uri, line)
}

func TestASecurityFindingCountsCalls(t *testing.T) {
	const cards = `[{"pan": "4111111111111111"}, {"pan": "5555555555554444"}]`
	scan := mustRun(t, againstCartSpec(
		answeredGET("/carts/1", 200, cards), answeredGET("/carts/2", 200, cards), answeredGET("/api/admin", 200, "{}"), answeredGET("/carts/3", 0, ""),
		answeredGET("http://pay/cards/1?api_key=abc", 200, cards, `"_direction": "outbound"`),
	)).Measurements.Security
	collecttest.Equal(t, scan.Scanned, 4)
	collecttest.Equal(t, collecttest.FindingLines(scan.Findings), []string{
		"1 auth_not_enforced: GET /api/admin",
		"1 cleartext_credentials: pay GET /cards/{id} · query api_key",
		"1 credential_in_query: pay GET /cards/{id} · query api_key",
		"2 sensitive_data: GET /carts/{cart} · $[*].pan",
	})
}

func TestAnAuthProbeCountsInSecurityAlone(t *testing.T) {
	const probe = `"_auth_probe": true`
	got := mustRun(t, againstCartSpec(
		answeredGET("/carts/1", 200, `{"id": 1, "lines": []}`), answeredGET("/carts/1", 200, "{}", probe), answeredGET("/admin", 401, "{}", probe),
	)).Measurements
	collecttest.Equal(t, collecttest.FindingLines(got.Security.Findings), []string{"1 auth_not_enforced: GET /carts/{cart}"})
	collecttest.Equal(t, got.SpecAdherence.Total, 1)
}

func TestAMissingHeaderIsOneFindingForTheService(t *testing.T) {
	findings := mustRun(t, againstCartSpec(answeredGET("https://shop/a", 200, "{}"), answeredGET("https://shop/b", 200, "{}"))).Measurements.Security.Findings
	collecttest.Equal(t, collecttest.FindingLines(findings), []string{"2 missing_security_header: Strict-Transport-Security"})
	collecttest.Equal(t, strings.HasSuffix(findings[0].Detail, "Seen on GET /a and GET /b."), true)
}

func TestScanResultsAddUpByRuleAndFileWithoutTheirMessages(t *testing.T) {
	files := collecttest.Tree("a.sarif", scanLog(scanResult("a.go", 10), scanResult("a.go", 9), scanResult("https://shop:81/carts/7?pin=swordfish", 1)), "b.sarif", scanLog())
	scan := mustRun(t, collecttest.Request(files, "a.sarif", "b.sarif")).Measurements.Security
	collecttest.Equal(t, scan.Scanned, 2)
	collecttest.Equal(t, collecttest.FindingLines(scan.Findings), []string{"1 secret: /carts/{id}", "2 secret: a.go"})
	collecttest.Equal(t, scan.Findings[0].Detail, "Found by Lint. At line 9 and 10.")
}

func TestTheScanOfARecordingIsLeftOutWithANotice(t *testing.T) {
	files := collecttest.Tree("a.xml", suite(passing), "old.sarif", scanLog(scanResult("a.go", 1)))
	req := collecttest.Request(files, "a.xml")
	req.Recording = collecttest.Request(files, "old.sarif").Evidence
	got := mustRun(t, req)
	collecttest.Equal(t, got.Measurements.Security, nil)
	wantNoticeWith(t, got, "old.sarif")
}

func TestACallThatIsMadeOnlyUnderFaultsIsScanned(t *testing.T) {
	scan := mustRun(t, againstCartSpec(
		answeredGET("/carts/1", 200, "{}"),
		answeredGET("http://backup/rates?api_key=abc", 200, "{}", `"_direction": "outbound"`, `"_replay": {"pass": 2, "chaos": true}`),
	)).Measurements.Security
	collecttest.Equal(t, collecttest.FindingLines(scan.Findings), []string{
		"1 cleartext_credentials: backup GET /rates · query api_key",
		"1 credential_in_query: backup GET /rates · query api_key",
	})
}
