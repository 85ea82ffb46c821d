package rolloutinput

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/regression"
	"shipgrade/grader/config"
	"shipgrade/grader/formats/native"
	"shipgrade/grader/rollout"
	"shipgrade/grader/wording"
)

// Request is everything that one rollout result is made from.
type Request struct {
	// Documents are files of Rollout JSON.
	Documents []collect.Input
	// Shadows are pairs of files, each a scenario, or of folders, with a scenario for each name.
	Shadows []Pair
	// Noise is empty, or holds a second run of the baseline for each of Shadows.
	Noise []collect.Input
	// Live are scenarios whose traffic is made while it is compared.
	Live []LiveShadow
	// Loose is for a sender that cannot name folders.
	Loose LooseFiles
	// Benchmarks is the output of go test -bench on both sides; nil if there is none.
	Benchmarks *Pair
	Config     config.Collection
	// SameFile tells whether two names lead to one file. It is nil where none can.
	SameFile func(a, b fs.FileInfo) bool
}

// Pair is the same kind of input from the baseline and from the candidate.
type Pair struct{ Baseline, Candidate collect.Input }

// LiveShadow is a scenario of two replays.
type LiveShadow struct {
	Name                string
	Baseline, Candidate regression.Exchanges
	// Noise, unless nil, is a second replay against the baseline.
	Noise regression.Exchanges
}

// LooseFiles are the files of both sides. One on each side is a pair; more are paired by name, as in folders.
type LooseFiles struct{ Baseline, Noise, Candidate []collect.Input }

// builder is one pass over a Request's files.
type builder struct {
	*Request
	evidence rollout.Evidence
	notices  collect.Notices
}

// Read reads the request's files, compares their frames and returns normalized evidence. Its
// error is the context's, or else the fault of the input, and then names the file.
func Read(ctx context.Context, req *Request) (rollout.Evidence, error) {
	if len(req.Documents)+len(req.Shadows)+len(req.Live)+len(req.Loose.Baseline) == 0 && req.Benchmarks == nil {
		return rollout.Evidence{}, errors.New("no evidence was given")
	}
	r := &builder{Request: req}
	err := r.all(ctx)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return rollout.Evidence{}, err
	}
	return r.evidence, nil
}

func (r *builder) all(ctx context.Context) error {
	for _, in := range r.Documents {
		if err := r.document(ctx, in); err != nil {
			return err
		}
	}
	for i, pair := range r.Shadows {
		files := LooseFiles{Baseline: []collect.Input{pair.Baseline}, Candidate: []collect.Input{pair.Candidate}}
		if len(r.Noise) > 0 {
			files.Noise = r.Noise[i : i+1]
		}
		if err := r.shadows(ctx, files); err != nil {
			return err
		}
	}
	if err := r.shadows(ctx, r.Loose); err != nil {
		return err
	}
	if r.Benchmarks != nil {
		if err := r.benchmarks(ctx, *r.Benchmarks); err != nil {
			return err
		}
	}
	for _, live := range r.Live {
		s, sentences, err := regression.CompareTraffic(live.Name, r.Config, live.Baseline, live.Noise, live.Candidate)
		if err != nil {
			return collect.InFile(live.Name, err)
		}
		r.notices.AddFor(live.Name, sentences...)
		r.addSource(live.Name, "live replay", 0)
		r.evidence.Scenarios = append(r.evidence.Scenarios, s)
	}
	r.evidence.Notices = r.notices.List()
	err := r.evidence.Normalize()
	return collect.InFile(collect.SourceNames(r.evidence.Sources), err)
}

// openOne opens an input that must be a file.
func openOne(ctx context.Context, in collect.Input) (*collect.File, error) {
	files, folder, err := collect.Walk(ctx, in)
	if err != nil {
		return nil, err
	}
	if folder {
		return nil, collect.InFile(in.Name, errors.New("it is a folder, and only --baseline and --candidate take one"))
	}
	return &files[0], collect.InFile(in.Name, files[0].Prepare(ctx))
}

func (r *builder) addSource(name, kind string, size int64) {
	r.evidence.Sources = append(r.evidence.Sources, grader.Source{Name: name, Kind: kind, Bytes: size})
}

// checkDistinct refuses a pair that is one file, which would pass without the candidate being looked at.
func (r *builder) checkDistinct(p Pair) error {
	a, errA := fs.Stat(p.Baseline.FS, p.Baseline.Path)
	b, errB := fs.Stat(p.Candidate.FS, p.Candidate.Path)
	if errA == nil && errB == nil && r.SameFile != nil && r.SameFile(a, b) {
		return collect.InFile(p.Candidate.Name, errors.New("both sides are one and the same file; give each side its own output"))
	}
	return nil
}

// copiedSentence is said of two sides whose very timings agree.
const copiedSentence = "Both sides have the same content, down to their timings. Check that one is not a copy of the other."

func (r *builder) document(ctx context.Context, in collect.Input) error {
	f, err := openOne(ctx, in)
	if err != nil {
		return err
	}
	doc, err := native.ReadRollout(f.Open)
	if err != nil {
		return collect.InFile(f.Name, err)
	}
	r.addSource(f.Name, "Rollout JSON", f.Size)
	return collect.InFile(f.Name, r.addDocument(doc))
}

// addScenarios numbers the names that one file repeats, or that masking makes alike. A name that
// two files share is left to be refused, so that a file given twice cannot count twice.
func (r *builder) addScenarios(list []native.ScenarioFrames) {
	uses := map[string]int{}
	for _, s := range list {
		given := wording.CleanName(s.Name)
		name := given
		for uses[name] > 0 {
			uses[given]++
			name = fmt.Sprintf("%s (%d)", given, uses[given])
		}
		uses[name] = 1
		r.evidence.Scenarios = append(r.evidence.Scenarios, rollout.Compare(name, s.Baseline, s.Candidate))
	}
}

func (r *builder) addDocument(doc *native.RolloutDocument) error {
	e := &r.evidence
	r.addScenarios(doc.Scenarios)
	if doc.Benchmark != nil {
		e.Gate = cmp.Or(e.Gate, &rollout.Gate{})
		e.Gate.Metrics = append(e.Gate.Metrics, doc.Benchmark...)
	}
	if doc.Queue != nil && e.Queue != nil && *doc.Queue != *e.Queue {
		return errors.New("queue_telemetry: differs from that of an earlier file, and a result holds one")
	}
	e.Queue = cmp.Or(doc.Queue, e.Queue)
	if doc.Runtime == nil {
		return nil
	}
	if e.Runtime != (rollout.Runtime{}) && *doc.Runtime != e.Runtime {
		return errors.New("runtime: differs from that of an earlier file, and a result holds one")
	}
	e.Runtime = *doc.Runtime
	return nil
}
