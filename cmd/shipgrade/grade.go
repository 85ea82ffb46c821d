package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/web/api"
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

func readConfig(path string) (grader.Config, error) {
	if path == "" {
		return grader.Config{}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return grader.Config{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, api.MaxBody+1))
	if err != nil {
		return grader.Config{}, err
	}
	if len(text) > api.MaxBody {
		return grader.Config{}, fmt.Errorf("a test config may be at most %s", humanize.IBytes(api.MaxBody))
	}
	return grader.ParseConfig(text)
}
