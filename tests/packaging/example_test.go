package packaging

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

const exampleEnv = "deploy/espejo.env.example"

func TestTheExampleEnvAsksForWhatItLeavesEmpty(t *testing.T) {
	t.Parallel()
	own := rig.Settings{"HTTP_ADDR": rig.FreeAddr(t)}.With(dbtest.SQLite(t).Settings)
	result := rig.Command{Dir: rig.Root(t), Settings: own}.Run(t, "serve", "--env-file", exampleEnv)

	assert.Equal(t, 2, result.Code)
	assert.Contains(t, result.Stderr, "REPLICACION_SECRETO")
	assert.Contains(t, result.Stderr, "REPLICACION_IPS")
}

func TestTheExampleEnvServesOnceFilledIn(t *testing.T) {
	t.Parallel()
	filled := strings.NewReplacer("\nREPLICACION_SECRETO=", "\nREPLICACION_SECRETO="+rig.Secret, "\nREPLICACION_IPS=", "\nREPLICACION_IPS=127.0.0.1")
	p := rig.NewProcess(t, rig.Espejo, dbtest.SQLite(t).Settings)
	p.Args = []string{"serve", "--env-file", write(t, p.Dir, "espejo.env", filled.Replace(read(t, exampleEnv)))}
	p.Start(t)

	desk := rig.Client{URL: p.URL(), Secret: rig.Secret}
	desk.Get(t, rig.Pendientes).Require(t, http.StatusOK)
	desk.Get(t, rig.CatalogueEstado).Require(t, http.StatusNotFound)
}

// Espejo ignores a name that it does not know, since a Laravel .env is full of them.
func TestTheExampleEnvNamesOnlyDocumentedSettings(t *testing.T) {
	t.Parallel()
	manual := read(t, "docs/settings.md")
	lines := regexp.MustCompile(`(?m)^#?([A-Z_]+)=`).FindAllStringSubmatch(read(t, exampleEnv), -1)
	require.NotEmpty(t, lines)
	for _, line := range lines {
		assert.Contains(t, manual, "`"+line[1]+"`")
	}
}
