package collect

import (
	"cmp"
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

// Reader is one pass over a request's files.
type Reader struct {
	run *run
	// listeners are called before each file is read.
	listeners []func(*source)
	sources   []*source
	notices   notices
	// seen holds the name under which each content was first read.
	seen                                    map[contentKey]string
	kinds                                   kindFilter
	skipped, otherScorecards, specs, copies NameList
	rollouts                                NameList
	unread                                  *unreadFiles
}

// kindFilter is the kinds of file that a reading takes, and what for.
type kindFilter struct {
	names   []string
	purpose string
}

// errOtherScorecard is the error for a file of a kind that some other reading takes.
var errOtherScorecard = errors.New("does not count")

func (k kindFilter) explain(err error) error {
	return fmt.Errorf("%w; the known kinds are %s", err, wording.List(k.names))
}

// contentKey is what makes two files the same evidence. An FS has no other identity for a file, and
// a copy that counted again would water down the failures of every other file.
type contentKey struct {
	role   role
	digest formats.Digest
}

// NewReader returns a reading that has read nothing yet.
func NewReader(ctx context.Context, req *Request) *Reader {
	return &Reader{run: newRun(ctx, req), seen: map[contentKey]string{}, unread: newUnreadFiles(), kinds: kindFilter{formats.KindNames(), "readiness evidence"}}
}

// measure reads the request's files into the collectors, has them measure in the order given, and returns
// normalized evidence. Its error is the context's, or else the fault of the input, and then names the file.
func (r *Reader) measure(collectors ...collector) (grader.Evidence, error) {
	for _, c := range collectors {
		r.listeners = append(r.listeners, c.listen)
	}
	result := grader.Evidence{Measurements: &grader.Measurements{}}
	err := r.readRequest()
	for i := 0; i < len(collectors) && err == nil; i++ {
		var measured *grader.Measurements
		measured, err = collectors[i].measure(&r.notices)
		result.Measurements.Add(cmp.Or(measured, &grader.Measurements{}))
	}
	if err == nil {
		result.Sources, result.Notices = r.sourceList(), r.notices.list()
		err = InFile(sourceNames(r.sourceList())+" together", result.Normalize())
	}
	if err := cmp.Or(r.run.ctx.Err(), err); err != nil {
		return grader.Evidence{}, err
	}
	return result, nil
}

// readKinds reads some of the request's Evidence for another scorecard, which takes the files of some kinds for a
// purpose. Listen is called before each file is read.
func (r *Reader) readKinds(inputs []Input, kinds []string, purpose string, listen func(*source)) error {
	r.kinds, r.listeners = kindFilter{kinds, purpose}, []func(*source){listen}
	return r.readAll(inputs, thisRun, len(r.run.Evidence) == 1)
}

// readRequest reads the request's spec, then each of its files.
func (r *Reader) readRequest() error {
	if err := r.loadSpec(); err != nil {
		return err
	}
	live := r.run.Live
	if live != nil {
		if err := r.readRecorded(live.Recorded); err != nil {
			return err
		}
	}
	byRole := [...][]Input{recording: r.run.Recording, noise: r.run.Noise, production: r.run.Production, thisRun: r.run.Evidence}
	for _, as := range []role{recording, noise, production, thisRun} {
		if err := r.readAll(withoutBodyInputs(r.run.ctx, byRole[as]), as, len(byRole[as]) == 1); err != nil {
			return err
		}
	}
	if err := r.unread.check(); err != nil {
		return err
	}
	r.noteSkipped()
	if len(r.run.Evidence) > 0 && r.run.Origin != "" && r.run.calls[recording] == 0 {
		return errors.New("--origin: the recording has no inbound call to " + Printable(r.run.Origin))
	}
	if live != nil {
		return r.read(&source{Source: grader.Source{Name: live.Name, Kind: "live replay"}, role: thisRun}, live.Play)
	}
	return nil
}

// noteSkipped adds the notices about the files that were not read. It is called after the last.
func (r *Reader) noteSkipped() {
	r.notices.addAbout(r.otherScorecards, "Skipped %s that another scorecard reads: %s.")
	r.notices.addAbout(r.skipped, "Skipped %s of no known kind: %s.")
	r.notices.addAbout(r.specs, "Skipped %s as evidence: %s. An OpenAPI document counts only when it is given with --spec.")
	r.notices.addAbout(r.rollouts, "Skipped %s of the Rollout scorecard: %s. Rollout JSON counts only with shipgrade rollout.")
	r.notices.addAbout(r.copies, "Left out %s with the same content as another: %s.")
}

// sourceList returns the files that were read.
func (r *Reader) sourceList() (list []grader.Source) {
	for _, s := range r.sources {
		list = append(list, s.Source)
	}
	return list
}

// readAll reads inputs in a role. Sole is whether the role has but one input.
func (r *Reader) readAll(inputs []Input, as role, sole bool) error {
	for _, in := range inputs {
		if err := r.readInput(in, as, sole); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) readInput(in Input, as role, sole bool) error {
	files, folder, err := walk(r.run.ctx, in)
	if err != nil {
		return err
	}
	alone, known := sole && len(files) == 1, 0
	for _, f := range files {
		// Opening a stray pipe or socket could wait forever.
		err := formats.ErrUnknown
		if f.regular || !folder {
			err = r.readFile(f, as, alone)
		}
		switch {
		case err == nil:
			known++
		case folder && errors.Is(err, formats.ErrUnencoded):
			r.unread.addUnencoded(f.Name, as)
			r.notices.addFor(f.Name, "Skipped, since "+formats.ErrUnencoded.Error()+".")
		case folder && (errors.Is(err, formats.ErrUnknown) || errors.Is(err, formats.ErrEmpty)):
			if err := r.unread.add(r.run.ctx, f, as); err != nil {
				return InFile(f.Name, err)
			}
			r.skipped.add(f.Name)
		case folder && errors.Is(err, formats.ErrRollout):
			r.rollouts.add(f.Name)
		case folder && errors.Is(err, errOtherScorecard):
			r.otherScorecards.add(f.Name)
		case errors.Is(err, formats.ErrUnknown), errors.Is(err, formats.ErrMisnamed), errors.Is(err, errOtherScorecard):
			return InFile(f.Name, r.kinds.explain(err))
		case folder && errors.Is(err, formats.ErrOpenAPI):
			if r.run.Spec == nil || path.Clean(r.run.Spec.Name) != path.Clean(f.Name) {
				r.specs.add(f.Name)
			}
		default:
			return InFile(f.Name, err)
		}
	}
	if known == 0 {
		return InFile(in.Name, r.kinds.explain(errors.New("the folder holds no file of a known kind")))
	}
	return nil
}

// readFile reads one file. One that is alone in its role can be nothing's copy.
func (r *Reader) readFile(f file, as role, alone bool) error {
	open, err := f.opener(r.run.ctx)
	if err != nil {
		return err
	}
	known, err := formats.Recognize(f.Name, open)
	if err != nil {
		return err
	}
	if !slices.Contains(r.kinds.names, known.Kind()) {
		return fmt.Errorf("it is %s, which %w as %s", known.Kind(), errOtherScorecard, r.kinds.purpose)
	}
	if err := f.attachFolder(known); err != nil {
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
	return r.read(&source{Source: grader.Source{Name: f.Name, Kind: known.Kind() + as.kindSuffix(), Bytes: f.size}, role: as}, known.Read)
}

func (r *Reader) seenBefore(known *formats.File, name string, as role) (bool, error) {
	digest, err := known.Digest()
	if err != nil {
		return false, err
	}
	first, again := r.seen[contentKey{as, digest}]
	if !again {
		r.seen[contentKey{as, digest}] = name
	} else if path.Clean(first) != path.Clean(name) {
		r.copies.add(fmt.Sprintf("%s (as %s)", name, first))
	}
	return again, nil
}

func (r *Reader) read(s *source, into func(*evidence.Sink) error) error {
	if len(r.sources) == grader.MaxSources {
		return fmt.Errorf("a report may be made of at most %s", wording.Plural(grader.MaxSources, "file"))
	}
	s.sink.Notices.Listen(func(sentence string) error {
		r.notices.addFor(s.Name, sentence)
		return nil
	})
	r.run.route(s)
	r.unread.listen(s)
	for _, listen := range r.listeners {
		listen(s)
	}
	if err := into(&s.sink); err != nil {
		return err
	}
	*s = source{Source: s.Source, role: s.role} // a collector may keep the source, but not every listener with it
	r.sources = append(r.sources, s)
	return nil
}
