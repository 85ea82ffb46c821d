package demo

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/web/app/qualityruns"
	"shipgrade/web/app/uploads"
	"shipgrade/web/wire"
)

// An iteration says how much each kind of sample file finds wrong.
type iteration struct {
	build string
	// reviewed takes the first of sampleIssues, and barriers the first of sampleBarriers.
	reviewed, lints, barriers, failing int
	noAudit                            bool
	// note follows the iteration.
	note string
}

var sampleIssues = []string{
	`"dimension": "quality", "severity": "minor", "title": "Deep nesting in the discount rules", "location": "pricing/discount.js:88"`,
	`"dimension": "quality", "severity": "major", "title": "A failed request is swallowed without a message", "location": "api/client.js:41"`,
	`"dimension": "completeness", "severity": "major", "title": "The export button is a stub", "location": "pages/history.js:17"`,
	`"dimension": "correctness", "severity": "major", "title": "Totals are rounded before tax is added", "location": "pricing/total.js:23"`,
	`"dimension": "integrity", "severity": "major", "cross_file": true, "title": "The script expects #summary, which the page lacks", "location": "pages/checkout.js:9"`,
	`"dimension": "quality", "severity": "major", "title": "One function renders, validates and saves", "location": "pages/checkout.js:52"`,
	`"dimension": "correctness", "severity": "critical", "title": "An empty list crashes the page", "location": "pages/list.js:30"`,
}

var sampleBarriers = []string{
	`"id": "region", "impact": "moderate", "help": "All page content should be contained by landmarks", "nodes": [{"target": [".promo"]}]`,
	`"id": "color-contrast", "impact": "serious", "help": "Elements must meet minimum color contrast ratio thresholds", "nodes": [{"target": [".price"]}, {"target": [".hint"]}]`,
	`"id": "label", "impact": "critical", "help": "Form elements must have labels", "nodes": [{"target": ["#coupon"]}]`,
}

func objects(members []string) string {
	if len(members) == 0 {
		return "[]"
	}
	return "[{" + strings.Join(members, "}, {") + "}]"
}

func (it iteration) files() (inputs []collect.Input) {
	const criteria = 40
	var lints []string
	for i := range it.lints {
		lints = append(lints, fmt.Sprintf(`"ruleId": "no-unused-vars", "locations": [{"physicalLocation": {"artifactLocation": {"uri": "pages/list.js"}, "region": {"startLine": %d}}}]`, 12+i*17))
	}
	var cases strings.Builder
	for i := range criteria {
		outcome := ""
		if i < it.failing {
			outcome = "<failure/>"
		}
		fmt.Fprintf(&cases, `<testcase name="criterion %d">%s</testcase>`, i+1, outcome)
	}
	add := func(name, content string) { inputs = append(inputs, oneFile(name, content)) }
	add("review.json", `{"files_built": 48, "checked": ["correctness", "completeness", "integrity", "quality"],
		"criteria": {"coverage": {"passed": 12, "total": 12}}, "issues": `+objects(sampleIssues[:it.reviewed])+`}`)
	add("acceptance.xml", `<testsuite name="acceptance">`+cases.String()+`</testsuite>`)
	add("eslint.sarif", `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "ESLint",
		"rules": [{"id": "no-unused-vars", "shortDescription": {"text": "Disallow unused variables"}}]}}, "results": `+objects(lints)+`}]}`)
	if !it.noAudit {
		add("axe.json", `{"testEngine": {"name": "axe-core"}, "url": "https://shop.example/checkout", "violations": `+objects(sampleBarriers[:it.barriers])+`}`)
	}
	return inputs
}

// qualityRun sends iterations some hours apart, up to a last one.
func qualityRun(service string, run wire.RunLabels, last time.Duration, iterations ...iteration) (events []event) {
	const every = 7 * time.Hour
	for i, it := range iterations {
		ago, labels, runID := last+every*time.Duration(len(iterations)-1-i), run, ""
		labels.Finish = run.Finish && i == len(iterations)-1
		events = append(events, event{ago, func(p *seeder) error {
			result, err := p.app.Uploads.Iteration(p.ctx, runner(), &uploads.Iteration{
				Labels: grader.Labels{Service: service, Build: it.build, Branch: "main"}, RunLabels: labels, Evidence: it.files(),
			})
			if err == nil {
				runID = result.Run.ID
			}
			return err
		}})
		if it.note != "" {
			events = append(events, event{ago - time.Hour, func(p *seeder) error {
				_, err := p.app.Quality.AddNote(p.ctx, Visitor(), runID, qualityruns.NoteInput{Text: it.note})
				return err
			}})
		}
	}
	return events
}

func qualityRuns() []event {
	return slices.Concat(
		qualityRun("orders", wire.RunLabels{Run: "order history", Team: "checkout", Finish: true}, 9*day,
			iteration{build: "v1.4.0", reviewed: 5, lints: 6, barriers: 2, failing: 4}, iteration{build: "v1.4.1", reviewed: 2, lints: 2, barriers: 1}),
		qualityRun("orders", wire.RunLabels{Run: "new checkout", Team: "checkout"}, 80*time.Minute,
			iteration{build: "v1.4.2", reviewed: 7, lints: 14, barriers: 3, failing: 13},
			iteration{build: "v1.4.2", reviewed: 6, lints: 12, barriers: 3, failing: 7, note: "Label the coupon field and fix the contrast before adding features."},
			iteration{build: "v1.4.2", reviewed: 4, lints: 11, barriers: 1, failing: 6},
			iteration{build: "v1.4.3", reviewed: 3, lints: 3, barriers: 1, failing: 1, note: "Good. Now move the summary into its own template."},
			iteration{build: "v1.4.3", reviewed: 5, lints: 4, barriers: 1, failing: 2}),
		qualityRun("payments", wire.RunLabels{Run: "refunds", Team: "checkout", Finish: true}, 5*time.Hour,
			iteration{build: "v3.0.1", reviewed: 4, lints: 5, barriers: 2, failing: 3}, iteration{build: "v3.0.2", reviewed: 2, lints: 2, barriers: 1, failing: 1},
			iteration{build: "v3.0.2", reviewed: 1, lints: 1}),
		qualityRun("search", wire.RunLabels{Run: "facets", Team: "discovery", Finish: true}, 6*day,
			iteration{build: "v0.9.0", reviewed: 7, lints: 9, barriers: 2, failing: 8}, iteration{build: "v0.9.1", reviewed: 1, lints: 1, barriers: 3}),
		qualityRun("search", wire.RunLabels{Team: "discovery"}, 4*time.Hour, iteration{build: "v0.9.2", reviewed: 3, lints: 2, failing: 1, noAudit: true}),
	)
}
