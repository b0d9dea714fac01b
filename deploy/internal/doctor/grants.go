package doctor

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/espejo-replica/espejo/internal/database"
)

// noGrantTables is how a server that runs with --skip-grant-tables, and so allows everything, answers SHOW GRANTS.
const noGrantTables = 1290

// allows has the server prepare the statement, so that it answers for the account's roles and its grants on tables
// and columns too. No server checks an ALTER until it runs, so that privilege is looked for among the grants.
func (s *schemaExam) allows(ctx context.Context, u use) (allowed bool, err error) {
	if u.statement == "" {
		var line string
		err = database.Each(s.db.Read(ctx), "SHOW GRANTS", nil, []any{&line}, func() { allowed = allowed || grants(line, s.name, u) })
		if server, refused := errors.AsType[*mysql.MySQLError](err); refused && server.Number == noGrantTables {
			return true, nil
		}
		return allowed, err
	}
	if err = s.db.Denied(ctx, u.statement); database.ObstacleOf(err) == database.NoPrivilege {
		return false, nil
	}
	return err == nil, err
}

var (
	grantLine = regexp.MustCompile("^GRANT (.+) ON (\\*|[`\"].+[`\"])\\.(\\S+) TO ")
	// wildcards turns a database's pattern, once quoted for a regexp, from LIKE's form into a regexp's.
	wildcards = strings.NewReplacer(`\\_`, "_", `\\%`, "%", "_", ".", "%", ".*")
)

// grants tells whether a line of SHOW GRANTS covers a use in that database.
func grants(line, name string, u use) bool {
	found := grantLine.FindStringSubmatch(line)
	if found == nil {
		return false
	}
	privileges, pattern, table := strings.Split(found[1], ", "), strings.Trim(found[2], "`\""), strings.Trim(found[3], "`\"")
	matches, _ := regexp.MatchString("(?i)^"+wildcards.Replace(regexp.QuoteMeta(pattern))+"$", name)
	return (pattern == "*" || matches) && (table == "*" || table == u.table) &&
		(slices.Contains(privileges, u.privilege) || slices.Contains(privileges, "ALL PRIVILEGES"))
}
