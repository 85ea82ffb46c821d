package readiness

import (
	"testing"

	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
)

func TestAFileIsNamedFromTheTopOfTheRepository(t *testing.T) {
	checkout := &collect.Checkout{WorkDir: "api", FS: collecttest.Tree(".git", "",
		"api/cart/a_test.go", "", "cart/a_test.go", "", "web/b.ts", "", "api/src/test/java/shop/T.java", "", "api/x/twice.js", "", "api/y/twice.js", "",
		"api/main.go", "", "api/tool/cmd/main.go", "")}
	for written, want := range map[string]string{
		"example.com/shop/v2/cart/a_test.go": "api/cart/a_test.go",
		`D:\a\shop\web\b.ts`:                 "web/b.ts",
		"../web/b.ts":                        "web/b.ts",
		"shop/T.java":                        "api/src/test/java/shop/T.java",
		"cmd/main.go":                        "api/tool/cmd/main.go",
		"twice.js":                           "twice.js",
		"/elsewhere/T.java":                  "/elsewhere/T.java",
	} {
		req := collecttest.Request(collecttest.Tree("a.xml", suite(`<testcase name="a" line="3" file="`+written+`"><failure/></testcase>`)), "a.xml")
		req.Checkout = checkout
		got := mustRun(t, req).Measurements.Regression.Findings[0]
		collecttest.Equal(t, got.File, want)
		collecttest.Equal(t, got.Line, 3)
	}
}

func TestAScannersFindingHasItsFirstLineButNotInItsKey(t *testing.T) {
	got := scanned(t, scanLog(scanResult("src/a.go", 30), scanResult("src/a.go", 4))).Findings[0]
	collecttest.Equal(t, got.File, "src/a.go")
	collecttest.Equal(t, got.Line, 4)
	collecttest.Equal(t, got.Key, scanned(t, scanLog(scanResult("src/a.go", 9))).Findings[0].Key)
	collecttest.Equal(t, scanned(t, scanLog(scanResult("https://shop.test/a", 9))).Findings[0].File, "")
}
