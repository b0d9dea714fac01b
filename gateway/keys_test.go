package gateway_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/settings"
)

// run runs a command of the gateway's, checks its exit code, and returns all that it printed.
func run(t *testing.T, db *dbtest.Database, exit int, args ...string) string {
	t.Helper()
	var output strings.Builder
	root := app.NewProgram("gateway", "", &cli.Env{Source: settings.Source{db.Settings}}, gateway.Service())
	root.SetOut(&output)
	root.SetErr(&output)
	code := cli.Run(t.Context(), root, args)
	assert.Equal(t, exit, code, "%v: %s", args, output.String())
	return output.String()
}

type madeKey struct {
	ID  string `json:"id"`
	Key string `json:"key"`
}

func newKey(t *testing.T, db *dbtest.Database, integration string, flags ...string) (key madeKey) {
	t.Helper()
	output := run(t, db, 0, append([]string{"keys", "create", "--json", "--integration", integration}, flags...)...)
	require.NoError(t, json.Unmarshal([]byte(output), &key))
	return key
}

func TestAKeyIsShownOnceAndStoredHashed(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		assert.JSONEq(t, "[]", run(t, db, 0, "keys", "list", "--json"))
		private, public := newKey(t, db, "Recepción 🏨"), newKey(t, db, "sitio", "--public", "--origin", site, "--origin", "http://localhost:3000")
		assert.Regexp(t, "^sk_[0-9a-f]{48}$", private.Key)
		assert.Regexp(t, "^pk_[0-9a-f]{48}$", public.Key)
		run(t, db, 0, "keys", "revoke", private.ID)
		run(t, db, 0, "keys", "revoke", private.ID)

		table := run(t, db, 0, "keys", "list")
		assert.Regexp(t, private.ID+` +Recepción 🏨 +secret +revoked +\S+Z +catalogo`, table)
		assert.Regexp(t, public.ID+` +sitio +public +active +\S+Z +catalogo +`+site+",http://localhost:3000", table)
		stored := strings.Join(db.Dump(t, "espejo_claves", "espejo_integraciones"), "\n")
		assert.Contains(t, stored, hash(private.Key))
		assert.NotContains(t, stored+table+run(t, db, 0, "keys", "list", "--json"), private.Key[len(private.Key)-16:])
	})
}

func TestKeysMadeAtOnceShareOneNewIntegration(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		var makers sync.WaitGroup
		for range 6 {
			makers.Go(func() { run(t, db, 0, "keys", "create", "--integration", "caja") })
		}
		makers.Wait()
		assert.Equal(t, "6|1", db.Row(t, "SELECT COUNT(*), COUNT(DISTINCT integracion) FROM espejo_claves"))
	})
}

func TestKeyCommandsNameWhatIsWrong(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		key := newKey(t, db, "caja")
		for flags, cause := range map[string]string{
			"":                                       "--integration",
			"--integration a --scopes=":              "at least one",
			"--integration a --scopes tx,todo":       `"todo" is not a scope`,
			"--integration a --public":               "go together",
			"--integration a --origin " + site:       "go together",
			"--integration a --public --origin club": "not an origin",
			"--integration a --public --origin " + site + "/reservar":        "not an origin",
			"--integration a --public --origin https://*.example.com":        "not an origin",
			"--integration a --public --origin " + site + " --scopes tx":     "cannot have the scope tx",
			"--integration a --public --origin " + site + " --scopes socios": "cannot have the scope socios",
		} {
			assert.Contains(t, run(t, db, 2, strings.Fields("keys create "+flags)...), cause)
		}
		assert.Equal(t, "1|1", db.Row(t, "SELECT COUNT(*), (SELECT COUNT(*) FROM espejo_integraciones) FROM espejo_claves"))
		assert.NotContains(t, run(t, db, 1, "keys", "revoke", key.Key), key.Key)
		assert.Contains(t, run(t, db, 1, "integrations", "suspend", "Caja"), "letter case")
		run(t, db, 0, "integrations", "suspend", "caja")
		run(t, db, 0, "integrations", "suspend", "caja")
		assert.Contains(t, run(t, db, 0, "keys", "create", "--integration", "caja"), "is suspended")
	})
}
