package db

import (
	"errors"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// postgresDiskFull is the SQLSTATE disk_full.
const postgresDiskFull = "53100"

// postgresError is an error that a PostgreSQL server sent.
type postgresError interface {
	error
	SQLState() string
}

// IsFull reports whether err is a write, to either engine or to a file, that the disk had no room for.
func IsFull(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		// SQLite says "full" only of ENOSPC on a page. A quota, a limit on file size and a log index
		// that cannot grow come as failed writes, which cannot be told from those of a broken disk.
		return e.Code() == sqlite3.SQLITE_FULL || e.Code() == sqlite3.SQLITE_IOERR_WRITE || e.Code() == sqlite3.SQLITE_IOERR_SHMSIZE
	}
	if e, ok := errors.AsType[postgresError](err); ok {
		return e.SQLState() == postgresDiskFull
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}
