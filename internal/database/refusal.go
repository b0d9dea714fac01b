package database

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// Refusal is the database's lasting "no" to a row. Trying again changes nothing until the row or the rule does.
type Refusal struct {
	// Kind is the kind of rule, in Spanish, and Name its name, if the server gave one.
	// No server names a trigger, so its Name is the text that it raised, which is for the staff only.
	Kind, Name string
}

const trigger = "un disparador"

func (r Refusal) String() string {
	if r.Kind == trigger && r.Name != "" {
		return trigger + " que dice «" + r.Name + "»"
	}
	return strings.TrimSpace(r.Kind + " " + r.Name)
}

// A server's messages may be in any language, but each quotes its names in the same order.
var (
	lastQuoted    = regexp.MustCompile("['`]([^'`]+)['`][^'`]*$")
	firstQuoted   = regexp.MustCompile("['`]([^'`]+)['`]")
	constraint    = regexp.MustCompile("CONSTRAINT `([^`]+)`")
	sqliteSubject = regexp.MustCompile(`[A-Z] constraint failed: (.+?) \(\d+\)`)
	sqliteRaised  = regexp.MustCompile(`(?s)^constraint failed: (.*) \(\d+\)$`)
)

var refusals = []struct {
	kind   string
	mysql  []uint16
	sqlite []int
	name   *regexp.Regexp
}{
	{"el índice único", []uint16{mysqlDuplicateKey, 1586}, []int{sqlitelib.SQLITE_CONSTRAINT_UNIQUE, sqlitelib.SQLITE_CONSTRAINT_PRIMARYKEY}, lastQuoted},
	{"la llave foránea", []uint16{1216, 1217, 1451, 1452}, []int{sqlitelib.SQLITE_CONSTRAINT_FOREIGNKEY}, constraint},
	{"la regla CHECK", []uint16{3819, 4025}, []int{sqlitelib.SQLITE_CONSTRAINT_CHECK}, firstQuoted},
	{"la columna obligatoria", []uint16{1048, 1364, 1423}, []int{sqlitelib.SQLITE_CONSTRAINT_NOTNULL}, firstQuoted},
	{"el límite de la columna", []uint16{167, 1264, 1467}, nil, firstQuoted}, // an id that has run out, above all
}

// RefusalOf names the rule behind an error, and none of the row's values. Ask only after Write's
// retries, since a duplicate key may be a race.
func RefusalOf(err error) (Refusal, bool) {
	if text, raised := raisedByTrigger(err); raised {
		return Refusal{trigger, text}, true
	}
	var message string
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		message = failure.Message
	}
	for _, each := range refusals {
		name := each.name
		if slices.Contains(each.sqlite, sqliteCode(err)) {
			name, message = sqliteSubject, err.Error()
		} else if !isMySQL(err, each.mysql...) {
			continue
		}
		if found := name.FindStringSubmatch(message); found != nil {
			return Refusal{each.kind, found[1]}, true
		}
		return Refusal{Kind: each.kind}, true
	}
	return Refusal{}, false
}

// raisedByTrigger gives the text of a SIGNAL or of SQLite's RAISE. A SIGNAL may pick its own
// error number, and is then known by its SQLSTATE, whose class 45 no server uses for itself.
func raisedByTrigger(err error) (text string, raised bool) {
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return failure.Message, failure.Number == mysqlSignal || failure.Number == mysqlSignalNotFound || string(failure.SQLState[:2]) == "45"
	}
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok || failure.Code() != sqlitelib.SQLITE_CONSTRAINT_TRIGGER {
		return "", false
	}
	if found := sqliteRaised.FindStringSubmatch(failure.Error()); found != nil {
		text = found[1]
	}
	return text, true
}
