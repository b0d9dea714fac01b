package desk

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/deploy/internal/stack"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/settings"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// lines passes on each thing that a command prints.
type lines chan string

func (l lines) Write(text []byte) (int, error) {
	l <- string(text)
	return len(text), nil
}

func (l lines) await(t *testing.T, text string) {
	t.Helper()
	for deadline := time.After(90 * time.Second); ; {
		select {
		case line := <-l:
			if strings.Contains(line, text) {
				return
			}
			t.Log(line)
		case <-deadline:
			t.Fatalf("never printed %q", text)
		}
	}
}

func TestWatchAcrossAPriceChangeAndNewYear(t *testing.T) {
	t.Parallel()
	zone, err := time.LoadLocation("America/Mexico_City")
	require.NoError(t, err)
	now := clock.NewManual(time.Date(2030, time.December, 31, 23, 59, 0, 0, zone)) // already 2031 in UTC
	desk := dbtest.MySQL(t).WithPortal(t)
	desk.Script(t, `INSERT INTO rsv_tipohabitacion VALUES (1, 'Cabaña', 5, 'Hotel 1', '', 'Activo', 1, 2);
		INSERT INTO rsv_extras VALUES (1, 'Cama', NULL, NULL, 'Activo');
		INSERT INTO rsv_paquete VALUES (12, 'Verano', NULL, NULL, NULL, NULL, 2, NULL, NULL, 'Activo');
		INSERT INTO rsv_tipohabitacionprecio VALUES (1, 1, 'Socio', 2030, 100), (2, 1, 'Socio', 2031, 200)`)
	portal := dbtest.MySQL(t).WithPortal(t)
	link := map[string]string{
		"REPLICACION_SECRETO": "the-secret-between-desk-and-gateway", "REPLICACION_IPS": "127.0.0.1", "REPLICACION_CATALOGOS_HABILITADA": "true",
	}
	espejo := apptest.Start(t, settings.Source{portal.Settings, link}, now, stack.Services()...).AwaitReady(t)
	source := settings.Source{link, {"ESPEJO_URL": "http://" + espejo.Addr(), "PRIVADO_DSN": desk.DSN()}}
	run := func(ctx context.Context, out io.Writer, args ...string) int {
		root := &cobra.Command{Use: "espejo"}
		root.SetOut(out)
		root.SetErr(out)
		root.AddCommand(Commands(&cli.Env{Clock: now, Source: source})...)
		return cli.Run(ctx, root, args)
	}

	printed, exit := make(lines, 100), make(chan int)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() { exit <- run(ctx, printed, "catalog", "send", "mysql", "--watch", "--interval", "20ms") }()
	printed.await(t, "prices from 2030: 5 inserted")

	desk.Exec(t, "UPDATE rsv_tipohabitacionprecio SET tipoHabitacionPrecioImporte = 250 WHERE idTipoHabitacionPrecio = 2")
	printed.await(t, "prices from 2030: 0 inserted, 1 updated")

	now.Advance(time.Minute)
	printed.await(t, "prices from 2031: 0 inserted, 0 updated, 0 switched off, 0 deleted")
	var state strings.Builder
	require.Zero(t, run(ctx, &state, "call", "GET", "/reservaciones/catalogo/estado"))
	assert.Regexp(t, `"anioDesde": ?2031`, state.String())
	assert.Equal(t, []string{"100.00", "250.00"},
		portal.Rows(t, "SELECT CAST(tipoHabitacionPrecioImporte AS DECIMAL(18,2)) FROM rsv_tipohabitacionprecio ORDER BY 1"))

	portal.Exec(t, "UPDATE rsv_extras SET extraAlias = 'Otra'")
	printed.await(t, "changed behind the channel")

	stop()
	assert.Zero(t, <-exit)
}
