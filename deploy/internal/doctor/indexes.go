package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/portal"
)

// folioIndex is no part of the baseline: only a person's search by folio uses it.
var folioIndex = portal.Index{Table: portal.Reservations, Name: "ix_reservacion_folio", Columns: []string{"reservacionNoPrivado"}}

func (s *schemaExam) checkIndexes(ctx context.Context) error {
	query := `SELECT LOWER(TABLE_NAME) AS owner, INDEX_NAME AS name, NON_UNIQUE = 0 AS is_unique,
			GROUP_CONCAT(COALESCE(COLUMN_NAME, '') ORDER BY SEQ_IN_INDEX) AS names
		FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME IN ? GROUP BY TABLE_NAME, INDEX_NAME, NON_UNIQUE`
	if s.db.SQLite() {
		query = `SELECT t.name AS owner, i.name, i."unique" AS is_unique, GROUP_CONCAT(COALESCE(c.name, '') ORDER BY c.seqno) AS names
			FROM sqlite_master t, pragma_index_list(t.name) i, pragma_index_info(i.name) c WHERE t.name IN ? GROUP BY t.name, i.name`
	}
	var live []liveIndex
	if err := s.db.Read(ctx).Raw(query, s.tables).Scan(&live).Error; err != nil {
		return fmt.Errorf("read the indexes: %w", err)
	}
	for _, needed := range append(portal.Indexes(), folioIndex) {
		if slices.Contains(s.present, needed.Table) && !slices.ContainsFunc(live, func(i liveIndex) bool { return i.serves(needed) }) {
			s.askFor(needed)
		}
	}
	for _, index := range live {
		if !index.IsUnique || index.foreseen() {
			continue
		}
		drop := "ALTER TABLE " + index.Owner + " DROP INDEX " + quoteName(index.Name)
		if s.db.SQLite() {
			drop = "DROP INDEX " + quoteName(index.Name)
		}
		s.warn(schemaCheck, fmt.Sprintf("%s has the unique index %s on (%s), which Espejo does not know, so a row that repeats those values is refused",
			index.Owner, index.Name, strings.ReplaceAll(index.Names, ",", ", ")), "unless the front desk keeps the same rule: "+drop)
	}
	return nil
}

func (s *schemaExam) askFor(needed portal.Index) {
	columns := "(" + strings.Join(needed.Columns, ", ") + ")"
	remedy := "ALTER TABLE " + needed.Table + " ADD %sINDEX " + needed.Name + " " + columns + ";"
	if s.db.SQLite() {
		remedy = "CREATE %sINDEX " + needed.Name + " ON " + needed.Table + " " + columns + ";"
	}
	switch {
	case needed.Unique:
		s.fault(needed.Table, needed.Table+" has no unique index on "+columns+", so two requests at once can store a row twice", fmt.Sprintf(remedy, "UNIQUE "))
	case needed.Name == folioIndex.Name:
		s.pass(schemaCheck, "the folio has no index, which is optional: this one speeds `espejo reservations show` for folios that Espejo has not recorded",
			fmt.Sprintf(remedy, ""))
	default:
		s.warn(schemaCheck, needed.Table+" has no index on "+columns+", so requests will slow as it grows", fmt.Sprintf(remedy, ""))
	}
}

type liveIndex struct {
	Owner, Name string
	IsUnique    bool
	Names       string // of its columns, in order
}

func (i liveIndex) columns() []string { return strings.Split(strings.ToLower(i.Names), ",") }

// foreseen tells whether a unique index takes every row that the baseline's do, because it has all the columns of one.
func (i liveIndex) foreseen() bool {
	key := portal.Index{Table: i.Owner, Unique: true, Columns: []string{portal.Key(i.Owner)}}
	return slices.ContainsFunc(append(portal.Indexes(), key), func(known portal.Index) bool {
		return known.Unique && known.Table == i.Owner &&
			!slices.ContainsFunc(known.Columns, func(column string) bool { return !slices.Contains(i.columns(), strings.ToLower(column)) })
	})
}

// serves tells whether the index does the job of needed, under whatever name.
func (i liveIndex) serves(needed portal.Index) bool {
	if i.Owner != needed.Table {
		return false
	}
	wanted := strings.ToLower(strings.Join(needed.Columns, ",")) + ","
	if !needed.Unique {
		return strings.HasPrefix(strings.ToLower(i.Names)+",", wanted)
	}
	return i.IsUnique && !slices.ContainsFunc(i.columns(), func(column string) bool {
		return !strings.Contains(","+wanted, ","+column+",")
	})
}
