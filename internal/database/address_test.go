package database_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/certtest"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/settings"
)

// encrypted connects with the settings of db and some changes, and tells whether that used TLS.
func encrypted(t *testing.T, db *dbtest.Database, changes map[string]string) (bool, error) {
	t.Helper()
	config, err := settings.Parse[database.Config](settings.Source{changes, db.Settings})
	require.NoError(t, err)
	pool, err := database.Open(config, database.Pool{Connections: 1})
	require.NoError(t, err)
	defer pool.Close()
	var name, cipher string
	err = database.Each(pool.Read(t.Context()), "SHOW SESSION STATUS LIKE 'Ssl_cipher'", nil, []any{&name, &cipher}, func() {})
	return cipher != "", err
}

func TestTLSToTheDatabaseWithAndWithoutItsName(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	own, stranger := certtest.Issue(t), certtest.Issue(t)
	db := dbtest.Options{Flags: []string{"--ssl-cert=" + own.Certificate, "--ssl-key=" + own.Key}}.OwnServer(t).Database(t)
	for name, each := range map[string]struct{ host, authority, verify, failure string }{
		"a name on it":                  {"127.0.0.1", own.Authority, "", ""},
		"another name":                  {"localhost", own.Authority, "", "localhost"},
		"another name, not verified":    {"localhost", own.Authority, "false", ""},
		"another authority, all alike":  {"localhost", stranger.Authority, "false", "unknown authority"},
		"no authority, only encryption": {"localhost", "", "false", ""},
	} {
		secure, err := encrypted(t, db, map[string]string{
			"DB_HOST": each.host, "MYSQL_ATTR_SSL_CA": each.authority, "MYSQL_ATTR_SSL_VERIFY_SERVER_CERT": each.verify,
		})
		if each.failure != "" {
			assert.ErrorContains(t, err, each.failure, name)
		} else if assert.NoError(t, err, name) {
			assert.True(t, secure, name)
		}
	}
}

func TestNotVerifyingDoesNotRequireTLS(t *testing.T) {
	_, err := encrypted(t, dbtest.MySQL(t), map[string]string{"MYSQL_ATTR_SSL_VERIFY_SERVER_CERT": "false"})
	require.NoError(t, err)
}

func TestABadURLIsTheOnlyProblemTold(t *testing.T) {
	_, err := settings.Parse[database.Config](settings.Source{{"DB_URL": "mysql://espejo:a/b@127.0.0.1/portal"}})
	var problems *settings.Problems
	require.ErrorAs(t, err, &problems)
	require.Len(t, problems.Lines(), 1)
	assert.Contains(t, problems.Lines()[0], "DB_URL must look like")
}
