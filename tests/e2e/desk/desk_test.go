// Package desk tests the commands that stand in for the front desk: call, catalog and reservations verify.
package desk

import (
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func start(t *testing.T, db *dbtest.Database, settings ...rig.Settings) *rig.Deployment {
	t.Helper()
	return rig.Start(t, rig.Together, db.WithPortal(t), settings...)
}

// save writes a rig.Doc, a string or bytes to a new file.
func save(t *testing.T, content any) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, rig.Encode(t, content), 0o600))
	return path
}

// run is Deployment.Run with some settings changed.
func run(t *testing.T, d *rig.Deployment, changes rig.Settings, args ...string) rig.Result {
	t.Helper()
	return rig.Command{Settings: d.Settings.With(changes)}.Run(t, args...)
}

func requireFault(t *testing.T, result rig.Result, code int, words ...string) {
	t.Helper()
	require.Equal(t, code, result.Code, "%+v", result)
	for _, word := range words {
		assert.Contains(t, result.Stderr, word)
	}
}

func doc(t *testing.T, text string) rig.Doc {
	t.Helper()
	parsed, err := rig.ParseDoc([]byte(text))
	require.NoError(t, err, text)
	return parsed
}

// savedOtherwise gives text as editors save it.
func savedOtherwise(t *testing.T, text string) []string {
	t.Helper()
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	return []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), "\n\n" + text + "  \n\n", wide}
}

func TestCall(t *testing.T) {
	t.Parallel()
	d := start(t, dbtest.SQLite(t), rig.Settings{
		"REPLICACION_SECRETO": rig.Secret + ",the-secret-that-comes-next-0123456789", "REPLICACION_FIRMA_CABECERA": "X-Firma",
		"REPLICACION_FIRMA_PLANTILLA_CUERPO": "{timestamp}.{body}",
	})

	t.Run("sends a file or standard input, in either signature", func(t *testing.T) {
		assert.Equal(t, "true", doc(t, d.Run(t, "call", "post", rig.Aplicar, save(t, rig.Catalogue(t))).OK(t)).Text("aplicado"))
		piped := rig.Command{Settings: d.Settings, Stdin: "\ufeff" + string(rig.Encode(t, rig.Reservation(t)))}
		piped.Run(t, "call", "--legacy", "POST", rig.Entrante, "-").OK(t)
		assert.Equal(t, "3", doc(t, d.Run(t, "call", "GET", rig.Estado+"?ids=1,500123").OK(t)).Text("data.items.0.reservacionVersionReplica"))
	})
	t.Run("finds the gateway by HTTP_ADDR", func(t *testing.T) {
		_, port, err := net.SplitHostPort(strings.TrimPrefix(d.URL, "http://"))
		require.NoError(t, err)
		run(t, d, rig.Settings{"ESPEJO_URL": "", "HTTP_ADDR": "0.0.0.0:" + port}, "call", "GET", "/healthz").OK(t)
	})
	t.Run("reads a .env however it was saved", func(t *testing.T) {
		text := "ESPEJO_URL=" + d.URL + "\n# Contraseña\nREPLICACION_SECRETO = \"" + rig.Secret + "\"\nREPLICACION_FIRMA_CABECERA=X-Firma\n"
		for _, saved := range savedOtherwise(t, text) {
			rig.Command{}.Run(t, "--env-file", save(t, saved), "call", "GET", rig.Pendientes).OK(t)
		}
		latin, err := charmap.Windows1252.NewEncoder().String(text)
		require.NoError(t, err)
		requireFault(t, rig.Command{}.Run(t, "--env-file", save(t, latin), "call", "GET", rig.Pendientes), 2, "line 2", "--encoding windows-1252")
	})
	t.Run("prints a refusal and the next step", func(t *testing.T) {
		result := run(t, d, rig.Settings{"REPLICACION_SECRETO": "wrong"}, "call", "GET", rig.Pendientes)
		requireFault(t, result, 1, "401", "REPLICACION_SECRETO")
		assert.Equal(t, "firma_invalida", doc(t, result.Stdout).Text("motivo"))
		requireFault(t, run(t, d, rig.Settings{"ESPEJO_URL": "http://" + rig.FreeAddr(t)}, "call", "GET", "/healthz"), 1, "Espejo is running")
	})
	t.Run("names the gateway's other header settings", func(t *testing.T) {
		for _, args := range [][]string{
			{"call", "GET", rig.Pendientes}, {"catalog", "send", save(t, source(t))}, {"reservations", "verify", save(t, listOf(1))},
		} {
			result := run(t, d, rig.Settings{"REPLICACION_FIRMA_CABECERA": ""}, args...)
			requireFault(t, result, 1, "REPLICACION_FIRMA_CABECERA=X-Firma", "this sender uses X-Signature")
			assert.NotRegexp(t, "SECRETO|clock", result.Stderr)
		}
	})
	t.Run("refuses wrong usage", func(t *testing.T) {
		requireFault(t, d.Run(t, "call", "GET", "healthz"), 2, "must start with /")
		requireFault(t, d.Run(t, "call", "POST", rig.Entrante, "absent.json"), 2, "absent.json")
		requireFault(t, run(t, d, rig.Settings{"ESPEJO_URL": "portal"}, "call", "GET", "/"), 2, "ESPEJO_URL")
		requireFault(t, run(t, d, rig.Settings{"REPLICACION_SECRETO": ""}, "call", "GET", "/"), 2, "REPLICACION_SECRETO")
	})
}

func TestCallTrustsTheGatewaysOwnCertificate(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	both := save(t, append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})...))
	settings := rig.Defaults().With(dbtest.SQLite(t).Settings, rig.Settings{"HTTP_ADDR": rig.FreeAddr(t), "TLS_CERT_FILE": both, "TLS_KEY_FILE": both})
	rig.NewProcess(t, rig.Espejo, settings).Launch(t)

	rig.Await(t, "a call over TLS", func() bool { return rig.Command{Settings: settings}.Run(t, "call", "GET", rig.Pendientes).Code == 0 })
}

func TestThePHPSigner(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("php"); err != nil {
		dbtest.Lacking(t, "php")
	}
	d := start(t, dbtest.SQLite(t), rig.Settings{"REPLICACION_FIRMA_ESTRICTA": "true"})
	php := func(secret string, args ...string) (rig.Doc, int) {
		command := exec.CommandContext(t.Context(), "php", append([]string{filepath.Join(rig.Root(t), "docs", "examples", "espejo.php")}, args...)...)
		command.Env = []string{"ESPEJO_URL=" + d.URL, "REPLICACION_SECRETO=" + secret}
		output, _ := command.Output()
		return doc(t, string(output)), command.ProcessState.ExitCode()
	}

	for _, call := range [][]string{{"POST", rig.Aplicar, save(t, rig.Catalogue(t))}, {"POST", rig.Entrante, save(t, rig.Reservation(t))}} {
		reply, code := php(rig.Secret, call...)
		require.Zero(t, code, reply)
	}
	reply, _ := php(rig.Secret, "GET", rig.Estado+"?ids=1,500123")
	assert.Equal(t, "500123", reply.Text("data.items.0.idReservacionPrivado"))
	reply, code := php("wrong", "GET", rig.Pendientes)
	assert.Equal(t, "firma_invalida", reply.Text("motivo"))
	assert.Equal(t, 1, code)
}
