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
	Run *Run
	// listeners are called before each file is read.
	listeners []func(*Source)
	sources   []*Source
	Notices   Notices
	// seen holds the name under which each content was first read.
	seen                                    map[contentKey]string
	kinds                                   kindFilter
	skipped, otherScorecards, specs, copies NameList
	rollouts                                NameList
	unread                                  *unreadFiles
}

// kindFilter is the kinds of file that a Reader takes, and what for.
type kindFilter struct {
	names   []string
	purpose string
}

// errOtherScorecard is the error for a file of a kind that some other scorecard takes.
var errOtherScorecard = errors.New("does not count")

func (k kindFilter) explain(err error) error {
	return fmt.Errorf("%w; the known kinds are %s", err, wording.List(k.names))
}

// contentKey is what makes two files the same evidence. An FS has no other identity for a file, and
// a copy that counted again would water down the failures of every other file.
type contentKey struct {
	role   Role
	digest formats.Digest
}

// NewReader returns a Reader that has read nothing yet.
func NewReader(ctx context.Context, req *Request) *Reader {
	return &Reader{Run: NewRun(ctx, req), seen: map[contentKey]string{}, unread: newUnreadFiles(), kinds: kindFilter{formats.KindNames(), "readiness evidence"}}
}

// Measure reads the request's files into the collectors, has them measure in the order given, and returns
// normalized evidence. Its error is the context's, or else the fault of the input, and then names the file.
func (r *Reader) Measure(collectors ...Collector) (grader.Evidence, error) {
	for _, c := range collectors {
		r.listeners = append(r.listeners, c.Listen)
	}
	result := grader.Evidence{Measurements: &grader.Measurements{}}
	err := r.readRequest()
	for i := 0; i < len(collectors) && err == nil; i++ {
		var measured *grader.Measurements
		measured, err = collectors[i].Measure(&r.Notices)
		result.Measurements.Add(cmp.Or(measured, &grader.Measurements{}))
	}
	if err == nil {
		r.Run.Checkout.locateFindings(result.Measurements)
		result.Sources, result.Notices, result.Tests, result.Lines = r.SourceList(), r.Notices.List(), r.Run.Tests, r.Run.Lines
		err = InFile(SourceNames(r.SourceList())+" together", result.Normalize())
	}
	if err := cmp.Or(r.Run.Ctx.Err(), err); err != nil {
		return grader.Evidence{}, err
	}
	return result, nil
}

// ReadKinds reads some of the request's Evidence for another scorecard, which takes the files of some kinds for a
// purpose. Listen is called before each file is read.
func (r *Reader) ReadKinds(inputs []Input, kinds []string, purpose string, listen func(*Source)) error {
	r.kinds, r.listeners = kindFilter{kinds, purpose}, []func(*Source){listen}
	return r.readAll(inputs, ThisRun, len(r.Run.Evidence) == 1)
}

// readRequest reads the request's spec, then each of its files.
func (r *Reader) readRequest() error {
	if err := r.loadSpec(); err != nil {
		return err
	}
	live := r.Run.Live
	if live != nil {
		if err := r.readRecorded(live.Recorded); err != nil {
			return err
		}
	}
	byRole := [...][]Input{Recording: r.Run.Recording, Noise: r.Run.Noise, Production: r.Run.Production, ThisRun: r.Run.Evidence}
	for _, as := range []Role{Recording, Noise, Production, ThisRun} {
		if err := r.readAll(withoutBodyInputs(r.Run.Ctx, byRole[as]), as, len(byRole[as]) == 1); err != nil {
			return err
		}
	}
	if err := cmp.Or(r.Finish(), r.unread.checkLoadAndLogs()); err != nil {
		return err
	}
	if len(r.Run.Evidence) > 0 && r.Run.Origin != "" && r.Run.Calls[Recording] == 0 {
		return errors.New("--origin: the recording has no inbound call to " + Printable(r.Run.Origin))
	}
	if live != nil {
		return r.read(&Source{Source: grader.Source{Name: live.Name, Kind: "live replay"}, Role: ThisRun}, live.Play)
	}
	return nil
}

// Finish is called after the last file. It adds the notices about those that were not read, and fails if
// they may hide a failed test.
func (r *Reader) Finish() error {
	r.Notices.AddAbout(r.otherScorecards, "Skipped %s that another scorecard reads: %s.")
	r.Notices.AddAbout(r.skipped, "Skipped %s of no known kind: %s.")
	r.Notices.AddAbout(r.specs, "Skipped %s as evidence: %s. An OpenAPI document counts only when it is given with --spec.")
	r.Notices.AddAbout(r.rollouts, "Skipped %s of the Rollout scorecard: %s. Rollout JSON counts only with shipgrade rollout.")
	r.Notices.AddAbout(r.copies, "Left out %s with the same content as another: %s.")
	return r.unread.checkTestResults()
}

// SourceList returns the files that were read.
func (r *Reader) SourceList() (list []grader.Source) {
	for _, s := range r.sources {
		list = append(list, s.Source)
	}
	return list
}

// readAll reads inputs in a role. Sole is whether the role has but one input.
func (r *Reader) readAll(inputs []Input, as Role, sole bool) error {
	for _, in := range inputs {
		if err := r.readInput(in, as, sole); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) readInput(in Input, as Role, sole bool) error {
	files, folder, err := Walk(r.Run.Ctx, in)
	if err != nil {
		return err
	}
	alone, known := sole && len(files) == 1, 0
	for _, f := range files {
		// Opening a stray pipe or socket could wait forever.
		err := formats.ErrUnknown
		if f.Regular || !folder {
			err = r.readFile(f, as, alone)
		}
		switch {
		case err == nil:
			known++
		case folder && errors.Is(err, formats.ErrUnencoded):
			r.unread.addUnencoded(f.Name, as)
			r.Notices.AddFor(f.Name, "Skipped, since "+formats.ErrUnencoded.Error()+".")
		case folder && (errors.Is(err, formats.ErrUnknown) || errors.Is(err, formats.ErrEmpty)):
			if err := r.unread.add(r.Run.Ctx, f, as); err != nil {
				return InFile(f.Name, err)
			}
			r.skipped.Add(f.Name)
		case folder && errors.Is(err, formats.ErrRollout):
			r.rollouts.Add(f.Name)
		case folder && errors.Is(err, errOtherScorecard):
			r.otherScorecards.Add(f.Name)
		case errors.Is(err, formats.ErrUnknown), errors.Is(err, formats.ErrMisnamed), errors.Is(err, errOtherScorecard):
			return InFile(f.Name, r.kinds.explain(err))
		case folder && errors.Is(err, formats.ErrOpenAPI):
			if r.Run.Spec == nil || path.Clean(r.Run.Spec.Name) != path.Clean(f.Name) {
				r.specs.Add(f.Name)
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
func (r *Reader) readFile(f File, as Role, alone bool) error {
	if err := f.Prepare(r.Run.Ctx); err != nil {
		return err
	}
	known, err := formats.Recognize(f.Name, f.Open)
	if err != nil {
		return err
	}
	if !slices.Contains(r.kinds.names, known.Kind()) {
		return fmt.Errorf("it is %s, which %w as %s", known.Kind(), errOtherScorecard, r.kinds.purpose)
	}
	if err := f.AttachFolder(known); err != nil {
		return err
	}
	if f.Size > formats.MaxFileBytes {
		return errors.New("the file is larger than the limit of " + humanize.IBytes(formats.MaxFileBytes))
	}
	if !alone {
		if again, err := r.seenBefore(known, f.Name, as); again || err != nil {
			return err
		}
	}
	return r.read(&Source{Source: grader.Source{Name: f.Name, Kind: known.Kind() + as.kindSuffix(), Bytes: f.Size}, Role: as}, known.Read)
}

func (r *Reader) seenBefore(known *formats.File, name string, as Role) (bool, error) {
	digest, err := known.Digest()
	if err != nil {
		return false, err
	}
	first, again := r.seen[contentKey{as, digest}]
	if !again {
		r.seen[contentKey{as, digest}] = name
	} else if path.Clean(first) != path.Clean(name) {
		r.copies.Add(fmt.Sprintf("%s (as %s)", name, first))
	}
	return again, nil
}

func (r *Reader) read(s *Source, into func(*evidence.Sink) error) error {
	if len(r.sources) == grader.MaxSources {
		return fmt.Errorf("a report may be made of at most %s", wording.Plural(grader.MaxSources, "file"))
	}
	s.Sink.Notices.Listen(func(sentence string) error {
		r.Notices.AddFor(s.Name, sentence)
		return nil
	})
	r.Run.Route(s)
	r.unread.listen(s)
	for _, listen := range r.listeners {
		listen(s)
	}
	if err := into(&s.Sink); err != nil {
		return err
	}
	*s = Source{Source: s.Source, Role: s.Role} // a collector may keep the source, but not every listener with it
	r.sources = append(r.sources, s)
	return nil
}
