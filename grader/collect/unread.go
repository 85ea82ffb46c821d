package collect

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats"
	"shipgrade/grader/wording"
)

// unreadFiles decides whether the files that a folder holds in no known kind may be skipped.
// One may not if it could hold a failure that the files which were read do not.
type unreadFiles struct {
	// runners holds this run's test results, by the name of their format.
	runners map[string]*unreadResults
	// unencoded holds a name for each stem among vegeta's results, and encoded counts those that were read.
	unencoded map[Role]map[string]string
	encoded   map[Role]int
	// vegetaReports are this run's. They may lie beside the results that they sum up.
	vegetaReports NameList
	// databaseLogs are this run's. They matter if the recording has statements.
	databaseLogs       NameList
	recordedStatements bool
	// hasTests is whether this run's test results were read in some format, and failures counts their failed attempts.
	hasTests bool
	failures int64
}

type unreadResults struct {
	files    NameList
	failures int64
	// last holds the last attempt of each test, where a file is one attempt.
	last map[string]formats.Unread
}

func (r *unreadResults) add(name string, seen formats.Unread) {
	r.files.Add(name)
	earlier, retried := r.last[seen.AttemptOf]
	if retried && (seen.Ended < earlier.Ended || seen.Ended == earlier.Ended && earlier.Failures > 0) {
		return
	}
	r.failures += seen.Failures - earlier.Failures
	if seen.AttemptOf != "" {
		r.last[seen.AttemptOf] = seen
	}
}

func newUnreadFiles() *unreadFiles {
	return &unreadFiles{runners: map[string]*unreadResults{}, unencoded: map[Role]map[string]string{}, encoded: map[Role]int{}}
}

// listen is called before each file of a known kind is read.
func (u *unreadFiles) listen(file *Source) {
	if strings.HasPrefix(file.Kind, formats.KindVegeta) {
		u.encoded[file.Role]++
	}
	if file.Role == Recording {
		file.Sink.Statements.Listen(OnAnyFact[evidence.Statement](func() { u.recordedStatements = true }))
	}
	if file.Role != ThisRun {
		return
	}
	file.Sink.TestCases.Listen(func(c evidence.TestCase) error {
		u.hasTests = true
		if c.Outcome != evidence.Passed && c.Outcome != evidence.Skipped && c.Outcome != evidence.NoTests {
			u.failures++
		}
		return nil
	})
	file.Sink.Measurements.Listen(func(m *grader.Measurements) error {
		if m.Regression != nil {
			u.hasTests, u.failures = true, u.failures+m.Regression.Total-m.Regression.Passed
		}
		return nil
	})
}

func (u *unreadFiles) addUnencoded(name string, as Role) {
	if u.unencoded[as] == nil {
		u.unencoded[as] = map[string]string{}
	}
	stem := strings.TrimSuffix(name, ".gz")
	u.unencoded[as][strings.TrimSuffix(stem, path.Ext(stem))] = name
}

var (
	errUnreadAccessLog   = errors.New("it may be an access log, but is in no known layout or compression; convert it, or take it out of the folder")
	errUnreadDatabaseLog = errors.New("it holds SQL statements, but is no PostgreSQL log that can be read; convert it, or take it out of the folder")
	errPacked            = errors.New("it is packed in a way that is not read; unpack it, or take it out of the folder")
)

// add returns an error if the file may not be skipped, whatever else is read.
func (u *unreadFiles) add(ctx context.Context, f File, as Role) error {
	if !f.Regular {
		return nil
	}
	seen, err := formats.Inspect(f.Name, f.opener(ctx))
	switch {
	case err != nil:
		return err
	case as == Production && seen.Requests:
		return errUnreadAccessLog
	case as == Noise || as == Production:
		// Without a second reference run, more differences count, not fewer.
	case seen.Packed == formats.PackedEvidence, as == Recording && seen.Packed == formats.PackedLog:
		return errPacked
	case as == Recording && seen.Statements:
		return errUnreadDatabaseLog
	case as == ThisRun && seen.Statements:
		u.databaseLogs.Add(f.Name)
	case as == ThisRun && seen.VegetaReport:
		u.vegetaReports.Add(f.Name)
	case as == ThisRun && seen.Runner != "":
		if u.runners[seen.Runner] == nil {
			u.runners[seen.Runner] = &unreadResults{last: map[string]formats.Unread{}}
		}
		u.runners[seen.Runner].add(f.Name, seen)
	}
	return nil
}

// checkTestResults is called after the last file.
func (u *unreadFiles) checkTestResults() error {
	for _, format := range slices.Sorted(maps.Keys(u.runners)) {
		const advice = "have the runner write JUnit XML too, or take the file out of the folder"
		switch results := u.runners[format]; {
		case !u.hasTests:
			return InFile(results.files.String(), fmt.Errorf("test results in %s are not read, and there are no others; %s", format, advice))
		case results.failures > u.failures:
			return InFile(results.files.String(), fmt.Errorf("test results in %s are not read, and these show %s where those that were read show %s; %s",
				format, wording.Plural(results.failures, "failure"), wording.Commas(u.failures), advice))
		}
	}
	return nil
}

// checkLoadAndLogs is the same for the files that only readiness takes.
func (u *unreadFiles) checkLoadAndLogs() error {
	for _, as := range []Role{Recording, ThisRun} {
		if len(u.unencoded[as]) > u.encoded[as] {
			return InFile(NewNameList(slices.Sorted(maps.Values(u.unencoded[as]))...).String(), formats.ErrUnencoded)
		}
	}
	if u.vegetaReports.Count > 0 && u.encoded[ThisRun] == 0 {
		return InFile(u.vegetaReports.String(), errors.New("vegeta's report is not read; give the output of `vegeta encode` too"))
	}
	if u.databaseLogs.Count > 0 && u.recordedStatements {
		return InFile(u.databaseLogs.String(), errUnreadDatabaseLog)
	}
	return nil
}
