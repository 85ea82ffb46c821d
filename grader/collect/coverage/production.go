package coverage

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
	"shipgrade/grader/fields"
	"shipgrade/grader/reference"
	"shipgrade/grader/wording"
)

// maxProductionRows bounds the counts of all logs together, each of which is bounded by itself.
const maxProductionRows = 5_000_000

// CountProduction reads the request's production logs into counts per day, with the endpoint names
// of its spec and config. Its error is the context's, or else the fault of the input.
func CountProduction(ctx context.Context, req collect.Request) (reference.Production, error) {
	if len(req.Production) == 0 {
		return reference.Production{}, errors.New("no access log was given")
	}
	r := collect.NewReader(ctx, &collect.Request{Production: req.Production, Spec: req.Spec, Config: req.Config})
	logs := newProductionLogs(r.Run, false)
	if _, err := r.Measure(logs); err != nil {
		return reference.Production{}, err
	}
	if problems := fields.Check(&logs.counts); len(problems) > 0 {
		return reference.Production{}, collect.InFile(collect.SourceNames(r.SourceList()), fmt.Errorf("send fewer logs at a time: %w", problems.Err()))
	}
	return logs.counts, nil
}

// productionLogs counts the calls in the access logs. It measures no family itself.
type productionLogs struct {
	run    *collect.Run
	blocks bool
	// counts is complete after Measure.
	counts    reference.Production
	parts     map[logPart]reference.ProductionDay
	rows      int
	current   *logFile
	files     []*collect.Source
	misplaced collect.NameList
	names     speclessNames
}

type logPart struct{ day, log string }

// logFile is the counts of the file being read.
type logFile struct {
	days map[int64]*logDay
	// last is the day of the latest line with a time, and takes the lines that have none.
	last    *logDay
	undated int64
}

// logDay is what one file holds for one day. A log is known by its first line, which stays when it
// grows or is rotated. But two hosts may well begin a day with the same probe, so the lines from
// the first call that counts are a part of their own, known by that call too.
type logDay struct {
	number      int64 // days since 1970
	first, rest *callCounts
}

func newProductionLogs(r *collect.Run, blocks bool) *productionLogs {
	return &productionLogs{run: r, blocks: blocks, parts: map[logPart]reference.ProductionDay{}, names: speclessNames{}}
}

func (p *productionLogs) Listen(file *collect.Source) {
	p.closeFile()
	if file.Role != collect.Production {
		file.Sink.Accesses.Listen(collect.ListOnFirstFact[evidence.Access](&p.misplaced, file))
		return
	}
	p.files, p.current = append(p.files, file), &logFile{days: map[int64]*logDay{}}
	file.Sink.Accesses.Listen(func(a evidence.Access) error {
		file.MarkFed(grader.Coverage)
		return p.add(&a)
	})
}

func (p *productionLogs) add(a *evidence.Access) error {
	file := p.current
	if !a.Time.IsZero() {
		file.selectDay(a)
	} else if a.Method != "" {
		return errors.New("the request has no time that can be read; log it as ISO 8601 under the key time")
	}
	if file.last == nil {
		file.undated++
		return nil
	}
	counts := file.last.partFor(a)
	counts.notHTTP, file.undated = counts.notHTTP+file.undated, 0
	if a.Method == "" {
		counts.notHTTP++
		return nil
	}
	p.rows += counts.add(callKey{a.Method, p.pathOf(a), a.Status})
	if p.rows > maxProductionRows {
		return fmt.Errorf("the logs hold more than the limit of %s counts by day, endpoint and status", wording.Commas(maxProductionRows))
	}
	return nil
}

// pathOf keeps a template such as /{page} from taking in the probes, which would count as its calls.
// A last segment with a digit is no probe's, and spares most lines the patterns.
func (p *productionLogs) pathOf(a *evidence.Access) string {
	name := p.run.Endpoints.Path(a.Path)
	if strings.HasSuffix(name, "}") && !strings.ContainsAny(path.Base(a.Path), "0123456789") && leftOutReason(http.MethodGet, a.Path) != "" {
		return endpoint.Fold(a.Path)
	}
	if withoutSpec := p.run.Endpoints.WithoutSpec; withoutSpec != nil && strings.Contains(name, "{") {
		p.names.add(a.Method, name, withoutSpec.Path(a.Path))
	}
	return name
}

const secondsPerDay = 24 * 60 * 60

func (f *logFile) selectDay(a *evidence.Access) {
	number := a.Time.Unix() / secondsPerDay
	if f.last != nil && f.last.number == number {
		return
	}
	if f.days[number] == nil {
		f.days[number] = &logDay{number: number, first: newCallCounts(logName(a.Text))}
	}
	f.last = f.days[number]
}

func (d *logDay) partFor(a *evidence.Access) *callCounts {
	if d.rest == nil && a.Method != "" && leftOutReason(a.Method, a.Path) == "" {
		d.rest = newCallCounts(logName(d.first.log + a.Text))
	}
	return cmp.Or(d.rest, d.first)
}

func logName(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// closeFile keeps the longer of two copies of a log, whichever came first.
func (p *productionLogs) closeFile() {
	if p.current == nil {
		return
	}
	for _, day := range p.current.days {
		for _, counts := range []*callCounts{day.first, day.rest} {
			if counts == nil {
				continue
			}
			part := counts.stored(time.Unix(day.number*secondsPerDay, 0).UTC().Format(time.DateOnly))
			if id := (logPart{part.Day, part.Log}); linesOf(part) > linesOf(p.parts[id]) {
				p.parts[id] = part
			}
		}
	}
	p.current = nil
}

func linesOf(day reference.ProductionDay) int64 { return day.NotHTTP + day.Requests() }

var errMisplacedLog = errors.New("an access log counts only as production traffic, and the config lets Coverage block; give it with --production")

func (p *productionLogs) Measure(n *collect.Notices) (*grader.Measurements, error) {
	p.closeFile()
	stored := p.run.StoredProduction
	if p.blocks && p.misplaced.Count > 0 && len(p.run.Production) == 0 && (stored == nil || len(stored.Days) == 0) {
		return nil, collect.InFile(p.misplaced.String(), errMisplacedLog)
	}
	n.AddAbout(p.misplaced, "Left out %s: %s. An access log counts only as production traffic; give it with --production.")
	var others collect.NameList
	for _, file := range p.files {
		if !file.Feeds(grader.Coverage) {
			others.Add(file.Name)
		}
	}
	if others.Count > 0 {
		return nil, collect.InFile(others.String(), errors.New("only an access log can be production traffic"))
	}
	p.counts.Days = slices.SortedFunc(maps.Values(p.parts), func(a, b reference.ProductionDay) int {
		return cmp.Or(strings.Compare(a.Day, b.Day), strings.Compare(a.Log, b.Log))
	})
	return nil, nil
}
