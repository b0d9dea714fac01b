package e2e

import (
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

func TestTheTestsGrantIsTheManuals(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/deployment.md")
	require.NoError(t, err)
	grants := regexp.MustCompile(`GRANT (.+) ON portal\.\* TO`).FindAllStringSubmatch(string(manual), -1)
	require.Len(t, grants, 1)
	assert.Equal(t, dbtest.ManualGrant, grants[0][1])
}

func TestAnEmptyDatabaseServesUnderTheManualsGrant(t *testing.T) {
	t.Parallel()
	db := dbtest.MySQL(t)
	if !db.Server().HasAccounts() {
		db = dbtest.Options{Accounts: true}.OwnServer(t).Database(t)
	}
	d := rig.Start(t, rig.Together, db)
	assert.Contains(t, db.Rows(t, "SHOW GRANTS FOR "+d.Settings["DB_USERNAME"])[1], "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, REFERENCES, INDEX, ALTER ON")
	d.Run(t, "migrate", "--portal").OK(t)
	d.Restart(t, nil)
	d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
	d.Run(t, "catalog", "repair").OK(t)
	d.Run(t, "doctor").OK(t)
}
