package rolloutinput

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"shipgrade/grader/collect"
	"shipgrade/grader/collect/regression"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats"
	"shipgrade/grader/rollout"
	"shipgrade/grader/wording"
)

// A batch of text is compared once it has this many lines or bytes.
const batchLines, batchBytes = 4096, 1 << 20

// A shadowSide is the files of one side, by the name of their scenario.
type shadowSide struct {
	files  map[string]*collect.File
	folder bool
}

// shadows makes a scenario of two files, whatever their names, or else one for each name.
func (r *builder) shadows(ctx context.Context, files LooseFiles) error {
	baseline, candidate := files.Baseline, files.Candidate
	ours, errOurs := r.side(ctx, baseline, rollout.Baseline)
	theirs, errTheirs := r.side(ctx, candidate, rollout.Candidate)
	noise, errNoise := r.side(ctx, files.Noise, secondBaseline)
	if err := cmp.Or(errOurs, errTheirs, errNoise); err != nil {
		return err
	}
	if len(files.Noise) == 1 && len(baseline) == 1 && !noise.folder && !ours.folder {
		noise.files = map[string]*collect.File{baseline[0].Name: noise.files[files.Noise[0].Name]}
	}
	for _, name := range slices.Sorted(maps.Keys(noise.files)) {
		if ours.files[name] == nil {
			return collect.InFile(noise.files[name].Name, errors.New("the baseline has no file of which this is a second run"))
		}
	}
	if len(baseline) == 1 && len(candidate) == 1 {
		a, b := baseline[0], candidate[0]
		if ours.folder != theirs.folder {
			return collect.InFile(a.Name+" and "+b.Name, errors.New("one is a folder and the other a file"))
		}
		if !ours.folder {
			return r.scenario(ctx, b.Name, ours.files[a.Name], noise.files[a.Name], theirs.files[b.Name])
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(ours.files)), maps.Keys(theirs.files))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := r.scenario(ctx, name, ours.files[name], noise.files[name], theirs.files[name]); err != nil {
			return err
		}
	}
	return nil
}

// side lists the files of the inputs, and notes each input as a source.
func (r *builder) side(ctx context.Context, inputs []collect.Input, as rollout.Side) (shadowSide, error) {
	side := shadowSide{files: map[string]*collect.File{}}
	var skipped collect.NameList
	for _, in := range inputs {
		var size int64
		files, folder, err := collect.Walk(ctx, in)
		if err != nil {
			return side, err
		}
		for _, f := range files {
			switch name := strings.TrimPrefix(f.Name, strings.TrimSuffix(in.Name, "/")+"/"); {
			case folder && (!f.Regular || isSystemFile(path.Base(name))):
				skipped.Add(f.Name)
			case side.files[name] != nil:
				return side, collect.InFile(f.Name, errors.New("the "+string(as)+" has two files of this name"))
			default:
				side.files[name], size = &f, size+f.Size
			}
		}
		side.folder = folder
		r.addSource(in.Name, string(as), size)
	}
	r.notices.AddAbout(skipped, "Skipped %s with no frames in a folder: %s.")
	return side, nil
}

// isSystemFile reports whether a file is one that a desktop or Git leaves in folders. It must
// neither count as a scenario nor fail one.
func isSystemFile(name string) bool {
	return strings.HasPrefix(name, "._") || slices.Contains([]string{".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".gitignore"}, name)
}

// scenarioFile is one side of a scenario. With no file, it is that of a side which lacks the scenario.
type scenarioFile struct {
	*collect.File
	// traffic is nil for text.
	traffic *formats.File
}

func openScenarioFile(ctx context.Context, f *collect.File) (s scenarioFile, err error) {
	if f == nil {
		return s, nil
	}
	s.File = f
	if err := f.Prepare(ctx); err != nil {
		return s, collect.InFile(f.Name, err)
	}
	s.traffic, err = formats.Traffic(f.Name, s.Open)
	if s.traffic != nil {
		err = f.AttachFolder(s.traffic)
	}
	return s, collect.InFile(f.Name, err)
}

func (r *builder) scenario(ctx context.Context, name string, ours, again, theirs *collect.File) error {
	baseline, errOurs := openScenarioFile(ctx, ours)
	candidate, errTheirs := openScenarioFile(ctx, theirs)
	noise, errNoise := openScenarioFile(ctx, again)
	if err := cmp.Or(errOurs, errTheirs, errNoise); err != nil {
		return err
	}
	if err := r.checkNoise(baseline, noise, candidate); err != nil {
		return err
	}
	var onlyIn rollout.Side
	switch {
	case theirs == nil:
		onlyIn = rollout.Baseline
	case ours == nil:
		onlyIn = rollout.Candidate
	default:
		if err := r.checkPair(name, baseline, candidate); err != nil {
			return err
		}
	}
	s, sentences, err := r.compareFiles(name, baseline, noise, candidate)
	r.notices.AddFor(name, sentences...)
	s.OnlyIn = onlyIn
	r.evidence.Scenarios = append(r.evidence.Scenarios, s)
	return err
}

func (r *builder) checkPair(name string, baseline, candidate scenarioFile) error {
	if err := r.checkDistinct(Pair{baseline.Input, candidate.Input}); err != nil {
		return err
	}
	if (baseline.traffic == nil) != (candidate.traffic == nil) {
		return collect.InFile(baseline.Name+" and "+candidate.Name, errors.New("one is recorded traffic and the other is not"))
	}
	if baseline.traffic == nil || baseline.Size != candidate.Size {
		return nil
	}
	ours, errOurs := baseline.traffic.Digest()
	theirs, errTheirs := candidate.traffic.Digest()
	if ours == theirs {
		r.notices.AddFor(name, copiedSentence)
	}
	return cmp.Or(collect.InFile(baseline.Name, errOurs), collect.InFile(candidate.Name, errTheirs))
}

func (r *builder) compareFiles(name string, baseline, noise, candidate scenarioFile) (rollout.Scenario, []string, error) {
	if baseline.traffic == nil && candidate.traffic == nil {
		return compareText(name, baseline, noise, candidate)
	}
	return regression.CompareTraffic(name, r.Config, baseline.exchanges, noise.exchanges, candidate.exchanges)
}

func (s scenarioFile) exchanges(sink *evidence.Sink) error {
	if s.File == nil {
		return nil
	}
	return collect.InFile(s.Name, s.traffic.Read(sink))
}

// compareText compares line by line, and holds only a batch of each side at a time. Two sides
// that are equally blank have no frames.
func compareText(name string, baseline, noise, candidate scenarioFile) (rollout.Scenario, []string, error) {
	ours, again, theirs := baseline.lines(), noise.lines(), candidate.lines()
	defer ours.stop()
	defer again.stop()
	defer theirs.stop()
	s, blank := rollout.Scenario{Name: name}, true
	for {
		a, b := ours.pending(), theirs.pending()
		if len(a) > 0 && len(b) > 0 {
			both := min(len(a), len(b))
			a, b = a[:both], b[:both]
			excuseNoise(a, again, b)
		} else if len(a)+len(b) == 0 {
			break
		}
		s.Extend(a, b)
		blank = blank && !slices.ContainsFunc(a, func(line string) bool { return strings.TrimSpace(line) != "" })
		ours.unread, theirs.unread = ours.unread[len(a):], theirs.unread[len(b):]
	}
	if err := cmp.Or(ours.err, again.err, theirs.err); err != nil || !blank || s.First != nil || s.Compared() == 0 {
		return s, nil, err
	}
	return rollout.Scenario{Name: name}, []string{"Both sides hold " + wording.Plural(s.Compared(), "blank line") + " and nothing else, which is no frame. Check that they produced their output."}, nil
}

// lineStream gives a file's lines in batches.
type lineStream struct {
	next   func() ([]string, bool)
	stop   func()
	unread []string
	err    error
}

// pending returns the lines that are yet to be compared: none only at the end of the file.
func (l *lineStream) pending() []string {
	if len(l.unread) == 0 {
		l.unread, _ = l.next()
	}
	return l.unread
}

func (s scenarioFile) lines() *lineStream {
	l := &lineStream{}
	l.next, l.stop = iter.Pull(func(yield func([]string) bool) {
		if s.File == nil {
			return
		}
		var batch []string
		size := 0
		l.err = collect.InFile(s.Name, formats.EachLine(s.Open, func(line string) error {
			batch, size = append(batch, line), size+len(line)
			if len(batch) < batchLines && size < batchBytes {
				return nil
			}
			if !yield(batch) {
				return context.Canceled
			}
			batch, size = batch[:0], 0
			return nil
		}))
		if l.err == nil {
			yield(batch)
		}
	})
	return l
}
