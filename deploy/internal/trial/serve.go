package trial

import (
	"context"
	"os"
	"path/filepath"

	"github.com/caarlos0/env/v11"
	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/textfile"
)

// WithDev gives the serve command its --dev flag.
func WithDev(serve *cobra.Command) *cobra.Command {
	var dev bool
	serve.Flags().BoolVar(&dev, "dev", false, "try Espejo with no set-up: SQLite, secrets and mail under .espejo/, on loopback")
	serve.Example += "\n  espejo serve --dev"
	asConfigured := serve.RunE
	serve.RunE = func(command *cobra.Command, args []string) error {
		if dev {
			return serveDev(command)
		}
		return asConfigured(command, args)
	}
	return serve
}

// serveDev reads no .env: one in this folder may be a live portal's.
func serveDev(command *cobra.Command) error {
	if command.Flags().Changed("env-file") {
		return cli.Usagef("--dev makes its own settings: leave out --env-file, or set what you need in the environment")
	}
	folder := filepath.Dir(settings.DevFile)
	t, err := Start(context.WithoutCancel(command.Context()), folder, env.ToMap(os.Environ()), app.NewLog(command.ErrOrStderr()), nil)
	if err != nil {
		return err
	}
	command.Printf("Espejo is at http://%s, with members %d to %d. Mail is kept in %s.\n",
		t.Addr(), FirstMember, LastMember, filepath.Join(folder, "mail"))
	if t.AdminAddr() != "" {
		command.Printf("The console is at http://%s; its password is ADMIN_PASSWORD in %s.\n", t.AdminAddr(), settings.DevFile)
	}
	if later, _ := settings.Load("", textfile.Encoding{}); later.Get("DB_DATABASE") != t.Settings.Get("DB_DATABASE") {
		command.Printf("This folder has other settings too: give later commands --env-file %s.\n", settings.DevFile)
	}
	return t.Wait(command.Context())
}
