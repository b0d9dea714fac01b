package portal

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
)

const (
	// underway holds a row while a whole portal is being created. MySQL cannot undo DDL, so without it a start
	// that was killed midway would look like an existing portal that lacks tables. Espejo may not DROP, so it stays.
	underway = "espejo_portal_creacion"
	// oldUnderway said the same by existing, and is left behind wherever the account could not drop it.
	oldUnderway = "espejo_portal_en_curso"
)

// CreateIfEmpty creates the portal's tables where CreationDue says so.
func CreateIfEmpty(ctx context.Context, db *database.DB) error {
	return create(ctx, db, func(found survey) bool { return found.unbuilt })
}

// CreateMissing creates whichever of the portal's tables are missing, and leaves the others alone.
func CreateMissing(ctx context.Context, db *database.DB) error {
	return create(ctx, db, func(found survey) bool { return found.unbuilt || len(found.missing) > 0 })
}

// CreationDue tells whether the database has no rsv_* table, or only those of a creation that was cut short.
// A portal whose tables have a prefix is a database.SchemaError.
func CreationDue(ctx context.Context, db *database.DB) (bool, error) {
	found, err := look(ctx, db)
	return found.unbuilt, err
}

func create(ctx context.Context, db *database.DB, wanted func(survey) bool) error {
	if found, err := look(ctx, db); err != nil || !wanted(found) {
		return err
	}
	return db.Exclusively(ctx, func() error {
		found, err := look(ctx, db) // another copy may have done it meanwhile
		if err != nil || !wanted(found) {
			return err
		}
		return db.WriteOnce(ctx, func(tx *database.Tx) error {
			for _, statement := range creation(db, found) {
				if err := tx.Exec(statement).Error; err != nil {
					return fmt.Errorf("create the portal's tables: %w", err)
				}
			}
			return nil
		})
	})
}

// survey is what a database has of the portal.
type survey struct {
	missing []string
	unbuilt bool
}

func look(ctx context.Context, db *database.DB) (found survey, err error) {
	tables, err := db.Tables(ctx)
	if err != nil {
		return found, err
	}
	var present []string
	for _, table := range Tables() {
		// A name in another letter case is the same table to some servers, and must get no empty twin on the rest.
		if slices.ContainsFunc(tables, func(name string) bool { return strings.EqualFold(name, table) }) {
			present = append(present, table)
		} else {
			found.missing = append(found.missing, table)
		}
	}
	if !slices.Contains(present, Reservations) {
		if prefix, table := Prefixed(tables, found.missing...); prefix != "" {
			return found, database.SchemaError(fmt.Sprintf("the portal's tables have the prefix %q (Laravel's DB_PREFIX), as in %s%s, "+
				"and Espejo will not create an empty portal beside them: rename them without the prefix, or give each a view, as in "+
				"`CREATE VIEW %[3]s AS SELECT * FROM %[2]s%[3]s`", prefix, prefix, table))
		}
	}
	found.unbuilt = !slices.ContainsFunc(tables, func(name string) bool { return strings.HasPrefix(strings.ToLower(name), "rsv_") })
	if !found.unbuilt && slices.Contains(tables, underway) {
		found.unbuilt, err = anyRow(ctx, db, underway)
	}
	if err == nil && !found.unbuilt && len(found.missing) > 0 && slices.Contains(tables, oldUnderway) {
		// A portal that has been used is not half created: it has lost a table, which a person must look into.
		var used bool
		used, err = anyRow(ctx, db, slices.DeleteFunc(present, func(table string) bool { return table == Members || table == Seal })...)
		found.unbuilt = !used
	}
	return found, err
}

// Prefixed finds, among a database's tables, one of the wanted ones under a prefix. If there is none, both are empty.
func Prefixed(tables []string, wanted ...string) (prefix, table string) {
	for _, table := range wanted {
		for _, name := range tables {
			if cut := len(name) - len(table); cut > 0 && strings.EqualFold(name[cut:], table) {
				return name[:cut], table
			}
		}
	}
	return "", ""
}

func anyRow(ctx context.Context, db *database.DB, tables ...string) (bool, error) {
	for _, table := range tables {
		var rows []int
		if err := db.Read(ctx).Table(table).Select("1").Limit(1).Scan(&rows).Error; err != nil {
			return false, fmt.Errorf("read %s: %w", table, err)
		}
		if len(rows) > 0 {
			return true, nil
		}
	}
	return false, nil
}

// ddlTarget finds the table of a CREATE TABLE or a CREATE INDEX.
var ddlTarget = regexp.MustCompile(`(?:EXISTS|ON) (\w+) \(`)

func creation(db *database.DB, found survey) []string {
	ddl, insertIfNew := mysqlDDL, "INSERT IGNORE INTO "
	if db.SQLite() {
		ddl, insertIfNew = sqliteDDL, "INSERT OR IGNORE INTO "
	}
	statements := slices.DeleteFunc(strings.Split(strings.TrimSpace(ddl), ";\n"), func(statement string) bool {
		return !slices.Contains(found.missing, ddlTarget.FindStringSubmatch(statement)[1])
	})
	statements = append(statements, insertIfNew+Seal+" (idCatalogoReplicacionEstado) VALUES (1)")
	if !found.unbuilt {
		return statements
	}
	begin := []string{"CREATE TABLE IF NOT EXISTS " + underway + " (id int NOT NULL PRIMARY KEY)", insertIfNew + underway + " (id) VALUES (1)"}
	return slices.Concat(begin, statements, []string{"DELETE FROM " + underway})
}
