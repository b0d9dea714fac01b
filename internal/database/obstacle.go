package database

import (
	"context"
	"errors"
	"strings"

	sqlitelib "modernc.org/sqlite/lib"
)

// Obstacle is a state of the server that stops work until a person mends it.
type Obstacle int

const (
	ReadOnly Obstacle = iota + 1
	NoSpace
	NoPrivilege
)

// ObstacleOf returns the obstacle behind an error, or 0.
func ObstacleOf(err error) Obstacle {
	switch {
	case isMySQL(err, 1015, 1036, 1290, 1836, 1874), isSQLite(err, sqlitelib.SQLITE_READONLY): // read_only, or innodb_read_only
		return ReadOnly
	case isMySQL(err, 3, 1021, 1026, 1114), isSQLite(err, sqlitelib.SQLITE_FULL): // a file that cannot be written; a full disk or table
		return NoSpace
	case isMySQL(err, 1030) && strings.Contains(err.Error(), " 28 "): // the storage engine's ENOSPC
		return NoSpace
	case isMySQL(err, 1044, 1045, 1142, 1143, 1356, 1370, 1449): // of the account, or of a view's or a trigger's definer
		return NoPrivilege
	}
	return 0
}

// Explain gives an error for the staff: if it is the database's, with its cause in Spanish words first.
func Explain(err error) string {
	if words := TroubleOf(err).Words(); words != "" {
		return words + " (" + err.Error() + ")"
	}
	return err.Error()
}

// Trouble is the kind of a database's failure, as services tell it to each other.
type Trouble string

var troubles = map[Trouble]string{
	"solo_lectura":   "la base de datos es de solo lectura",
	"sin_espacio":    "la base de datos no tiene espacio en disco",
	"sin_permisos":   "la cuenta de la base de datos no tiene los permisos necesarios",
	"sin_conexiones": "la base de datos no admite más conexiones",
	"bloqueada":      "la base de datos está bloqueada",
	"no_responde":    "la base de datos no responde",
}

// Words says it in Spanish, or is empty.
func (t Trouble) Words() string { return troubles[t] }

// TroubleOf is empty for an error that is not the database's.
func TroubleOf(err error) Trouble {
	switch obstacle := ObstacleOf(err); {
	case obstacle == ReadOnly:
		return "solo_lectura"
	case obstacle == NoSpace:
		return "sin_espacio"
	case obstacle == NoPrivilege:
		return "sin_permisos"
	case errors.Is(err, errCrowded):
		return "sin_conexiones"
	case Contended(err):
		return "bloqueada"
	case Unavailable(err):
		return "no_responde"
	}
	return ""
}

// Obstruction is work that met an Obstacle.
type Obstruction struct {
	Err error
	// Statement has no values in it. It is empty unless a privilege was lacking.
	Statement string
}

func (db *DB) note(err error, statement string) {
	if err == nil {
		return
	}
	obstacle := ObstacleOf(err)
	if obstacle == ReadOnly && db.server != nil {
		db.server.retire() // after a failover, new connections reach the new primary
	}
	if obstacle != NoPrivilege {
		statement = ""
	}
	if obstacle != 0 && db.pool.Obstructed != nil {
		db.pool.Obstructed(Obstruction{err, statement})
	}
}

// Denied returns the server's error if the account lacks a privilege that a statement needs.
// The statement is only prepared, never run.
func (db *DB) Denied(ctx context.Context, statement string) error {
	prepared, err := db.pools[0].PrepareContext(ctx, statement)
	if err == nil {
		return prepared.Close()
	}
	if ObstacleOf(err) == NoPrivilege || Unavailable(err) {
		return err
	}
	return nil
}
