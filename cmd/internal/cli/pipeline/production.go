package pipeline

import (
	"fmt"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/cli/progress"
	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/coverage"
	"shipgrade/grader/fields"
	"shipgrade/grader/reference"
	"shipgrade/grader/wording"
)

type productionCommand struct {
	Logs []string `arg:"" help:"Access logs, folders of them, or quoted patterns."`
	serverFlags
	Service string `required:"" help:"The service whose traffic it is. A new name creates it." placeholder:"NAME"`
}

func (p *productionCommand) Run(c *console.Console) error {
	if problems := fields.Check(grader.Labels{Service: p.Service}); problems != nil {
		return problems
	}
	server, err := p.connect(c)
	if err != nil {
		return err
	}
	rules, err := server.Rules(c.Ctx, p.Service)
	if err != nil {
		return err
	}
	counts, err := p.count(c, rules.Request(p.Service))
	if err != nil {
		return err
	}
	stored, err := server.SaveProduction(c.Ctx, p.Service, &counts)
	if err != nil {
		return err
	}
	if !rules.Exists {
		c.Notef("Created the service %q.", p.Service)
	}
	_, err = fmt.Fprintf(c.Stdout, "Sent the counts of %s. The coverage window of %s now holds %s.\n",
		requests(&counts), wording.Plural(stored.WindowDays, "day"), requests(&stored.Production))
	return err
}

func (p *productionCommand) count(c *console.Console, req collect.Request) (counts reference.Production, err error) {
	if req.Production, err = inputs(p.Logs); err != nil {
		return counts, err
	}
	bar := progress.NewBar(c.Stderr)
	defer bar.Clear()
	bar.Watch(req.Production)
	return coverage.CountProduction(c.Ctx, req)
}

func requests(p *reference.Production) string {
	var total int64
	days := map[string]bool{}
	for i := range p.Days {
		total += p.Days[i].Requests()
		days[p.Days[i].Day] = true
	}
	return wording.Plural(total, "request") + " on " + wording.Plural(len(days), "day")
}
