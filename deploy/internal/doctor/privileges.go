package doctor

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
)

const privilegesCheck = "privileges"

// privileges are those of the manual's GRANT that Espejo's statements need today, in its order.
var privileges = []string{"SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "REFERENCES"}

// A use is a statement that needs one privilege on one table. The server only prepares it, and so
// answers for the account's roles and its grants on tables and columns too.
type use struct{ privilege, table, statement string }

func (s *schemaExam) checkPrivileges(ctx context.Context) error {
	if s.db.SQLite() {
		return nil
	}
	uses, err := s.uses()
	if err != nil {
		return err
	}
	lacking, before := map[string][]string{}, len(s.findings)
	var forImport []string
	for _, u := range uses {
		switch err := s.db.Denied(ctx, u.statement); {
		case err == nil:
		case database.ObstacleOf(err) != database.NoPrivilege:
			return fmt.Errorf("check the account's privileges: %w", err)
		case u.table == portal.Members && (u.privilege == "INSERT" || u.privilege == "UPDATE"):
			forImport = append(forImport, u.privilege)
		case u.privilege != "REFERENCES" || !slices.Contains(lacking["CREATE"], u.table) || !s.server.isMariaDB(): // MariaDB asks for none
			lacking[u.privilege] = append(lacking[u.privilege], u.table)
		}
	}
	for _, privilege := range privileges {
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
	if privilege == "CREATE" || privilege == "REFERENCES" {
		remedy = append(remedy, "or run `espejo migrate` under another account")
	}
	return remedy
}

func (s *schemaExam) grant(privilege, table string) string {
	return "GRANT " + privilege + " ON " + quoteName(s.name) + "." + table + " TO " + s.server.grantee() + ";"
}

func (s *schemaExam) uses() (uses []use, err error) {
	for _, table := range s.tables {
		if !s.idle[table] {
			uses = append(uses, rowUses(table, s.columnsOf(table), s.portalPrivileges(table))...)
		}
	}
	if s.creationDue && s.db.MayMigrate() && slices.ContainsFunc(s.tables, func(table string) bool { return !s.idle[table] }) {
		uses = append(uses, creationUses(portal.Marks, portal.Reservations)...)
	}
	for _, service := range s.services {
		own, err := ownTables(service)
		if err != nil {
			return nil, err
		}
		for _, table := range own {
			uses = append(uses, rowUses(table.name, []string{"id"}, privileges[:4])...)
			if s.db.MayMigrate() && slices.Contains(s.behind, service.Name) && !slices.Contains(s.existing, table.name) {
				uses = append(uses, creationUses(table.name, table.parent)...)
			}
		}
		versions := "espejo_" + service.Needs.Migrations.Module + "_migraciones"
		uses = append(uses, rowUses(versions, []string{"version_id"}, privileges[:1])...)
	}
	return uses, nil
}

func (s *schemaExam) portalPrivileges(table string) []string {
	switch table {
	case portal.Members, portal.Rooms, portal.RoomPackages, portal.Seal:
		return privileges[:3]
	case portal.Reservations, portal.Marks, portal.RoomExtras: // the first two lose a row when ids are moved on after a restore
		return privileges[:4]
	}
	switch writes := slices.ContainsFunc(s.services, func(service app.Service) bool { return service.Name == peer.Catalogos }); {
	case !writes:
		return privileges[:1]
	case table == portal.RoomTypes || table == portal.Packages || table == portal.Extras:
		return privileges[:3]
	}
	return privileges[:4]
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

// ownTable is one of a service's tables, and the one that its foreign key cites, if any.
type ownTable struct{ name, parent string }

var ownTableDDL = regexp.MustCompile(`CREATE TABLE (?:IF NOT EXISTS )?(\w+)(?:[^;]*REFERENCES (\w+))?`)

// ownTables reads the migrations, because the server does not list a table on which the account has no privilege.
func ownTables(service app.Service) (tables []ownTable, err error) {
	files := service.Needs.Migrations.Files
	names, err := fs.Glob(files, "migrations/mysql/*.sql")
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		for _, found := range ownTableDDL.FindAllStringSubmatch(string(text), -1) {
			tables = append(tables, ownTable{found[1], found[2]})
		}
	}
	return tables, err
}
