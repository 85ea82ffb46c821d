// Package coverage reads reports of code coverage: Go cover profiles, lcov, Cobertura, JaCoCo and Clover.
// A line counts once however often it is listed, and any hit covers it. A report's own totals are never used.
package coverage
