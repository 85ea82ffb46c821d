package pipeline

import (
	"cmp"
	"fmt"
	"strings"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/cli/testcommand"
	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/report"
)

type gradeCommand struct {
	evidenceFlags
	outputFlags
	Config string `help:"A test config, in JSON or YAML. Without one, the defaults apply." placeholder:"FILE"`
}

func (*gradeCommand) Help() string { return fmt.Sprintf(testcommand.Help, "grade") }

func (g *gradeCommand) Run(c *console.Console) error {
	config, err := readConfig(g.Config)
	if err != nil {
		return err
	}
	evidence, err := g.collect(c, collect.Request{Config: config}, g.JSON)
	if err != nil {
		return err
	}
	report, err := unstoredReport(grader.Input{Settings: config.Settings()}, evidence)
	if err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(strings.Join(g.Evidence, ", "), "the test command"), err)
	}
	return g.show(c, report)
}

// unstoredReport grades evidence with no server, and so with no acceptances.
func unstoredReport(in grader.Input, evidence grader.Evidence) (*report.Report, error) {
	a, err := grader.Assess(in, evidence.Measurements, nil)
	if err != nil {
		return nil, err
	}
	return &report.Report{Header: report.Header{Status: report.StatusOf(&a.Card)}, Evidence: evidence, Readiness: a.Card}, nil
}
