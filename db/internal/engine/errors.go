package engine

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrUnreachable is a connection that broke or could not be made.
var ErrUnreachable = errors.New("the database cannot be reached")

// PostgreSQL's codes for the failures that are told apart.
const (
	uniqueViolation      = "23505"
	serializationFailure = "40001"
	deadlock             = "40P01"
	diskFull             = "53100"
	lockNotAvailable     = "55P03"
)

// sqlState is empty for an error that PostgreSQL did not send.
func sqlState(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}

func isCollision(err error) bool {
	return slices.Contains([]string{serializationFailure, deadlock, uniqueViolation}, sqlState(err))
}

// markUnreachable adds ErrUnreachable to a failure of the connection, whose cause, such as an
// unexpected EOF, could otherwise be taken for a fault of the request.
func markUnreachable(err error) error {
	sent, wasSent := errors.AsType[*pgconn.PgError](err)
	_, unmade := errors.AsType[*pgconn.ConnectError](err)
	_, broken := errors.AsType[*net.OpError](err)
	closed := slices.ContainsFunc([]error{io.EOF, io.ErrUnexpectedEOF, pgconn.ErrConnClosed, driver.ErrBadConn},
		func(cause error) bool { return errors.Is(err, cause) })
	if unmade || broken || closed || wasSent && sent.SeverityUnlocalized != "ERROR" {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	return err
}

// IsFull reports whether err is a write, to either engine or to a file, that the disk had no room for.
func IsFull(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		// SQLite says "full" only of ENOSPC on a page. A quota, a limit on file size and a log index
		// that cannot grow come as failed writes, which cannot be told from those of a broken disk.
		return e.Code() == sqlite3.SQLITE_FULL || e.Code() == sqlite3.SQLITE_IOERR_WRITE || e.Code() == sqlite3.SQLITE_IOERR_SHMSIZE
	}
	return sqlState(err) == diskFull || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}
