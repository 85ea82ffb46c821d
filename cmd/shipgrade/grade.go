package main

import (
	"fmt"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/collect"
)

type gradeCommand struct {
	evidenceFlags
	outputFlags
	Config string `help:"A test config, in JSON or YAML. Without one, the defaults apply." placeholder:"FILE"`
}

func (g *gradeCommand) Run(c *console) error {
	config, err := readConfig(g.Config)
	if err != nil {
		return fmt.Errorf("%s: %w", g.Config, withoutPath(err))
	}
	evidence, err := g.collect(c, collect.Request{Config: config})
	if err != nil {
		return err
	}
	a, err := grader.Assess(grader.Input{Settings: config.Settings()}, evidence.Measurements, nil)
	if err != nil {
		return fmt.Errorf("%s: %w", strings.Join(g.Evidence, ", "), err)
	}
	return g.show(c, &grader.Report{Header: grader.Header{Status: a.Card.Status()}, Evidence: evidence, Readiness: a.Card})
}
