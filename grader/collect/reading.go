package collect

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/dustin/go-humanize"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats"
	"shipgrade/grader/wording"
)

// reading is one pass over a request's files.
type reading struct {
	run        *run
	collectors []collector
	sources    []*source
	notices    notices
	// seen holds the name under which each content was first read.
	seen                            map[content]string
	kinds                           kindFilter
	skipped, foreign, specs, copies fileList
	rollouts                        fileList
	unread                          *unreadFiles
}

// kindFilter is the kinds of file that a reading takes, and what for.
type kindFilter struct {
	names   []string
	purpose string
}

// errForeign is the error for a file of a kind that some other reading takes.
var errForeign = errors.New("does not count")

func (k kindFilter) explain(err error) error {
	return fmt.Errorf("%w; the known kinds are %s", err, wording.List(k.names))
}

// content is what makes two files the same evidence. An FS has no other identity for a file, and
// a copy that counted again would water down the failures of every other file.
type content struct {
	role   role
	digest formats.Digest
}

func newReading(req *Request) *reading {
	r := &reading{run: newRun(req), seen: map[content]string{}, unread: newUnreadFiles(), kinds: kindFilter{formats.KindNames(), "readiness evidence"}}
	for _, newCollector := range collectorTable {
		r.collectors = append(r.collectors, newCollector(r.run))
	}
	return r
}

func (r *reading) all(ctx context.Context) (grader.Evidence, error) {
	r.run.ctx = ctx
	if err := r.loadSpec(ctx); err != nil {
		return grader.Evidence{}, err
	}
	if err := r.inputs(ctx); err != nil {
		return grader.Evidence{}, err
	}
	sum := &grader.Measurements{}
	for _, c := range r.collectors {
		measured, err := c.measure(&r.notices)
		if err != nil {
			return grader.Evidence{}, err
		}
		sum.Add(measured)
	}
	result := grader.Evidence{Measurements: sum, Sources: r.sourceList(), Notices: r.notices.list()}
	if err := result.Normalize(); err != nil {
		return grader.Evidence{}, &fileError{r.names() + " together", err}
	}
	return result, nil
}

// inputs reads every file of the request into the collectors.
func (r *reading) inputs(ctx context.Context) error {
	live := r.run.Live
	if live != nil {
		if err := r.recorded(live.Recorded); err != nil {
			return err
		}
	}
	for _, group := range r.run.roles() {
		for _, in := range withoutBodyInputs(ctx, group.inputs) {
			if err := r.input(ctx, in, group); err != nil {
				return err
			}
		}
	}
	if err := r.unread.check(); err != nil {
		return err
	}
	r.noteSkipped()
	if len(r.run.Evidence) > 0 && r.run.Origin != "" && r.run.calls[recording] == 0 {
		return errors.New("--origin: the recording has no inbound call to " + safe(r.run.Origin))
	}
	if live != nil {
		return r.play(live)
	}
	return nil
}

func (r *reading) noteSkipped() {
	r.notices.addAbout(r.foreign, "Skipped %s that another scorecard reads: %s.")
	r.notices.addAbout(r.skipped, "Skipped %s of no known kind: %s.")
	r.notices.addAbout(r.specs, "Skipped %s as evidence: %s. An OpenAPI document counts only when it is given with --spec.")
	r.notices.addAbout(r.rollouts, "Skipped %s of the Rollout scorecard: %s. Rollout JSON counts only with shipgrade rollout.")
	r.notices.addAbout(r.copies, "Left out %s with the same content as another: %s.")
}

func (r *reading) sourceList() (list []grader.Source) {
	for _, s := range r.sources {
		list = append(list, s.Source)
	}
	return list
}

func (r *reading) names() string {
	var all fileList
	for _, source := range r.sources {
		all.add(source.Name)
	}
	return all.String()
}

func (r *reading) input(ctx context.Context, in Input, group roleInputs) error {
	var w walker
	if err := w.walk(ctx, in, 0); err != nil {
		return err
	}
	alone, known := len(group.inputs) == 1 && len(w.files) == 1, 0
	for _, f := range w.files {
		// Opening a stray pipe or socket could wait forever.
		err := formats.ErrUnknown
		if f.regular || !w.folder {
			err = r.file(ctx, f, group.role, alone)
		}
		switch {
		case err == nil:
			known++
		case w.folder && errors.Is(err, formats.ErrUnencoded):
			r.unread.addUnencoded(f.Name, group.role)
			r.notices.add(f.Name, "Skipped, since "+formats.ErrUnencoded.Error()+".")
		case w.folder && (errors.Is(err, formats.ErrUnknown) || errors.Is(err, formats.ErrEmpty)):
			if err := r.unread.add(ctx, f, group.role); err != nil {
				return &fileError{f.Name, err}
			}
			r.skipped.add(f.Name)
		case w.folder && errors.Is(err, formats.ErrRollout):
			r.rollouts.add(f.Name)
		case w.folder && errors.Is(err, errForeign):
			r.foreign.add(f.Name)
		case errors.Is(err, formats.ErrUnknown), errors.Is(err, formats.ErrMisnamed), errors.Is(err, errForeign):
			return &fileError{f.Name, r.kinds.explain(err)}
		case w.folder && errors.Is(err, formats.ErrOpenAPI):
			if r.run.Spec == nil || path.Clean(r.run.Spec.Name) != path.Clean(f.Name) {
				r.specs.add(f.Name)
			}
		default:
			return &fileError{f.Name, err}
		}
	}
	if known == 0 {
		return &fileError{in.Name, r.kinds.explain(errors.New("the folder holds no file of a known kind"))}
	}
	return nil
}

// file reads one file. One that is alone in its role can be nothing's copy.
func (r *reading) file(ctx context.Context, f file, as role, alone bool) error {
	open, err := f.opener(ctx)
	if err != nil {
		return err
	}
	known, err := formats.Recognize(f.Name, open)
	if err != nil {
		return err
	}
	if !slices.Contains(r.kinds.names, known.Kind()) {
		return fmt.Errorf("it is %s, which %w as %s", known.Kind(), errForeign, r.kinds.purpose)
	}
	if err := f.offerFolder(known); err != nil {
		return err
	}
	if f.size > formats.MaxFileBytes {
		return errors.New("the file is larger than the limit of " + humanize.IBytes(formats.MaxFileBytes))
	}
	if !alone {
		if again, err := r.seenBefore(known, f.Name, as); again || err != nil {
			return err
		}
	}
	return r.read(&source{Source: grader.Source{Name: f.Name, Kind: known.Kind() + as.mark(), Bytes: f.size}, role: as}, known.Read)
}

func (r *reading) seenBefore(known *formats.File, name string, as role) (bool, error) {
	digest, err := known.Digest()
	if err != nil {
		return false, err
	}
	first, again := r.seen[content{as, digest}]
	if !again {
		r.seen[content{as, digest}] = name
	} else if path.Clean(first) != path.Clean(name) {
		r.copies.add(fmt.Sprintf("%s (as %s)", name, first))
	}
	return again, nil
}

func (r *reading) read(s *source, into func(*evidence.Sink) error) error {
	if len(r.sources) == grader.MaxSources {
		return fmt.Errorf("a report may be made of at most %s", wording.Plural(grader.MaxSources, "file"))
	}
	s.sink.Notices.Listen(func(sentence string) error {
		r.notices.add(s.Name, sentence)
		return nil
	})
	r.run.route(s)
	r.unread.listen(s)
	for _, c := range r.collectors {
		c.listen(s)
	}
	if err := into(&s.sink); err != nil {
		return err
	}
	*s = source{Source: s.Source, role: s.role} // a collector may keep the source, but not every listener with it
	r.sources = append(r.sources, s)
	return nil
}
