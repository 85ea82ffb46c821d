package readiness

import (
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
)

func scanned(t *testing.T, logs ...string) *grader.Scan {
	t.Helper()
	return mustRun(t, collect.Request{Evidence: collecttest.NamedInputs("scan", logs...)}).Measurements.Security
}

func goLintLog(results ...string) string {
	return strings.Replace(scanLog(results...), "Lint", "golangci-lint", 1)
}

func TestALinterCountsInSecurityOnlyByItsSecurityRules(t *testing.T) {
	const style = `{"ruleId": "gocritic", "level": "error"}`
	collecttest.Equal(t, scanned(t, goLintLog()), nil)
	collecttest.Equal(t, scanned(t, goLintLog(style)), nil)
	collecttest.Equal(t, scanned(t, goLintLog(style), scanLog()).Scanned, 1)
	collecttest.Equal(t, collecttest.FindingLines(scanned(t, goLintLog(style, `{"ruleId": "gosec"}`)).Findings), []string{"1 gosec: gosec"})
	collecttest.Equal(t, collecttest.FindingLines(scanned(t, scanLog(style)).Findings), []string{"1 gocritic: gocritic"})
}

func TestALintersErrorIsMediumUnlessItGivesASeverity(t *testing.T) {
	collecttest.Equal(t, scanned(t, goLintLog(`{"ruleId": "gosec", "level": "error"}`)).Findings[0].Severity, grader.Medium)
	collecttest.Equal(t, scanned(t, goLintLog(`{"ruleId": "gosec", "properties": {"tags": ["HIGH"]}}`)).Findings[0].Severity, grader.High)
	collecttest.Equal(t, scanned(t, scanLog(`{"ruleId": "gosec", "level": "error"}`)).Findings[0].Severity, grader.High)
}

func TestAScannerThatReportsAnErrorBesideResultsIsIncomplete(t *testing.T) {
	failed := strings.Replace(scanLog(`{"ruleId": "a", "level": "note"}`), `"results"`, `"invocations": [{"executionSuccessful": false}], "results"`, 1)
	for log, tool := range map[string]string{failed: "Lint", goLintLog(`{"ruleId": "typecheck"}`): "golangci-lint"} {
		worst := scanned(t, log).Findings[0]
		collecttest.Equal(t, []string{worst.Check, string(worst.Severity), worst.Field}, []string{"scan_incomplete", "medium", tool})
	}
}

func TestAKeySurvivesAVersionInAnArtifactsName(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("ab12", 16)
	seen := map[string]string{}
	for _, names := range [][]string{
		{"app/shop-1.4.1.jar", "app/shop-1.10.0-SNAPSHOT.jar", "app/shop-2.0.0.RC1.jar", "app/shop-142.jar", "app/shop-3f2a1b9.jar", "app/shop-1.5-20260101.120000-3.jar"},
		{"app/shop-api-1.4.1.jar"}, {"app/shop-1.4.1-tests.jar"}, {"lib/log4j-2.1.jar"}, {"lib/lang3-3.1.jar"}, {"lib/lang-3.1.jar"},
		{"shop-1.0.war/WEB-INF/lib/io-4.1.9.Final.jar", "shop-1.1.war/WEB-INF/lib/io-4.2.0.Final.jar"},
		{"shop-1.4.1-py3-none-any.whl", "shop-1.5.0rc2-py3-none-any.whl", "shop-1.6.dev3+g1a2b3c4-py3-none-any.whl"},
		{"shop-v1.4.1.tar.gz", "shop-2.0.0-beta.1.tar.gz", "shop-20260101.tar.gz"},
		{"ssl_1.1.1k-1+deb11u5_amd64.deb", "ssl_3.0.2-0ubuntu1.9_amd64.deb"},
		{"python3.11/shop-1.4.dist-info/METADATA", "python3.12/shop-1.5.1.dist-info/METADATA"},
		{"x/net@v0.7.0/a.go", "x/net@v0.0.0-20210101120000-abcdef123456/a.go"},
		{"r.example/shop:1.4.1", "r.example/shop:main", "r.example/shop:sha-3f2a1b9", "r.example/shop" + digest, "r.example/shop:2" + digest, "r.example/shop:1 (alpine 3.19.1)"},
		{"shop:41/usr/lib/libz.so.1.2.11", "shop:42/usr/lib/libz.so.1.3"},
		{"dist/main.3f2a1b9c.js", "dist/main.77c0ffee.js"},
		{"https://shop/jquery-3.4.1.min.js", "https://shop/jquery-3.5.0.min.js"},
		{"assets/index-Cq7Zp_xA.js", "assets/index-DwKKrtPm.js"}, {"src/my-UserList.js"}, {"src/my-CartList.js"},
		{"shop-1.4.1-bom.json", "shop-1.5.0-bom.json"}, {"shop-1.4.AppImage", "shop-1.5.AppImage"}, {"shop_v1_4_1.zip", "shop_v2_0.zip"},
		{"api/v1/a.go"}, {"api/v2/a.go"}, {"db/V1.1__users.sql"}, {"db/V1.2__users.sql"}, {"step-1.js"}, {"step-2.js"},
		{"https://shop/v1.0/carts"}, {"https://shop/v2.0/carts"},
	} {
		first := scanned(t, scanLog(scanResult(names[0], 1))).Findings[0]
		for _, name := range names[1:] {
			if other := scanned(t, scanLog(scanResult(name, 1))).Findings[0]; other.Key != first.Key {
				t.Errorf("%s is %s, but %s is %s", names[0], first.Endpoint, name, other.Endpoint)
			}
		}
		if other, taken := seen[first.Key]; taken {
			t.Errorf("%s and %s share a key", other, names[0])
		}
		seen[first.Key] = names[0]
	}
	collecttest.Equal(t, unversionedRule("CVE-2099-1_lodash_4.17.0"), "CVE-2099-1_lodash_{version}")
	collecttest.Equal(t, unversionedRule("CIS-5.2.1"), "CIS-5.2.1")
}

func TestAnAcceptanceOfAFormerNameOrSeverityStillCovers(t *testing.T) {
	accepted := func(endpoint string, severity grader.Severity) grader.Match {
		m := &grader.Measurements{Security: &grader.Scan{Findings: []grader.Finding{{Check: "secret", Endpoint: endpoint, Severity: severity, Count: 1}}}}
		collecttest.Equal(t, m.Normalize(), nil)
		match, err := (&grader.Choice{Finding: m.Security.Findings[0].Key}).Match(m)
		collecttest.Equal(t, err, nil)
		match.Severity = "" // as rules version 1 stored it
		return match
	}
	now := func(place, properties string) *grader.Finding {
		result := strings.Replace(scanResult(place, 1), "{", `{"level": "error", "properties": {`+properties+`}, `, 1)
		return &scanned(t, scanLog(result)).Findings[0]
	}
	for _, c := range []struct {
		match   grader.Match
		finding *grader.Finding
		want    bool
	}{
		{accepted("shop-1.4.1.jar", grader.High), now("shop-1.4.1.jar", ""), true},
		{accepted("a.go", grader.High), now("a.go", `"tags": ["MEDIUM"]`), true},
		{accepted("shop:7", grader.Low), now("shop:7", `"security-severity": "0"`), true},
		{accepted("shop-1.4.1.jar", grader.Low), now("shop-1.4.1.jar", ""), false},
		{accepted("cart-1.4.1.jar", grader.High), now("shop-1.4.1.jar", ""), false},
	} {
		if got := c.match.Covers(grader.Security, c.finding); got != c.want {
			t.Errorf("%s covers %+v: %v", c.match.Title, c.finding, got)
		}
	}
}

func FuzzUnversionedPath(f *testing.F) {
	f.Add("r.example/shop:1.4@sha256:ab/lib/io-4.1.9.Final.jar")
	f.Fuzz(func(t *testing.T, place string) {
		collecttest.Equal(t, strings.Count(unversionedPath(place), "/"), strings.Count(place, "/"))
	})
}
