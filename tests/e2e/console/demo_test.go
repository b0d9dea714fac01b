package console_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

var invitation = regexp.MustCompile(`(?s)console is at (\S+) \(password (\w+)\).*search for (\d+) or (\S+)\.\n.*Ctrl-C`)

// The pictures in docs/images are this test's demo-reservacion and demo-estado, made smaller by pngquant.
func TestTheDemoLeavesAWeekToExplore(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	scratch := t.TempDir()
	demo := rig.NewProcess(t, rig.Espejo, rig.Settings{"TMPDIR": scratch})
	demo.Args = []string{"demo", "--keep"}
	demo.Launch(t)
	var told []string
	rig.Await(t, "the demo's invitation", func() bool {
		told = invitation.FindStringSubmatch(demo.Log(t))
		return told != nil
	})
	url, password, folio, name := told[1], told[2], told[3], told[4]
	b := (&site{url: url, direct: url}).browse(t).signIn(password, "")

	b.searchFor(folio)
	assert.Regexp(t, "La solicitud del socio quedó atendida .* Recepción cambió la salida", b.text("#historia"))
	assert.Contains(t, b.text("#pagos"), "Confirmado")
	b.fits("demo-reservacion")
	b.searchFor(name)
	assert.Contains(t, b.text(".resultado"), "Familia Peña")
	for picture, path := range map[string]string{"reservaciones": "/reservaciones", "tarifas": "/tarifas", "reglas": "/reglas", "incidencias": "/incidencias", "estado": "/"} {
		b.visit(path)
		b.fits("demo-" + picture)
	}

	b.visit("/")
	require.Contains(t, b.text("#enlace"), "1 distinta")
	const figures = "[...document.querySelectorAll('#trafico a, #respuesta a')].map(a => [a.pathname + a.search, a.innerText])"
	counts := evaluate[[][2]string](b, figures)
	require.Greater(t, len(counts), 20)
	for _, count := range counts {
		b.visit(count[0])
		assert.Regexp(t, "^"+count[1]+" resultados?$", b.text("#cuenta"), count[0])
	}

	b.visit("/atender")
	assert.Equal(t, "6 asuntos por atender", b.text("h1"))
	b.fits("demo-atender")
	b.follow("#marcas .tarea a")
	stuck := b.address()
	b.follow("#tareas button")
	b.await(stuck, "Recepción la confirmó con el folio")
	assert.Zero(t, demo.Terminate(t))
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	assert.Empty(t, left)
}
