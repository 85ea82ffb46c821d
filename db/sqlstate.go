package db

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

// PostgreSQL's codes for the failures that are told apart.
const (
	uniqueViolation      = "23505"
	serializationFailure = "40001"
	deadlock             = "40P01"
	diskFull             = "53100"
	lockNotAvailable     = "55P03"
)

// postgresError is an error that a PostgreSQL server sent.
type postgresError interface {
	error
	SQLState() string
}

// sqlState is empty for an error that PostgreSQL did not send.
func sqlState(err error) string {
	if failure, ok := errors.AsType[postgresError](err); ok {
		return failure.SQLState()
	}
	return ""
}

func collided(err error) bool {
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
