package portal

import (
	"context"
	"fmt"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
)

// Gap is a table or column that Espejo needs and the database lacks.
type Gap struct {
	Table  string
	Column string // empty: the whole table
	// Remedy is the command or the ALTER that would mend it.
	Remedy string
}

func (g Gap) String() string {
	if g.Column == "" {
		return "table " + g.Table
	}
	return "column " + g.Table + "." + g.Column
}

// Inspect compares tables with the baseline. It writes nothing.
func Inspect(ctx context.Context, db *database.DB, tables []string) (Limits, []Gap, error) {
	return inspect(db.Read(ctx), tables)
}

func inspect(q *database.Tx, tables []string) (Limits, []Gap, error) {
	live, err := liveColumns(q, tables)
	if err != nil {
		return Limits{}, nil, fmt.Errorf("read the portal's columns: %w", err)
	}
	limits, gaps := Baseline(tables...), []Gap(nil)
	for _, table := range tables {
		if live[table] == nil {
			gaps = append(gaps, Gap{Table: table, Remedy: "espejo migrate --portal"})
			continue
		}
		for _, name := range []string{CreatedAt, UpdatedAt} {
			if found, ok := live[table][name]; ok && (q.SQLite() || strings.HasPrefix(found.Type, "timestamp") || strings.HasPrefix(found.Type, "datetime")) {
				limits.stamped[table] = append(limits.stamped[table], name)
			}
		}
		for _, needed := range baseline()[table] {
			found, ok := live[table][strings.ToLower(needed.name)]
			switch {
			case !ok && needed.optional:
				found = needed.limits()
				found.Absent = true
				limits.tables[table][needed.name] = found
			case !ok:
				alter := fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s %s;", table, needed.name, needed.sqlType, needed.options)
				gaps = append(gaps, Gap{table, needed.name, alter})
			case !q.SQLite():
				if found.Enum == nil { // a varchar in place of an ENUM still takes only what PHP can read
					found.Enum = limits.Column(table, needed.name).Enum
				}
				limits.tables[table][needed.name] = found
			}
		}
	}
	return limits, gaps, nil
}

// Baseline gives the limits that mysql.sql declares for some tables.
func Baseline(tables ...string) Limits {
	limits := Limits{map[string]map[string]Column{}, map[string][]string{}}
	for _, table := range tables {
		limits.tables[table] = map[string]Column{}
		for _, column := range baseline()[table] {
			limits.tables[table][column.name] = column.limits()
		}
	}
	return limits
}

// liveColumns reads tables and views, with their names in lower case.
func liveColumns(q *database.Tx, tables []string) (map[string]map[string]Column, error) {
	query := `SELECT TABLE_NAME AS owner, COLUMN_NAME AS name, COLUMN_TYPE AS type, IS_NULLABLE = 'YES' AS nullable,
		COALESCE(CHARACTER_SET_NAME, '') AS charset FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME IN ?`
	if q.SQLite() {
		query = `SELECT t.name AS owner, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.name IN ?`
	}
	var rows []struct {
		Owner, Name, Type, Charset string
		Nullable                   bool
	}
	if err := q.Raw(query, tables).Scan(&rows).Error; err != nil {
		return nil, err
	}
	live := map[string]map[string]Column{}
	for _, row := range rows {
		table := strings.ToLower(row.Owner)
		if live[table] == nil {
			live[table] = map[string]Column{}
		}
		column := parseColumn(row.Type, row.Nullable)
		column.Charset = row.Charset
		live[table][strings.ToLower(row.Name)] = column
	}
	return live, nil
}
