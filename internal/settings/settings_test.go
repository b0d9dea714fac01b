package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/espejo-replica/espejo/internal/textfile"
)

var laravelLines = map[string]string{
	`A=plain`:                    "plain",
	`  A = spaced out  # why`:    "spaced out",
	`export A=exported`:          "exported",
	`A=pa$SWORD1`:                "pa$SWORD1",
	`A="pa$SWORD1"`:              "pa$SWORD1",
	`A=it's"odd`:                 `it's"odd`,
	`A=base64:abc==`:             "base64:abc==",
	`A="a # b" # why`:            "a # b",
	`A="Café" # why`:             "Café",
	`A= # why`:                   "",
	`A`:                          "",
	`A=null`:                     "",
	`A="(null)"`:                 "",
	`A=(empty)`:                  "",
	`A=(FALSE)`:                  "false",
	`A='(true)'`:                 "true",
	`A="${OUTER}/x"`:             "outer/x",
	`A='${OUTER}'`:               "${OUTER}",
	`A="\${OUTER}"`:              "${OUTER}",
	`A=${UNKNOWN}`:               "${UNKNOWN}",
	`A="back\\slash \"q\""`:      `back\slash "q"`,
	`A={timestamp}\n{path}`:      `{timestamp}\n{path}`,
	`A="{timestamp}\n{path}"`:    "{timestamp}\n{path}",
	"B=above\nA=${B}":            "above",
	"OUTER=file\nA=${OUTER}":     "outer",
	"A=first\nA=last":            "last",
	"B=\"one\nA=no\ntwo\"\nA=ok": "ok",
	"A=\"one\ntwo\"":             "one\ntwo",
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAFileIsReadAsLaravelReadsItHoweverItWasSaved(t *testing.T) {
	for text, want := range laravelLines {
		windows := strings.ReplaceAll("# title\n\n"+text+"\n", "\n", "\r\n")
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		require.NoError(t, err)
		for _, saved := range []string{text, windows, "\uFEFF" + text, utf16} {
			source, err := Source{{"OUTER": "outer"}}.WithFile(write(t, filepath.Join(t.TempDir(), ".env"), saved), textfile.Encoding{})
			require.NoError(t, err, saved)
			assert.Equal(t, want, source.Get("A"), saved)
		}
	}
}

func TestABadLineIsNamedButNotQuoted(t *testing.T) {
	for _, text := range []string{"A=1\nB=\"hunter2\nC=3", "A=1\nB='hunter2", "A=1\nmy hunter2", "A=1\nB=\"\\qhunter2\""} {
		_, err := parseDotenv(text, nil)
		require.ErrorContains(t, err, "line 2", text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestTheEnvironmentWinsAndATrialNeverMixesWithAnInstallation(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("A", "environment")
	load := func() Source {
		source, err := Load("", textfile.Encoding{})
		require.NoError(t, err)
		return source
	}
	write(t, DevFile, "A=trial\nAPI_HABILITADA=true")
	assert.Equal(t, "environment", load().Get("A"))
	assert.True(t, load().IsTrue("API_HABILITADA"))
	write(t, ".env", "DB_CONNECTION=mysql")
	assert.False(t, load().IsTrue("API_HABILITADA"))

	_, err := Load("missing.env", textfile.Encoding{})
	require.ErrorContains(t, err, "missing.env")
}

type sample struct {
	Secrets []Secret `env:"SECRETS"`
	Rooms   []int    `env:"ROOMS"`
	Rate    int      `env:"RATE" envDefault:"60"`
	On      bool     `env:"ON"`
	Lease   Seconds  `env:"LEASE" envDefault:"120"`
	Zone    Zone
}

func (s sample) Validate(problems *Problems) {
	if len(s.Secrets) == 0 {
		problems.Addf("SECRETS", "is required")
	}
}

func TestValuesDefaultsAndSecretFiles(t *testing.T) {
	file := write(t, filepath.Join(t.TempDir(), "secret"), "the-newer-of-two-secrets, the-older-of-two-secrets\r\n")
	config, err := Parse[sample](Source{{"SECRETS_FILE": file, "ROOMS": " 1, 2,", "ON": "TRUE", "RATE": "null"}, {"SECRETS": "outranked"}})
	require.NoError(t, err)
	assert.Equal(t, []Secret{"the-newer-of-two-secrets", "the-older-of-two-secrets"}, config.Secrets)
	assert.Equal(t, []int{1, 2}, config.Rooms)
	assert.True(t, config.On)
	assert.Equal(t, 60, config.Rate)
	assert.Equal(t, 2*time.Minute, config.Lease.Duration())
	assert.Equal(t, "America/Mexico_City", config.Zone.Location.String())

	encoded, err := json.Marshal(config.Secrets)
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprintf("%v %#v %s", config, config.Secrets, encoded), "new")
}

func TestEveryBadSettingIsNamedOnce(t *testing.T) {
	_, err := Parse[sample](Source{{
		"SECRETS_FILE": filepath.Join(t.TempDir(), "missing"), "ROOMS": "1,x", "RATE": "-1", "ON": "maybe",
		"LEASE": "NaN", "APP_TIMEZONE": "America/Atlantida",
	}})
	var problems *Problems
	require.ErrorAs(t, err, &problems)
	var names []string
	for _, line := range problems.Lines() {
		names = append(names, strings.Fields(line)[0])
	}
	assert.Equal(t, []string{"SECRETS", "ROOMS", "RATE", "ON", "LEASE", "APP_TIMEZONE"}, names)
}

// FuzzDotenv holds that no text crashes the reader, and that a quoted value comes back whole.
func FuzzDotenv(f *testing.F) {
	for text := range laravelLines {
		f.Add(text)
	}
	escapes := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "\n", `\n`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = parseDotenv(text, nil)
		if !utf8.ValidString(text) || len(text) > 10000 || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\n' }) {
			return
		}
		values, err := parseDotenv(`A="`+escapes.Replace(text)+`" # why`, nil)
		require.NoError(t, err)
		require.Equal(t, text, values["A"])
	})
}
