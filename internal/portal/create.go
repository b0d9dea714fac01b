package portal

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
)

// unfinished exists while the portal's tables are being created. MySQL cannot undo DDL, so without
// it a start that was killed midway would look like an existing portal that lacks tables.
const unfinished = "espejo_portal_en_curso"

// CreateIfEmpty creates the portal's tables on a database that has no rsv_* table.
func CreateIfEmpty(ctx context.Context, db *database.DB) error {
	return create(ctx, db, func(tables []string) bool {
		return slices.Contains(tables, unfinished) ||
			!slices.ContainsFunc(tables, func(name string) bool { return strings.HasPrefix(strings.ToLower(name), "rsv_") })
	})
}

// CreateMissing creates whichever of the portal's tables are missing, and leaves the others alone.
func CreateMissing(ctx context.Context, db *database.DB) error {
	return create(ctx, db, func([]string) bool { return true })
}

func create(ctx context.Context, db *database.DB, wanted func(tables []string) bool) error {
	return db.Exclusively(ctx, func() error {
		tables, err := db.Tables(ctx)
		if err != nil || !wanted(tables) {
			return err
		}
		return db.WriteOnce(ctx, func(tx *database.Tx) error {
			for _, statement := range creation(db) {
				if err := tx.Exec(statement).Error; err != nil {
					return fmt.Errorf("create the portal's tables: %w", err)
				}
			}
			return nil
		})
	})
}

func creation(db *database.DB) []string {
	ddl, insertIfNew := mysqlDDL, "INSERT IGNORE"
	if db.SQLite() {
		ddl, insertIfNew = sqliteDDL, "INSERT OR IGNORE"
	}
	return slices.Concat(
		[]string{"CREATE TABLE IF NOT EXISTS " + unfinished + " (id int PRIMARY KEY)"},
		strings.Split(strings.TrimSpace(ddl), ";\n"),
		[]string{insertIfNew + " INTO " + Seal + " (idCatalogoReplicacionEstado) VALUES (1)", "DROP TABLE " + unfinished},
	)
}
