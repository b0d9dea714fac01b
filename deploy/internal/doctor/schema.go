package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
)

const schemaCheck = "schema"

// schemaExam compares the database with what the services need.
type schemaExam struct {
	*report
	db     *database.DB
	name   string // the database's
	server server // zero on SQLite
	now    time.Time

	// services are those that use the database, and behind names the ones that have migrations to run.
	services []app.Service
	behind   []string
	tables   []string
	// idle holds the tables that only a service that is switched off needs.
	idle map[string]bool

	// existing has every table and view that the account sees, and present those of the portal that are no views.
	existing, present []string
	// unreadable has the tables that the account may not read, whether or not they exist.
	unreadable  []string
	creationDue bool
	live        portal.Limits
	gaps        []portal.Gap
}

func (s *schemaExam) choose(source settings.Source, services []app.Service) {
	enabled, withAPI := app.Enabled(source, services), source.IsTrue("API_HABILITADA")
	s.idle = map[string]bool{}
	for _, service := range slices.Concat(enabled, services) {
		off := !slices.ContainsFunc(enabled, func(other app.Service) bool { return other.Name == service.Name })
		for _, table := range service.Needs.Tables {
			if !slices.Contains(s.tables, table) {
				s.tables = append(s.tables, table)
				// The member API reads the prices whether or not their channel is on.
				s.idle[table] = off && (table == portal.Seal || !withAPI)
			}
		}
	}
	// The gateway's tables hold only the API's keys.
	s.services = slices.DeleteFunc(slices.Clone(enabled), func(service app.Service) bool { return service.Name == peer.Gateway && !withAPI })
}

func (s *schemaExam) run(ctx context.Context) (err error) {
	s.creationDue, err = portal.CreationDue(ctx, s.db)
	if prefixed, ok := errors.AsType[database.SchemaError](err); ok {
		cause, remedy, _ := strings.Cut(string(prefixed), ": ")
		s.fault(portal.Reservations, cause, remedy)
		return nil
	}
	if err != nil && database.ObstacleOf(err) != database.NoPrivilege {
		return err
	}
	for _, step := range []func(context.Context) error{s.survey, s.checkPrivileges, s.checkPortal} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	s.judgeMigrations()
	return nil
}

// survey goes on past a table that the account may not read: checkPrivileges tells of it.
func (s *schemaExam) survey(ctx context.Context) (err error) {
	for _, service := range s.services {
		pending, err := s.db.Pending(ctx, service.Needs.Migrations)
		if err != nil && database.ObstacleOf(err) != database.NoPrivilege {
			return err
		}
		if pending {
			s.behind = append(s.behind, service.Name)
		}
	}
	if s.existing, err = s.db.Tables(ctx); err == nil {
		s.live, s.gaps, err = portal.Inspect(ctx, s.db, s.tables)
	}
	return err
}

// whole tells whether a table can be queried for all that Espejo needs of it.
func (s *schemaExam) whole(table string) bool {
	return slices.Contains(s.tables, table) && !s.idle[table] && !slices.Contains(s.unreadable, table) && s.miscased(table) == "" &&
		!slices.ContainsFunc(s.gaps, func(gap portal.Gap) bool { return gap.Table == table })
}

// miscased gives the name under which a table exists in another letter case, if that matters to this server.
func (s *schemaExam) miscased(table string) string {
	i := slices.IndexFunc(s.existing, func(name string) bool { return strings.EqualFold(name, table) })
	if i < 0 || slices.Contains(s.existing, table) || s.server.variables["lower_case_table_names"] != "0" {
		return ""
	}
	return s.existing[i]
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
	if s.creationDue {
		message := "the database has no rsv_* table: if the portal exists already, DB_DATABASE names another database"
		if slices.Contains(s.existing, portal.RoomTypes) {
			message = "the creation of the portal's tables was cut short"
		}
		s.add(unlessMigrated(s.db.MayMigrate()), schemaCheck, message, "espejo migrate --portal")
		return nil
	}
	before := len(s.findings)
	s.judgeGaps()
	s.judgeColumns()
	for _, check := range []func(context.Context) error{s.checkStorage, s.checkTwin, s.checkRequired, s.checkIndexes, s.checkCharsets, s.checkSeal} {
		if err := check(ctx); err != nil {
			return err
		}
	}
	if len(s.unreadable) == 0 && !slices.ContainsFunc(s.findings[before:], func(f finding) bool { return f.Level != passed }) {
		s.pass(schemaCheck, fmt.Sprintf("the portal's %d tables have every column and index that Espejo needs", len(s.tables)))
	}
	return s.checkData(ctx)
}

func (s *schemaExam) judgeGaps() {
	for _, table := range s.tables {
		if name := s.miscased(table); name != "" {
			s.fault(table, "table "+table+" exists as "+name+", and on this server letter case counts",
				"RENAME TABLE "+name+" TO "+table+";", "or, if PHP uses the other name: CREATE VIEW "+table+" AS SELECT * FROM "+name)
		}
	}
	missing := false
	for _, gap := range s.gaps {
		if s.miscased(gap.Table) == "" && !slices.Contains(s.unreadable, gap.Table) { // the server hides what the account may not use
			s.fault(gap.Table, gap.String()+" is missing", gap.Remedy)
			missing = true
		}
	}
	if missing {
		s.warn(schemaCheck, "if what is missing exists under another name, add nothing: give Espejo a schema of updatable views")
	}
}

// checkTwin finds the empty portal that an older Espejo created beside one whose tables have a prefix.
func (s *schemaExam) checkTwin(ctx context.Context) error {
	prefix, table := portal.Prefixed(s.existing, portal.Reservations)
	if prefix == "" || !s.whole(table) || !slices.Contains(s.present, table) {
		return nil
	}
	rows, err := database.Ints(s.db.Read(ctx), "SELECT 1 FROM "+table+" LIMIT 1")
	if err == nil && len(rows) == 0 {
		s.warn(schemaCheck, table+" is empty, and "+prefix+table+" exists: if the PHP portal has DB_PREFIX="+prefix+", Espejo is not using its tables",
			"then drop the empty tables, and put in the place of each a view of the one with the prefix")
	}
	return err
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

func (s *schemaExam) checkSeal(ctx context.Context) error {
	if !s.whole(portal.Seal) {
		return nil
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

func (s *schemaExam) judgeMigrations() {
	message := "the espejo_* tables of " + strings.Join(s.behind, ", ") + " are missing or old"
	switch {
	case len(s.behind) == 0:
		s.pass(schemaCheck, "the espejo_* tables are up to date")
	case s.db.MayMigrate():
		s.warn(schemaCheck, message+"; the next start will mend that", "espejo migrate")
	default:
		s.fail(schemaCheck, message+", and DB_MIGRAR is false", "espejo migrate")
	}
}
