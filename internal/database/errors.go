package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"slices"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// ErrCommitUnknown wraps a failed COMMIT: the transaction may or may not have been stored.
var ErrCommitUnknown = errors.New("the commit's fate is unknown")

// ErrRaced is for work that finds, under its lock, that what it had read is gone. Retry runs it again.
var ErrRaced = errors.New("another writer came first")

var (
	errLockWait = errors.New("the database's write lock was not free in time")
	errCrowded  = errors.New("the server had no connection to spare")
)

// SchemaError says that tables or columns are missing, and what to do. Waiting does not mend it.
type SchemaError string

func (e SchemaError) Error() string { return string(e) }

type connectError struct{ cause error }

func (e connectError) Error() string { return "connect to the database: " + e.cause.Error() }
func (e connectError) Unwrap() error { return e.cause }

// Server error numbers, the same on MySQL and MariaDB.
const (
	mysqlTooManyConnections = 1040
	mysqlClusterNotReady    = 1047
	mysqlShuttingDown       = 1053
	mysqlDuplicateKey       = 1062
	mysqlCommitFailed       = 1180 // as on a Galera node that has lost its cluster
	mysqlUnknownVariable    = 1193
	mysqlUserConnections    = 1203
	mysqlLockWaitTimeout    = 1205
	mysqlDeadlock           = 1213
	mysqlAccountLimit       = 1226
	mysqlQueryInterrupted   = 1317
	mysqlNeedsReprepare     = 1615
	mysqlSignalNotFound     = 1643
	mysqlSignal             = 1644
	mariadbKilled           = 1927
	mysqlKilled             = 3169
	mysqlIdleDisconnection  = 4031
)

// Duplicate tells whether a unique index refused a row.
func Duplicate(err error) bool {
	code := sqliteCode(err)
	return isMySQL(err, mysqlDuplicateKey) ||
		code == sqlitelib.SQLITE_CONSTRAINT_UNIQUE || code == sqlitelib.SQLITE_CONSTRAINT_PRIMARYKEY
}

// Contended tells whether other work was in the way: a lock awaited too long, or a race lost.
// Nothing was stored.
func Contended(err error) bool {
	return errors.Is(err, ErrRaced) || errors.Is(err, errLockWait) || isMySQL(err, mysqlDeadlock, mysqlNeedsReprepare, mysqlLockWaitTimeout) ||
		isSQLite(err, sqlitelib.SQLITE_BUSY, sqlitelib.SQLITE_LOCKED)
}

func lostRace(err error) bool {
	return err != nil && (Duplicate(err) || isMySQL(err, mysqlDeadlock, mysqlNeedsReprepare) || errors.Is(err, ErrRaced))
}

func crowded(err error) bool {
	return isMySQL(err, mysqlTooManyConnections, mysqlUserConnections, mysqlAccountLimit)
}

// Unavailable tells whether the database could not be reached, was lost midway, or takes no writes for now.
func Unavailable(err error) bool {
	lost := []error{
		driver.ErrBadConn, mysql.ErrInvalidConn, sql.ErrConnDone, sql.ErrTxDone,
		io.ErrUnexpectedEOF, context.Canceled, context.DeadlineExceeded,
	}
	return slices.ContainsFunc(lost, func(target error) bool { return errors.Is(err, target) }) ||
		errors.As(err, new(connectError)) || errors.As(err, new(*net.OpError)) ||
		isMySQL(err, mysqlClusterNotReady, mysqlCommitFailed, mysqlShuttingDown, mysqlQueryInterrupted, mariadbKilled, mysqlKilled, mysqlIdleDisconnection) ||
		isSQLite(err, sqlitelib.SQLITE_CANTOPEN, sqlitelib.SQLITE_IOERR, sqlitelib.SQLITE_INTERRUPT) ||
		ObstacleOf(err) == ReadOnly || ObstacleOf(err) == NoSpace
}

// Transient tells whether the same work may succeed later.
func Transient(err error) bool { return Unavailable(err) || Contended(err) }

func isMySQL(err error, numbers ...uint16) bool {
	failure, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, failure.Number)
}

func isSQLite(err error, primaryCodes ...int) bool {
	return slices.Contains(primaryCodes, sqliteCode(err)&0xff)
}

func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()
	}
	return sqlitelib.SQLITE_OK
}
