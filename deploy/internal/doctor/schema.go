package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
)

const schemaCheck = "schema"

// schemaExam compares the portal's tables with what the services need.
type schemaExam struct {
	*report
	db     *database.DB
	tables []string
	// idle holds the tables that only a service that is switched off needs.
	idle map[string]bool
	// present holds the tables that exist and are no views.
	present []string
}

func (e *exam) checkSchema(ctx context.Context, db *database.DB) error {
	s := schemaExam{report: &e.report, db: db, idle: map[string]bool{}}
	enabled := app.Enabled(e.source, e.services)
	for _, service := range slices.Concat(enabled, e.services) {
		off := !slices.ContainsFunc(enabled, func(other app.Service) bool { return other.Name == service.Name })
		for _, table := range service.Needs.Tables {
			if !slices.Contains(s.tables, table) {
				s.tables = append(s.tables, table)
				// The member API reads the prices whether or not their channel is on.
				s.idle[table] = off && (table == portal.Seal || !e.source.IsTrue("API_HABILITADA"))
			}
		}
	}
	if err := s.checkPortal(ctx); err != nil {
		return err
	}
	return s.checkMigrations(ctx, enabled, e.source.IsTrue("API_HABILITADA"))
}

// fault is a failure, or only a warning if the table's channel is off.
func (s *schemaExam) fault(table, message string, remedy ...string) {
	if s.idle[table] {
		s.warn(schemaCheck, message+" (its channel is off)", remedy...)
		return
	}
	s.fail(schemaCheck, message, remedy...)
}

func (s *schemaExam) checkPortal(ctx context.Context) error {
	existing, err := s.db.Tables(ctx)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(existing, func(name string) bool { return strings.HasPrefix(strings.ToLower(name), "rsv_") }) {
		s.add(unlessMigrated(s.db.MayMigrate()), schemaCheck,
			"the database has no rsv_* table: if the portal exists already, DB_DATABASE names another database", "espejo migrate --portal")
		return nil
	}
	before := len(s.findings)
	for _, check := range []func(context.Context) error{s.checkColumns, s.checkStorage, s.checkIndexes, s.checkCharsets, s.checkSeal} {
		if err := check(ctx); err != nil {
			return err
		}
	}
	if len(s.findings) == before {
		s.pass(schemaCheck, fmt.Sprintf("the portal's %d tables have every column and index that Espejo needs", len(s.tables)))
	}
	return nil
}

func (s *schemaExam) checkColumns(ctx context.Context) error {
	live, gaps, err := portal.Inspect(ctx, s.db, s.tables)
	if err != nil {
		return err
	}
	for _, gap := range gaps {
		s.fault(gap.Table, gap.String()+" is missing", gap.Remedy)
	}
	if len(gaps) > 0 {
		s.warn(schemaCheck, "if what is missing exists under another name, add nothing: give Espejo a schema of updatable views")
	}
	baseline := portal.Baseline(s.tables...)
	for _, table := range s.tables {
		for _, name := range baseline.Names(table) {
			s.judgeColumn(table, name, baseline.Column(table, name), live.Column(table, name))
		}
	}
	return nil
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

func (s *schemaExam) checkStorage(ctx context.Context) error {
	query := `SELECT TABLE_NAME AS name, TABLE_TYPE = 'VIEW' AS is_view, COALESCE(ENGINE, '') AS engine
		FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME IN ? ORDER BY 1`
	if s.db.SQLite() {
		query = "SELECT name, type = 'view' AS is_view FROM sqlite_master WHERE name IN ? ORDER BY 1"
	}
	var tables []struct {
		Name, Engine string
		IsView       bool
	}
	if err := s.db.Read(ctx).Raw(query, s.tables).Scan(&tables).Error; err != nil {
		return fmt.Errorf("read the tables' engines: %w", err)
	}
	var views []string
	for _, table := range tables {
		if table.IsView {
			views = append(views, table.Name)
			continue
		}
		s.present = append(s.present, strings.ToLower(table.Name))
		if !s.db.SQLite() && table.Engine != "InnoDB" {
			s.fault(table.Name, table.Name+" is "+table.Engine+", which has neither transactions nor row locks",
				"ALTER TABLE "+table.Name+" ENGINE=InnoDB;")
		}
	}
	if len(views) > 0 {
		s.warn(schemaCheck, "these are views, so the engine and indexes of the tables under them were not checked: "+strings.Join(views, ", "))
	}
	return nil
}

func (s *schemaExam) checkIndexes(ctx context.Context) error {
	query := `SELECT LOWER(TABLE_NAME) AS owner, NON_UNIQUE = 0 AS is_unique,
			LOWER(GROUP_CONCAT(COALESCE(COLUMN_NAME, '') ORDER BY SEQ_IN_INDEX)) AS names
		FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME IN ? GROUP BY TABLE_NAME, INDEX_NAME, NON_UNIQUE`
	if s.db.SQLite() {
		query = `SELECT t.name AS owner, i."unique" AS is_unique, LOWER(GROUP_CONCAT(COALESCE(c.name, '') ORDER BY c.seqno)) AS names
			FROM sqlite_master t, pragma_index_list(t.name) i, pragma_index_info(i.name) c WHERE t.name IN ? GROUP BY t.name, i.name`
	}
	var live []liveIndex
	if err := s.db.Read(ctx).Raw(query, s.tables).Scan(&live).Error; err != nil {
		return fmt.Errorf("read the indexes: %w", err)
	}
	for _, needed := range portal.Indexes() {
		if !slices.Contains(s.present, needed.Table) || slices.ContainsFunc(live, func(i liveIndex) bool { return i.serves(needed) }) {
			continue
		}
		columns := "(" + strings.Join(needed.Columns, ", ") + ")"
		remedy := "ALTER TABLE " + needed.Table + " ADD %sINDEX " + needed.Name + " " + columns + ";"
		if s.db.SQLite() {
			remedy = "CREATE %sINDEX " + needed.Name + " ON " + needed.Table + " " + columns + ";"
		}
		if needed.Unique {
			s.fault(needed.Table, needed.Table+" has no unique index on "+columns+", so two requests at once can store a row twice",
				fmt.Sprintf(remedy, "UNIQUE "))
		} else {
			s.warn(schemaCheck, needed.Table+" has no index on "+columns+", so requests will slow as it grows", fmt.Sprintf(remedy, ""))
		}
	}
	return nil
}

type liveIndex struct {
	Owner    string
	IsUnique bool
	Names    string // of its columns, in order and in lower case
}

// serves tells whether the index does the job of needed, under whatever name.
func (i liveIndex) serves(needed portal.Index) bool {
	if i.Owner != needed.Table {
		return false
	}
	wanted := strings.ToLower(strings.Join(needed.Columns, ",")) + ","
	if !needed.Unique {
		return strings.HasPrefix(i.Names+",", wanted)
	}
	return i.IsUnique && !slices.ContainsFunc(strings.Split(i.Names, ","), func(column string) bool {
		return !strings.Contains(","+wanted, ","+column+",")
	})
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
		if table == portal.Members { // only `members import` writes it
			s.warn(schemaCheck, message, remedy)
		} else {
			s.fault(table, message+": an emoji would be spoilt or refused", remedy)
		}
	}
	return nil
}

func (s *schemaExam) checkSeal(ctx context.Context) error {
	if _, gaps, err := portal.Inspect(ctx, s.db, []string{portal.Seal}); err != nil || len(gaps) > 0 {
		return err
	}
	var rows int
	if err := s.db.Read(ctx).Raw("SELECT COUNT(*) FROM " + portal.Seal + " WHERE idCatalogoReplicacionEstado = 1").Scan(&rows).Error; err != nil {
		return fmt.Errorf("read the seal: %w", err)
	}
	if rows == 0 {
		s.warn(schemaCheck, portal.Seal+" lacks row 1, the seal; the first catalogue will add it",
			"INSERT INTO "+portal.Seal+" (idCatalogoReplicacionEstado) VALUES (1);")
	}
	return nil
}

func (s *schemaExam) checkMigrations(ctx context.Context, services []app.Service, withAPI bool) error {
	var behind []string
	for _, service := range services {
		if service.Name == peer.Gateway && !withAPI { // its tables hold only the API's keys
			continue
		}
		pending, err := s.db.Pending(ctx, service.Needs.Migrations)
		if err != nil {
			return err
		}
		if pending {
			behind = append(behind, service.Name)
		}
	}
	message := "the espejo_* tables of " + strings.Join(behind, ", ") + " are missing or old"
	switch {
	case len(behind) == 0:
		s.pass(schemaCheck, "the espejo_* tables are up to date")
	case s.db.MayMigrate():
		s.warn(schemaCheck, message+"; the next start will mend that", "espejo migrate")
	default:
		s.fail(schemaCheck, message+", and DB_MIGRAR is false", "espejo migrate")
	}
	return nil
}
