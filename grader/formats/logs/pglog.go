package logs

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
)

// maxWaiting bounds the statements that wait to learn whether they failed. It is far above the
// connections that a server has open at once.
const maxWaiting = 20_000

// pgRecord is one message of a PostgreSQL log, in whichever of its formats.
type pgRecord struct {
	// Backend is the id of the process; it is empty if the log does not tell.
	Backend string
	// BackendType is empty in the stderr format.
	BackendType                                   string
	Severity, Message, Detail, Context, Statement string
}

func (r *pgRecord) failed() bool {
	return r.Severity == "ERROR" || r.Severity == "FATAL" || r.Severity == "PANIC"
}

// pgStatements finds the statements in a log's records. One that was logged as it began waits for
// its backend's next record, which may be its error.
type pgStatements struct {
	sink    *evidence.Sink
	waiting map[string]waitingStatement
	// logged counts the statements that were logged whatever their outcome.
	logged int
	// unattributed holds the latest errors of backends that ran no logged statement, until it is known
	// whether a parallel worker raised them. Its leader raises the same error again.
	unattributed []pgFailure
	// lastAttributed is the last error that failed a waiting statement.
	lastAttributed pgFailure
	// panicked is set between a PANIC and the end of its process, which are one crash.
	panicked bool
}

type waitingStatement struct {
	sql   string
	order int
}

// readPostgres sends the statements of the records that parse finds.
func readPostgres(sink *evidence.Sink, parse func(take func(*pgRecord) error) error) error {
	p := &pgStatements{sink: sink, waiting: map[string]waitingStatement{}}
	if err := sink.StatementLogs.Send(evidence.StatementLog{}); err != nil {
		return err
	}
	if err := parse(p.take); err != nil {
		return err
	}
	if err := p.releaseUnattributed(0); err != nil {
		return err
	}
	if p.logged == 0 {
		return sink.Notices.Send("The log holds no statement that succeeded. PostgreSQL logs them with log_statement = 'all'.")
	}
	return p.release(0)
}

func (p *pgStatements) take(r *pgRecord) error {
	if r.failed() {
		return p.failure(r)
	}
	if r.Severity != "LOG" {
		return nil
	}
	if ended, ok := r.processEnd(); ok {
		return p.processEnded(ended, r.Detail)
	}
	message, finished := r.Message, false
	if timed, ok := strings.CutPrefix(message, "duration: "); ok {
		_, message, finished = strings.Cut(timed, " ms")
	}
	sql, isStatement := loggedSQL(strings.TrimLeft(message, " "))
	key := cmp.Or(r.Backend, sql)
	if isStatement || finished && message == "" {
		if err := p.succeeded(key); err != nil {
			return err
		}
	}
	if !isStatement {
		return nil
	}
	p.logged++
	if finished {
		return p.send(sql, "")
	}
	p.waiting[key] = (waitingStatement{sql, p.logged})
	if len(p.waiting) > maxWaiting {
		return p.release(maxWaiting / 2)
	}
	return nil
}

// loggedSQL passes over the parse and bind steps, and over further fetches from a portal.
func loggedSQL(message string) (sql string, ok bool) {
	if named, executed := strings.CutPrefix(message, "execute "); executed && !strings.HasPrefix(named, "fetch from ") {
		_, sql, ok = strings.Cut(named, ":")
	} else {
		sql, ok = strings.CutPrefix(message, "statement:")
	}
	if !ok {
		return "", false
	}
	return strings.TrimSpace(sql), true
}

// whileBinding is the context of an error that came before its statement could run.
var whileBinding = regexp.MustCompile(`(?m)^(?:unnamed portal|portal "[^"\n]*") parameter \$`)

func (p *pgStatements) failure(r *pgRecord) error {
	if r.Severity == "PANIC" {
		p.panicked = true
	} else if r.isWorkers() {
		return nil
	}
	sql := strings.TrimSpace(r.Statement)
	key := cmp.Or(r.Backend, sql)
	last, waits := p.waiting[key]
	failure := pgFailure{r.Backend, sql, cmp.Or(r.Message, r.Severity), p.logged, relayed.MatchString(r.Context)}
	if failure.relayed && p.dropRepeats(failure, cmp.Or(last.order, p.logged)) {
		return nil
	}
	// A deferred constraint fails at the implicit commit, with no statement named.
	if waits && (last.sql == sql && !whileBinding.MatchString(r.Context) || sql == "" && r.Severity != "FATAL") {
		delete(p.waiting, key)
		p.lastAttributed = failure
		return p.send(last.sql, failure.message)
	}
	if r.Severity == "PANIC" {
		return cmp.Or(p.succeeded(key), p.send(cmp.Or(sql, noStatement), failure.message))
	}
	if err := p.succeeded(key); err != nil || sql == "" {
		return err
	}
	p.unattributed = append(p.unattributed, failure)
	return p.releaseUnattributed(maxUnattributed)
}

func (p *pgStatements) succeeded(key string) error {
	last, waits := p.waiting[key]
	if !waits {
		return nil
	}
	delete(p.waiting, key)
	return p.send(last.sql, "")
}

// release sends all but the newest of the waiting statements.
func (p *pgStatements) release(keep int) error {
	keys := slices.SortedFunc(maps.Keys(p.waiting), func(a, b string) int { return p.waiting[a].order - p.waiting[b].order })
	for _, key := range keys[:len(keys)-keep] {
		if err := p.succeeded(key); err != nil {
			return err
		}
	}
	return nil
}

func (p *pgStatements) send(sql, failure string) error {
	return p.sink.Statements.Send(evidence.Statement{SQL: sql, Error: failure, TraceID: evidence.TraceIDInSQL(sql)})
}
