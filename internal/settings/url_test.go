package settings

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/textfile"
)

func joined(source Source, prefix, names string) string {
	var values []string
	for name := range strings.FieldsSeq(names) {
		values = append(values, source.Get(prefix+name))
	}
	return strings.Join(values, "|")
}

func TestEachPartOfADatabaseURLWinsOverItsOwnSetting(t *testing.T) {
	leftovers := map[string]string{
		"DB_CONNECTION": "mariadb", "DB_HOST": "old", "DB_PORT": "1", "DB_DATABASE": "laravel", "DB_USERNAME": "root", "DB_PASSWORD": "left",
	}
	for text, want := range map[string]string{
		"":                                     "mariadb|old|1|laravel|root|left|",
		"null":                                 "mariadb|old|1|laravel|root|left|",
		"mysql://u:p@db:3307/portal":           "mysql|db|3307|portal|u|p|",
		"mysql2://db/":                         "mysql|db|1|laravel|root|left|",
		"mysql://u:@db/portal?charset=utf8mb4": "mysql|db|1|portal|u||",
		"mysql://u%40x:a%2Fb+%C3%B1@[::1]:7/p": "mysql|::1|7|p|u@x|a/b+ñ|",
		"mysql://u:100%^ñ:@ [x]@db/portal":     "mysql|db|1|portal|u|100%^ñ:@ [x]|",
		"mysql://u:null@db/a?database=b&unix_socket=/run/my.sock": "mysql|db|1|b|u|left|/run/my.sock",
		"sqlite:////var/lib/a@b.db":                               "sqlite|old|1|/var/lib/a@b.db|root|left|",
		"sqlite3:///here.db":                                      "sqlite|old|1|here.db|root|left|",
	} {
		for _, name := range []string{"DB_URL", "DATABASE_URL"} {
			source := Source{leftovers, {name: text}}
			assert.Equal(t, want, joined(source, "DB_", "CONNECTION HOST PORT DATABASE USERNAME PASSWORD SOCKET"), text)
		}
	}
}

func TestWhichDatabaseURLCounts(t *testing.T) {
	file := write(t, filepath.Join(t.TempDir(), "url"), "mysql://filed/a\n")
	assert.Equal(t, "filed", Source{{"DATABASE_URL": "mysql://former/a", "DB_URL_FILE": file}}.Get("DB_HOST"))

	const foreign = "postgres://other/a"
	assert.Equal(t, "own", Source{{"DATABASE_URL": foreign, "DB_HOST": "own"}}.Get("DB_HOST"))
	assert.True(t, DatabaseURL.Check(new(Problems), "", foreign))
	assert.False(t, DatabaseURL.Check(new(Problems), foreign, ""))
}

func TestAMailURL(t *testing.T) {
	for text, want := range map[string]string{
		"smtp://a%40b.mx:p@relay:587?encryption=tls&local_domain=club.mx": "relay|587|a@b.mx|p||tls|club.mx|",
		"smtps://a@b.mx:p@relay?verify_peer=0&encryption=null":            "relay|2525|a@b.mx|p|smtps|||0",
	} {
		source := Source{{"MAIL_URL": text, "MAIL_HOST": "mailpit", "MAIL_PORT": "2525", "MAIL_ENCRYPTION": "ssl"}}
		assert.Equal(t, want, joined(source, "MAIL_", "HOST PORT USERNAME PASSWORD SCHEME ENCRYPTION EHLO_DOMAIN VERIFY_PEER"), text)
	}
}

func TestABadURLIsNamedButNotQuoted(t *testing.T) {
	for _, text := range []string{
		"mysql://u:hunter2/x@db/a", "mysql://u:12/hunter2@db/a", "mysql://u:a@hunter2#x@db/a", "mysql://u:12?hunter2@db/a",
		"mysql://u:hunter2@db:99999/a", "mysql://u:hunter2", "hunter2:x@tcp(db)/a", "mysql:hunter2",
	} {
		var problems Problems
		require.False(t, DatabaseURL.Check(&problems, Secret(text), ""), text)
		assert.Contains(t, problems.Error(), "DB_URL must")
		assert.NotContains(t, problems.Error(), "hunter2")
		assert.Equal(t, "||", joined(Source{{"DB_URL": text}}, "DB_", "HOST PORT DATABASE"))
	}
}

func TestATrialNeverMixesWithAnInstallationThatHasOnlyAURL(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, DevFile, "API_HABILITADA=true")
	for _, line := range []string{"DB_URL=mysql://u@db/a", "DATABASE_URL=mysql://u@db/a", "DB_URL=mistyped"} {
		write(t, ".env", line)
		source, err := Load("", textfile.Encoding{})
		require.NoError(t, err)
		assert.False(t, source.IsTrue("API_HABILITADA"), line)
	}
}
