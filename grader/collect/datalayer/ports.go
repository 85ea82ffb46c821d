package datalayer

import (
	"cmp"
	"maps"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

// Ports compares the statements that passed a port with the recording's. Each pass of a replay is judged
// when the next begins, and then dropped, so memory does not grow with their number.
type Ports struct {
	recording timeline
	// open holds the pass under way in each file, and under nil what no replayer made.
	open map[*collect.Source]*timeline
	// recorded and served hold the databases of the recording, and those that had a port in this run.
	recorded, served map[string]bool
	files            []*collect.Source
	// expected is the recording's statements, from the first pass on.
	expected map[string]runs
	writes   *writeCheck

	rate           grader.Rate
	startUp        int
	findings, lost collect.FindingSet
	shapes         map[string]*grader.Shape
}

// NewPorts returns the collector of the statements that a recorder and a replayer saw.
func NewPorts() *Ports {
	return &Ports{
		open: map[*collect.Source]*timeline{}, recorded: map[string]bool{}, served: map[string]bool{},
		findings: collect.FindingSet{}, lost: collect.FindingSet{}, shapes: map[string]*grader.Shape{},
	}
}

// takes reports whether a statement is compared here and not as one of a log. The recording is read first.
func (p *Ports) takes(s *evidence.Statement, as collect.Role) bool {
	return s.Dependency != "" && (as == collect.Recording || len(p.recorded) > 0)
}

// Listen implements collect.Collector.
func (p *Ports) Listen(file *collect.Source) {
	switch {
	case file.Role == collect.Recording:
		p.listenToRecording(file)
	case file.Role == collect.ThisRun && len(p.recorded) > 0:
		p.listenToRun(file)
	case file.Role == collect.ThisRun:
		p.recording.calls = nil // the recording, which is read first, has no statement for them to cause
	}
}

func (p *Ports) listenToRecording(file *collect.Source) {
	file.Inbound.Listen(func(c *collect.Call) error {
		p.recording.addCall(c, c.Number)
		return nil
	})
	file.Sink.Statements.Listen(func(s evidence.Statement) error {
		// As with the mocks, a saved replay stands for a recording without its misses and faults.
		if !p.takes(&s, file.Role) || s.Replay.Chaos || s.Mock == evidence.MockMissed {
			return nil
		}
		p.recorded[s.Dependency], p.files = true, file.AppendTo(p.files)
		return p.recording.addStatement(&s)
	})
}

func (p *Ports) listenToRun(file *collect.Source) {
	file.Sink.StatementLogs.Listen(func(log evidence.StatementLog) error {
		if log.Dependency != "" {
			p.served[log.Dependency], p.files = true, file.AppendTo(p.files)
		}
		return nil
	})
	file.Inbound.Listen(func(c *collect.Call) error {
		twin := c.Replay.Of
		if c.Replay.Pass == 0 {
			twin = noTwin
		}
		pass, err := p.passOf(file, c.Replay.Pass)
		pass.addCall(c, twin)
		return err
	})
	file.Sink.Statements.Listen(func(s evidence.Statement) error {
		if !p.takes(&s, file.Role) || s.Replay.Chaos {
			return nil
		}
		p.served[s.Dependency], p.files = true, file.AppendTo(p.files)
		pass, err := p.passOf(file, s.Replay.Pass)
		return cmp.Or(err, pass.addStatement(&s))
	})
}

// passOf returns the timeline of a pass, and judges the one before it.
func (p *Ports) passOf(file *collect.Source, number int) (_ *timeline, err error) {
	if number == 0 {
		file = nil
	}
	if before := p.open[file]; before == nil || before.pass < number {
		p.open[file], err = &timeline{pass: number}, p.judge(before)
	}
	return p.open[file], err
}

func (p *Ports) judge(pass *timeline) error {
	if pass == nil || len(p.served) == 0 || pass.pass == 0 && len(pass.statements) == 0 {
		return nil
	}
	if p.expected == nil {
		p.recording.findCauses()
		p.expected = p.recording.byShape(p.served)
		p.writes = newWriteCheck(p.expected)
	}
	pass.findCauses()
	ran, judge := pass.byShape(p.served), newPassJudge(&p.recording, pass)
	shapes := maps.Clone(ran)
	maps.Copy(shapes, p.expected)
	for shape := range shapes {
		recorded, replayed := p.expected[shape], ran[shape]
		p.startUp += len(replayed.startUp)
		p.addToTable(shape, recorded.later, replayed.later)
		findings, failed, missing, absent := judge.differences(shape, recorded, replayed)
		p.rate.Passed += int64(len(replayed.later) - failed)
		p.rate.Total += int64(len(replayed.later) + missing)
		if err := cmp.Or(addAll(p.findings, findings), addAll(p.lost, p.writes.lost(judge, shape, recorded, absent))); err != nil {
			return err
		}
	}
	return nil
}

func addAll(set collect.FindingSet, findings []grader.Finding) error {
	for _, f := range findings {
		if err := set.AddCounted(f, ""); err != nil {
			return err
		}
	}
	return nil
}

// LostWrites returns, after Measure, the recorded writes that a mocked database did not get.
func (p *Ports) LostWrites() []grader.Finding { return p.lost.Findings() }

func (p *Ports) addToTable(shape string, recorded, replayed []*statement) {
	if len(recorded)+len(replayed) == 0 {
		return
	}
	row := cmp.Or(p.shapes[shape], &grader.Shape{Shape: shape})
	p.shapes[shape] = row
	row.Recorded += int64(len(recorded))
	row.Replayed += int64(len(replayed))
	for _, s := range replayed {
		if s.miss != "" || s.failure.Value().Text != "" {
			row.Errors++
		}
	}
}

// Measure implements collect.Collector.
func (p *Ports) Measure(n *collect.Notices) (*grader.Measurements, error) {
	if len(p.recorded) == 0 {
		return nil, nil
	}
	for _, pass := range p.open {
		if err := p.judge(pass); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.recorded)) {
		if !p.served[name] {
			n.Add("The recording holds SQL statements of " + collect.Printable(name) + ", and this run gave that database no port, so Data layer left them out. " +
				"Replay with --dependency " + collect.Printable(name) + "=PORT.")
		}
	}
	if len(p.served) == 0 {
		return nil, nil
	}
	collect.MarkFed(p.files, grader.DataLayer)
	for _, row := range slices.SortedFunc(maps.Values(p.shapes), compareShapes) {
		p.rate.Shapes = append(p.rate.Shapes, *row)
	}
	p.rate.Findings, p.rate.Notes = p.findings.Findings(), p.notes()
	collect.LeaveOut(&p.rate, "statements before the first call", p.startUp)
	if p.rate.Total == 0 {
		p.rate.Cause = grader.NoDatabase
	}
	return &grader.Measurements{DataLayer: &p.rate}, nil
}

func (p *Ports) notes() []string {
	background := 0
	for _, recorded := range p.expected {
		if len(recorded.later) > 0 && recorded.inBackground() {
			background++
		}
	}
	if background == 0 {
		return nil
	}
	return []string{"The recorded service ran " + wording.Plural(background, "shape") + " while no call was under way, as on a timer. " +
		"This run may have fewer of those statements, or as many more as its time allows."}
}
