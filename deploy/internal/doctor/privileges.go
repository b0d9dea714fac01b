package doctor

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
)

const privilegesCheck = "privileges"

var (
	onlySelect    = []string{"SELECT"}
	withoutDelete = []string{"SELECT", "INSERT", "UPDATE"}
	rowPrivileges = []string{"SELECT", "INSERT", "UPDATE", "DELETE"}
)

// A use is a statement that needs one privilege on one table. An ALTER has no statement: see allows.
type use struct{ privilege, table, statement string }

func (s *schemaExam) checkPrivileges(ctx context.Context) error {
	if s.db.SQLite() {
		return nil
	}
	uses, err := s.uses(ctx)
	if err != nil {
		return err
	}
	lacking, before := map[string][]string{}, len(s.findings)
	var forImport []string
	for _, u := range uses {
		switch allowed, err := s.allows(ctx, u); {
		case allowed:
		case err != nil:
			return fmt.Errorf("check the account's privileges: %w", err)
		case u.table == portal.Members && (u.privilege == "INSERT" || u.privilege == "UPDATE"):
			forImport = append(forImport, u.privilege)
		case u.privilege != "REFERENCES" || !s.server.isMariaDB(): // MariaDB never asks for it
			lacking[u.privilege] = append(lacking[u.privilege], u.table)
		}
	}
	for _, privilege := range slices.Concat(rowPrivileges, []string{"CREATE", "ALTER", "REFERENCES"}) {
		if tables := lacking[privilege]; len(tables) > 0 {
			s.fail(privilegesCheck, s.server.Account+" lacks "+privilege+" on "+some(tables, len(tables)), s.remedyFor(privilege)...)
		}
	}
	if len(forImport) > 0 {
		missing := strings.Join(forImport, ", ")
		s.warn(privilegesCheck, s.server.Account+" lacks "+missing+" on "+portal.Members+", which only `espejo members import` needs",
			s.grant(missing, portal.Members))
	}
	if len(s.findings) == before {
		s.pass(privilegesCheck, s.server.Account+" has every privilege that Espejo needs")
	}
	s.unreadable = lacking["SELECT"]
	return nil
}

func (s *schemaExam) remedyFor(privilege string) []string {
	remedy := []string{s.grant(privilege, "*")}
	if !slices.Contains(rowPrivileges, privilege) {
		remedy = append(remedy, "or run `espejo migrate` under another account")
	}
	return remedy
}

func (s *schemaExam) grant(privilege, table string) string {
	return "GRANT " + privilege + " ON " + quoteName(s.name) + "." + table + " TO " + s.server.grantee() + ";"
}

func (s *schemaExam) uses(ctx context.Context) (uses []use, err error) {
	for _, table := range s.tables {
		if !s.idle[table] {
			uses = append(uses, rowUses(table, s.columnsOf(table), s.portalPrivileges(table))...)
		}
	}
	if s.creationDue && s.db.MayMigrate() && slices.ContainsFunc(s.tables, func(table string) bool { return !s.idle[table] }) {
		uses = append(uses, creationUses(portal.Marks, portal.Reservations)...)
	}
	for _, service := range s.services {
		own, err := s.ownUses(ctx, service)
		if err != nil {
			return nil, err
		}
		uses = append(uses, own...)
	}
	return uses, nil
}

// ownDDL finds the tables that a migration creates or alters, and the one that a foreign key cites.
var ownDDL = regexp.MustCompile(`(?m)^(?: +')?(CREATE|ALTER) TABLE (?:IF NOT EXISTS )?(\w+)(?:[^;]*REFERENCES (\w+))?`)

// ownUses reads the migrations, because the server does not list a table on which the account has no privilege.
func (s *schemaExam) ownUses(ctx context.Context, service app.Service) ([]use, error) {
	migrations := service.Needs.Migrations
	versions := "espejo_" + migrations.Module + "_migraciones"
	uses, applied := rowUses(versions, []string{"version_id"}, onlySelect), math.MaxInt
	if s.db.MayMigrate() && slices.Contains(s.behind, service.Name) {
		uses, applied = rowUses(versions, []string{"version_id"}, []string{"SELECT", "INSERT"}), 0
		if slices.Contains(s.existing, versions) {
			if err := s.db.Read(ctx).Raw("SELECT COALESCE(MAX(version_id), 0) FROM " + versions).Scan(&applied).Error; err != nil {
				return nil, fmt.Errorf("read %s: %w", versions, err)
			}
		}
	}
	files, err := fs.Glob(migrations.Files, "migrations/mysql/*.sql")
	for _, file := range files {
		text, err := fs.ReadFile(migrations.Files, file)
		if err != nil {
			return nil, err
		}
		number, _, _ := strings.Cut(path.Base(file), "_")
		version, _ := strconv.Atoi(number) // goose has checked the names
		for _, found := range ownDDL.FindAllStringSubmatch(string(text), -1) {
			verb, table, parent := found[1], found[2], found[3]
			if verb == "CREATE" {
				uses = append(uses, rowUses(table, []string{"id"}, rowPrivileges)...)
			}
			if version > applied && verb == "CREATE" {
				uses = append(uses, creationUses(table, parent)...)
			} else if version > applied {
				uses = append(uses, use{privilege: verb, table: table})
			}
		}
	}
	return uses, err
}

func (s *schemaExam) portalPrivileges(table string) []string {
	switch table {
	case portal.Members, portal.Rooms, portal.RoomPackages, portal.Seal:
		return withoutDelete
	case portal.Reservations, portal.Marks, portal.RoomExtras: // the first two lose a row when ids are moved on after a restore
		return rowPrivileges
	}
	switch writes := slices.ContainsFunc(s.services, func(service app.Service) bool { return service.Name == peer.Catalogos }); {
	case !writes:
		return onlySelect
	case table == portal.RoomTypes || table == portal.Packages || table == portal.Extras:
		return withoutDelete
	}
	return rowPrivileges
}

// columnsOf lists the columns that Espejo writes and the table has.
func (s *schemaExam) columnsOf(table string) []string {
	return slices.DeleteFunc(s.live.Names(table), func(name string) bool {
		return name == portal.Key(table) || s.live.Column(table, name).Absent
	})
}

// rowUses need not name real columns, since the server checks a table's privileges before it looks at it.
func rowUses(table string, columns, privileges []string) (uses []use) {
	list := strings.Join(columns, ", ")
	statements := map[string]string{
		"SELECT": "SELECT " + list + " FROM " + table,
		"INSERT": "INSERT INTO " + table + " (" + list + ") VALUES (?" + strings.Repeat(", ?", len(columns)-1) + ")",
		"UPDATE": "UPDATE " + table + " SET " + strings.Join(columns, " = ?, ") + " = ?",
		"DELETE": "DELETE FROM " + table,
	}
	for _, privilege := range privileges {
		uses = append(uses, use{privilege, table, statements[privilege]})
	}
	return uses
}

func creationUses(table, parent string) []use {
	uses := []use{{"CREATE", table, "CREATE TABLE " + table + " (id int PRIMARY KEY)"}}
	if parent != "" {
		uses = append(uses, use{"REFERENCES", table, "CREATE TABLE " + table + " (id int PRIMARY KEY, FOREIGN KEY (id) REFERENCES " + parent + " (id))"})
	}
	return uses
}
