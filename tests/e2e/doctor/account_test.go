package doctor

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

const (
	privilegesCheck = "privileges"
	rowGrant        = "SELECT, INSERT, UPDATE, DELETE"
)

// withAccounts returns an empty database on a server that checks grants.
func withAccounts(t *testing.T) *dbtest.Database {
	t.Helper()
	if db := dbtest.MySQL(t); db.Server().HasAccounts() {
		return db
	}
	return dbtest.Options{Accounts: true}.OwnServer(t).Database(t)
}

func TestEachMissingPrivilegeFailsAndComesWithItsGrant(t *testing.T) {
	t.Parallel()
	db := migrated(t, withAccounts(t))
	found := examine(t, db.As(t, dbtest.ManualGrant).Settings)
	assert.Empty(t, found.at(failed))
	found.one(t, passed, "has every privilege")

	for granted, lacking := range map[string]string{"INSERT, UPDATE, DELETE": "SELECT", "SELECT": "INSERT UPDATE DELETE"} {
		account := db.As(t, granted)
		found := examine(t, account.Settings)
		for privilege := range strings.FieldsSeq(lacking) {
			db.Script(t, found.at(failed).one(t, failed, "lacks "+privilege+" on").Remedy[0])
		}
		assert.Len(t, found.at(failed), len(strings.Fields(lacking)))
		assert.Empty(t, examine(t, account.Settings).of(privilegesCheck).at(failed, warning))
	}
}

func TestGrantsOnTablesCountThroughARole(t *testing.T) {
	t.Parallel()
	db := migrated(t, withAccounts(t))
	account := db.As(t, "USAGE")
	user, role := account.Config.Username, "r"+account.Config.Username
	db.Script(t, fmt.Sprintf("CREATE ROLE %s; GRANT CREATE, ALTER ON * TO %[1]s; DELETE FROM espejo_reservaciones_migraciones WHERE version_id >= 10;", role))
	for _, table := range db.Rows(t, "SHOW TABLES") {
		db.Script(t, fmt.Sprintf("GRANT %s ON %s TO %s;", rowGrant, table, role))
	}
	preposition := "TO"
	if strings.Contains(db.Row(t, "SELECT VERSION()"), "MariaDB") {
		preposition = "FOR"
	}
	db.Script(t, fmt.Sprintf("GRANT %s TO %s; SET DEFAULT ROLE %[1]s %[3]s %[2]s", role, user, preposition))
	assert.Empty(t, examine(t, account.Settings).at(failed))

	db.Script(t, fmt.Sprintf("REVOKE %s ON rsv_extraprecio FROM %s; REVOKE UPDATE ON espejo_ventas FROM %[2]s; REVOKE INSERT ON wd_membresia FROM %[2]s", rowGrant, role))
	found := examine(t, account.Settings)
	assert.Len(t, found.at(failed), 4, "a table that is hidden is not called missing")
	found.one(t, failed, "lacks UPDATE on rsv_extraprecio, espejo_ventas")
	found.one(t, warning, "only `espejo members import` needs")
}

func TestCreatingIsAskedForOnlyWhereTheNextStartWould(t *testing.T) {
	t.Parallel()
	db := withAccounts(t)
	account := db.As(t, rowGrant)
	assert.Empty(t, examine(t, db.As(t, dbtest.ManualGrant).Settings).at(failed))
	assert.Empty(t, db.Rows(t, "SHOW TABLES"))
	found := examine(t, account.Settings)
	found.one(t, failed, "lacks CREATE")
	found.one(t, failed, "lacks ALTER on espejo_catalogos_sello, espejo_puntos")
	assert.Empty(t, examine(t, rig.Settings{"DB_MIGRAR": "false"}.With(account.Settings)).of(privilegesCheck).at(failed))

	// Only MySQL asks for REFERENCES. Either way, doctor foretells what migrate meets.
	creator := rig.Defaults().With(db.As(t, rowGrant+", CREATE, ALTER").Settings)
	foretold := len(examine(t, creator).at(failed)) == 0
	assert.Equal(t, foretold, rig.Command{Settings: creator}.Run(t, "migrate").Code == 0)

	rig.Command{Settings: rig.Defaults().With(db.As(t, dbtest.ManualGrant).Settings)}.Run(t, "migrate").OK(t)
	assert.Empty(t, examine(t, account.Settings).at(failed))
}

func TestTooFewConnectionsAreWarnedOf(t *testing.T) {
	t.Parallel()
	account := withAccounts(t).As(t, dbtest.ManualGrant)
	account.Script(t, "ALTER USER "+account.Config.Username+" WITH MAX_USER_CONNECTIONS 12")
	remedy := examine(t, account.Settings).one(t, warning, "max_user_connections is 12, and Espejo may open 20").Remedy[0]
	examine(t, rig.Settings{"DB_CONEXIONES": "12"}.With(account.Settings)).one(t, passed, "allow the 12 connections")
	account.Script(t, remedy)
	examine(t, account.Settings).one(t, passed, "allow the 20 connections")
	examine(t, rig.Settings{"DB_CONEXIONES": "100000"}.With(account.Settings)).one(t, warning, "too few for PHP")
}

func TestAServerWithInnoDBReadOnlyFails(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	server := dbtest.Options{Program: dbtest.MariaDB(), Accounts: true}.OwnServer(t)
	db := migrated(t, server.Database(t))
	db.Script(t, "SHUTDOWN") // such a server cannot recover from a crash
	rig.Await(t, "a clean shutdown", func() bool { return !running(server.PID()) })
	assert.NoError(t, server.Restart("--innodb-read-only"))
	examine(t, db.Settings).one(t, failed, "innodb_read_only")
}

func running(pid int) bool { return syscall.Kill(pid, 0) == nil }

func TestAGaleraNodeIsWarnedOf(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	node, _ := dbtest.Galera(t)
	found := examine(t, migrated(t, node.Database(t)).As(t, dbtest.ManualGrant).Settings)
	assert.Contains(t, found.one(t, warning, "Galera").Message, "PHP's sales must go to the same node")
	assert.Empty(t, found.at(failed))
}
