package desk

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

var someHash = strings.Repeat("7d", 32)

func TestVerifyNamesEachMismatch(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		d := start(t, db)
		d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, 200)
		for id := 1; id <= 5; id++ {
			d.Post(t, rig.Entrante, rig.Reservation(t).Set("idReservacionPrivado", id).Set("reservacionHashReplica", someHash)).Require(t, 200)
		}
		file := save(t, fmt.Sprintf("id,version,hash\n9,1,\n4,4,\n3,2,\n2,3,%s\n1,3,%s\n", strings.Repeat("0", 64), someHash))
		kindsFound := func(result rig.Result) (found []string) {
			report := doc(t, result.Stdout)
			for i := range report.Len("findings") {
				found = append(found, report.Text(fmt.Sprintf("findings.%d.idReservacionPrivado", i))+" "+report.Text(fmt.Sprintf("findings.%d.kind", i)))
			}
			return found
		}

		all := []string{"9 missing", "4 behind", "3 ahead", "2 different", "5 portal_only"}

		t.Run("as JSON", func(t *testing.T) {
			result := d.Run(t, "reservations", "verify", "--json", file)
			require.Equal(t, 1, result.Code, result)
			assert.Equal(t, all, kindsFound(result))
			assert.JSONEq(t, `{"idReservacionPrivado":5,"reservacionNoPrivado":70412,"idReservacionHabitacionPrivado":610001,
			"idReservacionHabitacionPaquetePrivado":720001,"idReservacionHabitacionExtraPrivado":830001}`,
				string(rig.Encode(t, doc(t, result.Stdout).Get("summary.portalDatabase.highestPointers"))))
		})
		t.Run("as text", func(t *testing.T) {
			text := d.Run(t, "reservations", "verify", file)
			assert.Empty(t, text.Stderr)
			for _, want := range []string{"behind 4 v4 v3 7d7d7d7d7d7d (portal id 4, Reservado, master Privado)", "5 checked, 1 equal.", "idReservacionPrivado 5"} {
				assert.Contains(t, strings.Join(strings.Fields(text.Stdout), " "), want)
			}
		})
		t.Run("without the portal's database", func(t *testing.T) {
			absent := filepath.Join(t.TempDir(), "absent.db")
			for _, changes := range []rig.Settings{{"DB_CONNECTION": ""}, {"DB_CONNECTION": "sqlite", "DB_DATABASE": absent}, dbtest.SQLite(t).Settings} {
				result := run(t, d, changes, "reservations", "verify", "--json", file)
				requireFault(t, result, 1, "Not looking at the portal's own rows")
				assert.Equal(t, all[:4], kindsFound(result))
			}
			assert.NoFileExists(t, absent)
		})
		t.Run("in a partial list", func(t *testing.T) {
			piped := rig.Command{Settings: d.Settings, Stdin: `{"id": 1, "version": 3, "hash": null}`}
			assert.Equal(t, "1 checked, 1 equal.\n", piped.Run(t, "reservations", "verify", "--partial", "-").OK(t))
		})
	})
}

func TestVerifyAdvisesNoResendThatMayMakeTwins(t *testing.T) {
	t.Parallel()
	d, file := start(t, dbtest.SQLite(t)), save(t, listOf(3))
	advice := func(flags ...string) string {
		args := append([]string{"reservations", "verify", file}, flags...)
		remedy := doc(t, d.Run(t, append(args, "--json")...).Stdout).Text("summary.remedies.missing")
		assert.Contains(t, d.Run(t, args...).Stdout, "3 missing: "+remedy+".\n")
		return remedy
	}
	assert.Contains(t, advice(), "send them again")
	unsure := advice("--partial")
	assert.Contains(t, unsure, "`espejo reservations link --list FILE --dry-run`")
	assert.NotContains(t, unsure, "send")

	d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, 200)
	for id := 1; id <= 2; id++ {
		d.Post(t, rig.Entrante, rig.Reservation(t).Set("idReservacionPrivado", id)).Require(t, 200)
	}
	d.DB.Exec(t, "UPDATE rsv_reservacion SET idReservacionPrivado = NULL")
	remedy := advice()
	assert.Regexp(t, "the 2 confirmed .* `espejo reservations link --list FILE --dry-run`", remedy)
	assert.NotContains(t, remedy, "send")

	d.DB.Exec(t, "UPDATE rsv_reservacion SET reservacionEstado = 'Cancelado'")
	assert.Contains(t, advice(), "send them again")
}

func TestVerifyPrintsNoHalfResult(t *testing.T) {
	t.Parallel()
	d := start(t, dbtest.SQLite(t))
	result := d.Run(t, "reservations", "verify", "--json", save(t, listOf(300)+"x,1,\n"))
	requireFault(t, result, 1, "line 302")
	assert.Empty(t, result.Stdout)
}

func TestVerifyNamesTheSwitchThatIsOff(t *testing.T) {
	t.Parallel()
	d := start(t, dbtest.SQLite(t), rig.Settings{"REPLICACION_INVERSA_HABILITADA": "false"})
	requireFault(t, d.Run(t, "reservations", "verify", save(t, listOf(1))), 1, "REPLICACION_INVERSA_HABILITADA")
}

func TestVerifyShowsProgressOnATerminal(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("script"); err != nil {
		dbtest.Lacking(t, "script, of util-linux")
	}
	d := start(t, dbtest.SQLite(t))
	terminal := exec.CommandContext(t.Context(), "script", "-qc", `"$ESPEJO" reservations verify "$LIST"`, os.DevNull)
	terminal.Env = append(environ(d.Settings), "ESPEJO="+rig.Binary(t, rig.Espejo), "LIST="+save(t, listOf(3)))
	screen, err := terminal.Output()
	require.NoError(t, err)
	assert.Regexp(t, `(?s)Verifying +\d+%.*3 checked`, string(screen))
}

func environ(settings rig.Settings) (variables []string) {
	for name, value := range settings {
		variables = append(variables, name+"="+value)
	}
	return variables
}

func listOf(n int) string {
	var text strings.Builder
	text.WriteString("id,version,hash\n")
	for id := 1; id <= n; id++ {
		fmt.Fprintf(&text, "%d,1,%s\n", id, someHash)
	}
	return text.String()
}

// BenchmarkVerify runs the real command on 200,000 reservations, and gives its peak resident memory.
func BenchmarkVerify(b *testing.B) {
	const reservations = 200_000
	d := rig.Start(b, rig.Together, dbtest.MySQL(b).WithPortal(b))
	digits := "(SELECT 0 n UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)"
	d.DB.Exec(b, `INSERT INTO rsv_reservacion (idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada, reservacionFechaSalida,
		reservacionImporte, reservacionNoHabitaciones, reservacionMaestro, reservacionVersionReplica, reservacionHashReplica, idReservacionPrivado)
		SELECT 1, 'Reservado', 'Socio', '2030-01-01', '2030-01-02', 1, 1, 'Privado', 1, ?, 1 + a.n + 10*b.n + 100*c.n + 1000*d.n + 10000*e.n + 100000*f.n
		FROM `+strings.ReplaceAll("D a, D b, D c, D d, D e, D f", "D", digits)+" WHERE f.n < 2", someHash)

	for _, c := range []struct {
		name, list string
		exit       int
	}{
		{"equal", listOf(reservations), 0},
		{"all behind", strings.ReplaceAll(listOf(reservations), ",1,", ",2,"), 1},
	} {
		file := filepath.Join(b.TempDir(), "list.csv")
		require.NoError(b, os.WriteFile(file, []byte(c.list), 0o600))
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				command := exec.CommandContext(b.Context(), rig.Binary(b, rig.Espejo), "reservations", "verify", file)
				command.Env = environ(d.Settings)
				var output strings.Builder
				command.Stdout = &output
				peak := runWatchingMemory(b, command)
				require.Contains(b, output.String()[max(output.Len()-1000, 0):], "200000 checked")
				require.Equal(b, c.exit, command.ProcessState.ExitCode())
				b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
			}
		})
	}
}

// runWatchingMemory gives the command's peak in bytes. Rusage would give this process's, which a child inherits.
func runWatchingMemory(b *testing.B, command *exec.Cmd) (peak uint64) {
	require.NoError(b, command.Start())
	process, err := procfs.NewProc(command.Process.Pid)
	require.NoError(b, err)
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for {
		select {
		case <-ended:
			return peak
		case <-time.After(5 * time.Millisecond):
			if status, err := process.NewStatus(); err == nil {
				peak = max(peak, status.VmHWM)
			}
		}
	}
}
