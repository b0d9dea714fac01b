package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/portal"
)

func (s *schemaExam) judgeColumns() {
	baseline := portal.Baseline(s.tables...)
	for _, table := range s.tables {
		for _, name := range baseline.Names(table) {
			s.judgeColumn(table, name, baseline.Column(table, name), s.live.Column(table, name))
		}
	}
}

// judgeColumn looks for values that a column cannot hold. Callers' values are checked against
// the live column and refused; those that Espejo itself writes would be silently spoilt.
func (s *schemaExam) judgeColumn(table, name string, needed, live portal.Column) {
	if needed.Nullable && !live.Nullable {
		message, remedy := table+"."+name+" is NOT NULL, and Espejo may have no value for it", portal.Retype(table, name, live.Type)
		if strings.HasPrefix(table, portal.Reservations) || table == portal.Marks || table == portal.Seal {
			s.fault(table, message, remedy)
		} else {
			s.warn(schemaCheck, message, remedy)
		}
	}
	if strings.Contains(name, "Hash") && live.Width < needed.Width {
		s.fault(table, fmt.Sprintf("%s.%s holds %d characters, and a hash has %d", table, name, live.Width, needed.Width),
			portal.Retype(table, name, fmt.Sprintf("char(%d)", needed.Width)))
	}
	lacking := slices.DeleteFunc(slices.Clone(needed.Enum), func(value string) bool { return slices.Contains(live.Enum, value) })
	if len(lacking) == 0 {
		return
	}
	values := slices.Concat(live.Enum, lacking) // added last, so that no row is rewritten
	for i, value := range values {
		values[i] = "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	message := fmt.Sprintf("%s.%s does not admit %s", table, name, strings.Join(lacking, ", "))
	remedy := portal.Retype(table, name, "enum("+strings.Join(values, ",")+")")
	if slices.Contains([]string{portal.Marks, portal.Reservations, portal.Rooms, portal.RoomPackages}, table) && !strings.HasSuffix(name, "Tipo") {
		s.fault(table, message+", which Espejo writes", remedy)
	} else {
		s.warn(schemaCheck, message, remedy)
	}
}

// checkRequired finds the columns that every INSERT of Espejo's would leave without a value.
func (s *schemaExam) checkRequired(ctx context.Context) error {
	query := `SELECT LOWER(TABLE_NAME) AS owner, COLUMN_NAME AS name, COLUMN_TYPE AS type FROM information_schema.COLUMNS
		WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME IN ? AND IS_NULLABLE = 'NO' AND COLUMN_DEFAULT IS NULL
		AND EXTRA NOT LIKE '%auto_increment%' AND EXTRA NOT LIKE '%GENERATED%' ORDER BY 1, ORDINAL_POSITION`
	if s.db.SQLite() {
		query = `SELECT t.name AS owner, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c
			WHERE t.name IN ? AND c."notnull" AND c.dflt_value IS NULL AND NOT c.pk ORDER BY 1, c.cid`
	}
	var columns []struct{ Owner, Name, Type string }
	if err := s.db.Read(ctx).Raw(query, s.present).Scan(&columns).Error; err != nil {
		return fmt.Errorf("read the required columns: %w", err)
	}
	for _, column := range columns {
		table := column.Owner
		message := table + "." + column.Name + " is NOT NULL and has no default, and Espejo does not write it"
		remedy := []string{"ALTER TABLE " + table + " MODIFY " + quoteName(column.Name) + " " + column.Type + " NULL;", "or give it a default"}
		if strings.EqualFold(column.Name, portal.Key(table)) && generatesIDs(table) {
			remedy = []string{"ALTER TABLE " + table + " MODIFY " + column.Name + " " + column.Type + " NOT NULL AUTO_INCREMENT;"}
		} else if slices.ContainsFunc(append(s.live.Names(table), portal.CreatedAt, portal.UpdatedAt), func(name string) bool { return strings.EqualFold(name, column.Name) }) {
			continue
		}
		if s.db.SQLite() {
			remedy = []string{"drop the column, or add it again with a default"}
		}
		switch table {
		case portal.Members:
			s.warn(schemaCheck, message+", so `espejo members import` cannot add a member", remedy...)
		case portal.Seal:
			s.warn(schemaCheck, message+", so it could not add the seal's row", remedy...)
		default:
			s.fault(table, message+", so each new row is refused or gets a made-up value", remedy...)
		}
	}
	return nil
}

func (s *schemaExam) checkCharsets(ctx context.Context) error {
	if s.db.SQLite() {
		return nil
	}
	var columns []struct{ Owner, Name, Charset string }
	err := s.db.Read(ctx).Raw(`SELECT TABLE_NAME AS owner, COLUMN_NAME AS name, CHARACTER_SET_NAME AS charset
		FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME IN ?
		AND DATA_TYPE NOT IN ('char', 'enum') AND CHARACTER_SET_NAME <> 'utf8mb4' ORDER BY 1, ORDINAL_POSITION`, s.tables).Scan(&columns).Error
	if err != nil {
		return fmt.Errorf("read the character sets: %w", err)
	}
	baseline, narrow := portal.Baseline(s.tables...), map[string][]string{}
	for _, column := range columns {
		if slices.Contains(baseline.Names(column.Owner), column.Name) {
			narrow[column.Owner] = append(narrow[column.Owner], column.Name+" is "+column.Charset)
		}
	}
	for _, table := range slices.Sorted(maps.Keys(narrow)) {
		message := table + " cannot store every character (" + strings.Join(narrow[table], ", ") + ")"
		remedy := "ALTER TABLE " + table + " CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;"
		if !slices.Contains(s.present, table) {
			remedy = "convert the table under this view to utf8mb4"
		}
		if table == portal.Members || table == portal.Marks || strings.HasPrefix(table, portal.Reservations) {
			s.warn(schemaCheck, message+": in free text, one that it lacks is stored as ?", remedy)
		} else {
			s.warn(schemaCheck, message+": catalogues with one that it lacks are refused", remedy)
		}
	}
	return nil
}
