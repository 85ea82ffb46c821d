package grader_test

import (
	"fmt"
	"slices"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

const securityBlocks = "families: {security: {role: blocks}}"

func highFinding(check string, count int) string {
	return fmt.Sprintf("security: {scanned: 1, findings: [{check: %s, endpoint: deploy.yaml, severity: high, count: %d}]}", check, count)
}

func TestAnAcceptanceOfScannerResultsCoversNoMoreThanItHad(t *testing.T) {
	two := accepting(t, highFinding("privileged", 2), "privileged")
	for count, want := range map[int]grader.Verdict{1: "ready", 2: "ready", 3: "not_ready"} {
		testkit.Same(t, fmt.Sprint(count), assess(t, highFinding("privileged", count), securityBlocks, two).Card.Verdict, want)
	}
	grown := assess(t, highFinding("privileged", 3), securityBlocks, two).Card
	why := grader.Caveat{Kind: "accepted", Family: "security", Text: "Security has 1 finding open again, with more results than were accepted."}
	testkit.Same(t, "it says why", slices.Contains(grown.Caveats, why), true)

	calls := accepting(t, highFinding("sensitive_data", 2), "sensitive_data")
	testkit.Same(t, "a count of calls may grow", assess(t, highFinding("sensitive_data", 30), securityBlocks, calls).Card.Verdict, "ready")
}

func TestAcceptancesOfItsAliasesCoverAFindingOnlyTogether(t *testing.T) {
	earlier := func(user string, count int64) grader.Acceptance {
		a := accepting(t, rate("regression", 0, count, fmt.Sprintf("check: body, endpoint: GET /users/%s, count: %d", user, count)), "body")
		a.ID = user
		return a
	}
	folded := rate("regression", 5, 10,
		`check: body, endpoint: "GET /users/{name}", count: 5, aliases: [{endpoint: GET /users/ann, count: 2}, {endpoint: GET /users/bo, count: 3}]`)
	testkit.Same(t, "one of two", assess(t, folded, "", earlier("ann", 2)).Card.Verdict, "not_ready")
	both := assess(t, folded, "", earlier("ann", 2), earlier("bo", 3))
	testkit.Same(t, "both", both.Card.Verdict, "ready")
	testkit.Same(t, "graded again from its copies", assess(t, folded, "", both.Acceptances...).Covers, both.Covers)
}

func TestAnAliasIsMasked(t *testing.T) {
	m := measurements(t, rate("regression", 0, 1, `check: body, aliases: [{endpoint: "GET /a?password=hunter2hunter2", count: 1}]`))
	testkit.Same(t, "endpoint", m.Regression.Findings[0].Aliases[0].Endpoint, "GET /a?password=[masked]")
}
