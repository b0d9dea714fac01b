// Package trial sets up an Espejo that needs no settings, for `serve --dev` and the demo.
package trial

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/deploy/internal/stack"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/textfile"
	"github.com/espejo-replica/espejo/reservaciones"
)

// The trial's members.
const (
	FirstMember = 1001
	LastMember  = 1010
)

// Trial is a running Espejo that keeps its database, mail and settings in one folder.
type Trial struct {
	*app.Process
	Settings settings.Source
	// EnvFile holds the settings for later commands.
	EnvFile string
}

// Start runs all four services on SQLite in folder, with its data and secrets of an earlier time if any.
// Overrides may change anything but what keeps a trial harmless: its database, its mail and loopback.
// A nil calendar is the system's.
func Start(ctx context.Context, folder string, overrides map[string]string, log *zap.Logger, calendar clock.Clock) (*Trial, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	t := &Trial{EnvFile: filepath.Join(folder, filepath.Base(settings.DevFile))}
	saved, err := defaults(t.EnvFile)
	if err != nil {
		return nil, err
	}
	t.Settings = settings.Source{fixed(folder), overrides, saved}
	if err := requireLoopback(t.Settings); err != nil {
		return nil, err
	}
	if err := addMembers(ctx, t.Settings); err != nil {
		return nil, err
	}
	// Saved before the start, so that a command run as soon as /readyz answers finds it.
	maps.Copy(saved, fixed(folder))
	if err := t.save(saved, t.Settings.Get("HTTP_ADDR"), t.Settings.Get("ADMIN_ADDR")); err != nil {
		return nil, err
	}
	if t.Process, err = app.Start(ctx, app.Options{Services: stack.Services(), Settings: t.Settings, Log: log, Clock: calendar}); err != nil {
		return nil, err
	}
	if err := t.save(saved, t.Addr(), t.AdminAddr()); err != nil { // port 0 is known only now
		return nil, errors.Join(err, t.Stop())
	}
	return t, nil
}

func fixed(folder string) map[string]string {
	return map[string]string{
		"DB_CONNECTION": "sqlite", "DB_DATABASE": filepath.Join(folder, "espejo.sqlite"), "DB_MIGRAR": "true",
		"DB_URL": "", "DATABASE_URL": "", // they would win over the file
		"MONITOR_CORREO_CARPETA": filepath.Join(folder, "mail"), "STATE_DIRECTORY": folder, "REPLICACION_IPS": "127.0.0.0/8,::1",
	}
}

func defaults(envFile string) (map[string]string, error) {
	earlier, err := settings.Source{}.WithFile(envFile, textfile.Encoding{})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	values := map[string]string{
		"HTTP_ADDR": "127.0.0.1:8080", "ADMIN_ADDR": "127.0.0.1:9090",
		"REPLICACION_INVERSA_HABILITADA": "true", "REPLICACION_CATALOGOS_HABILITADA": "true", "API_HABILITADA": "true",
		"REPLICACION_MEMBRESIAS_HABILITADA": "true",
		"API_PAQUETE_PRECIO":                "noche", "API_ANTICIPO_MINIMO": "30", "MAIL_FROM_ADDRESS": "espejo@example.com",
		"REPLICACION_MONITOREO_CORREOS": "sistemas@example.com", "RECEPCION_CORREOS": "recepcion@example.com",
	}
	for _, secret := range []string{"REPLICACION_SECRETO", "GATEWAY_SECRETO_INTERNO", "ADMIN_PASSWORD"} {
		if values[secret] = earlier.Get(secret); values[secret] == "" {
			values[secret] = rand.Text() + rand.Text()
		}
	}
	return values, nil
}

func requireLoopback(source settings.Source) error {
	var problems settings.Problems
	for _, name := range []string{"HTTP_ADDR", "ADMIN_ADDR"} {
		addr := source.Get(name)
		host, _, _ := net.SplitHostPort(addr)
		if addr != "" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
			problems.Addf(name, "must be on loopback with --dev, such as 127.0.0.1:8080, not %q", addr)
		}
	}
	return problems.Err()
}

func (t *Trial) save(values map[string]string, addr, adminAddr string) error {
	values = maps.Clone(values)
	values["HTTP_ADDR"], values["ADMIN_ADDR"] = addr, adminAddr
	var text strings.Builder
	text.WriteString("# Written anew by each `espejo serve --dev`, which keeps only the secrets.\n")
	for _, name := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintf(&text, "%s=\"%s\"\n", name, quoteEscapes.Replace(values[name]))
	}
	if err := os.WriteFile(t.EnvFile+".new", []byte(text.String()), 0o600); err != nil {
		return err
	}
	return os.Rename(t.EnvFile+".new", t.EnvFile)
}

var quoteEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`)

// Write changes a trial's database behind Espejo's back, as the PHP portal would.
func Write(ctx context.Context, source settings.Source, work func(*database.Tx) error) error {
	return portal.Use(ctx, &cli.Env{Source: source}, reservaciones.Service().Needs,
		func(db *database.DB, _ *portal.Schema) error { return db.Write(ctx, work) })
}

// addMembers fills a new database, and leaves one that has members as it is.
func addMembers(ctx context.Context, source settings.Source) error {
	return Write(ctx, source, func(tx *database.Tx) error {
		var known int64
		if err := tx.Table(portal.Members).Count(&known).Error; err != nil || known > 0 {
			return err
		}
		for member := FirstMember; member <= LastMember; member++ {
			number := strconv.Itoa(member)
			err := tx.Exec("INSERT INTO wd_membresia (membresiaNo, membresiaNombre, membresiaCorreo) VALUES (?, ?, ?)",
				number, "Socio "+number, "socio"+number+"@example.com").Error
			if err != nil {
				return err
			}
		}
		return nil
	})
}
