package logs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const (
	// noStatement stands for the statement in a crash that names none.
	noStatement = "(no statement)"
	// maxUnattributed is far above the errors that come between a worker's error and its exit.
	maxUnattributed = 256
)

// pgFailure is the error of a statement.
type pgFailure struct {
	backend, sql, message string
	// order is the count of statements that were logged before it.
	order int
	// relayed marks an error that a leader raised for its parallel worker.
	relayed bool
}

var (
	relayed     = regexp.MustCompile(`(?m)^parallel worker\b`)
	processExit = regexp.MustCompile(`^([^\n]*)\(PID (\d+)\) (?:was terminated by (?:signal (\d+)|exception)|exited with exit code (\d+))`)
)

// isWorkers reports whether the record itself shows that a parallel worker wrote it.
func (r *pgRecord) isWorkers() bool {
	return r.BackendType == "parallel worker" || strings.HasPrefix(r.Message, `terminating background worker "parallel worker"`)
}

// processEnd is the postmaster's word that one of its processes is gone.
type processEnd struct {
	pid, signal     string
	worker, crashed bool
}

func (r *pgRecord) processEnd() (processEnd, bool) {
	if r.Severity != "LOG" || !strings.Contains(r.Message, "(PID ") {
		return processEnd{}, false
	}
	found := processExit.FindStringSubmatch(r.Message)
	// A statement, which follows a colon, may quote such a message. Before version 11 a worker's name has one too.
	if found == nil || strings.Contains(strings.TrimPrefix(found[1], "worker process:"), ":") {
		return processEnd{}, false
	}
	// A process exits with 1 after a FATAL, which harms no other.
	crashed := found[4] != "0" && found[4] != "1"
	return processEnd{found[2], found[3], strings.Contains(found[1], "parallel worker"), crashed}, true
}

func (p *pgStatements) processEnded(ended processEnd, detail string) error {
	switch {
	case ended.crashed && p.panicked:
		p.panicked = false
	case ended.crashed:
		return p.crashed(ended, detail)
	case ended.worker:
		for i, failure := range slices.Backward(p.unattributed) {
			if failure.backend == ended.pid {
				p.unattributed = slices.Delete(p.unattributed, i, i+1)
				break
			}
		}
	}
	return nil
}

// crashed fails the statement that a process was running.
func (p *pgStatements) crashed(ended processEnd, detail string) error {
	message := "the server crashed"
	if ended.signal != "" {
		message += " with signal " + ended.signal
	}
	// The server keeps only the start of a long statement.
	_, start, _ := strings.Cut(detail, "was running:")
	start = strings.TrimSpace(start)
	key := ended.pid
	if _, waits := p.waiting[key]; !waits && start != "" {
		// It was a worker, or the log names no processes.
		for other, w := range p.waiting {
			if strings.HasPrefix(w.sql, start) && w.order > p.waiting[key].order {
				key = other
			}
		}
	}
	sql := cmp.Or(p.waiting[key].sql, start, noStatement)
	delete(p.waiting, key)
	return p.send(sql, message)
}

// dropRepeats forgets the workers' errors that a leader has raised again, given the order of its
// statement. It reports whether one of them has failed that statement already, as happens in a log
// that names no processes.
func (p *pgStatements) dropRepeats(leader pgFailure, since int) (counted bool) {
	repeats := func(f pgFailure) bool {
		return !f.relayed && f.order >= since && f.sql == leader.sql && f.message == leader.message
	}
	p.unattributed = slices.DeleteFunc(p.unattributed, repeats)
	counted = leader.backend == "" && repeats(p.lastAttributed)
	p.lastAttributed = pgFailure{}
	return counted
}

// releaseUnattributed sends all but the newest of the unattributed errors.
func (p *pgStatements) releaseUnattributed(keep int) error {
	for ; len(p.unattributed) > keep; p.unattributed = p.unattributed[1:] {
		if err := p.send(p.unattributed[0].sql, p.unattributed[0].message); err != nil {
			return err
		}
	}
	return nil
}
