// Package demo tells Espejo's whole story against a simulated front desk, and checks each step of it.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/deploy/internal/trial"
	"github.com/espejo-replica/espejo/internal/app"
)

const stepTimeout = 30 * time.Second

// Command returns `espejo demo`.
func Command() *cobra.Command {
	var keep bool
	command := &cobra.Command{
		Use:   "demo",
		Short: "See the whole link at work, against a simulated front desk",
		Long: "Runs a real Espejo on a temporary SQLite file, and a simulated front desk on the real client.\n" +
			"It reads no settings and leaves nothing behind. Each step checks its result; if one fails, the exit code is 1.",
		Example: "  espejo demo\n  espejo demo --keep",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return run(command.Context(), command.OutOrStdout(), chapters, keep)
		},
	}
	command.Flags().BoolVar(&keep, "keep", false, "leave Espejo and its console up afterwards, until Ctrl-C")
	return command
}

func run(ctx context.Context, out io.Writer, steps []step, keep bool) (err error) {
	folder, err := os.MkdirTemp("", "espejo-demo-")
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(folder, "log"))
	if err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, log.Close()); err != nil {
			err = fmt.Errorf("%w\nEspejo's log and database are kept in %s", err, folder)
			return
		}
		err = os.RemoveAll(folder)
	}()

	espejo, err := trial.Start(ctx, folder, map[string]string{
		"HTTP_ADDR": "127.0.0.1:0", "ADMIN_ADDR": "127.0.0.1:0", "REPLICACION_MONITOREO_ESPERA": "1",
	}, app.NewLog(log))
	if err != nil {
		return err
	}
	if err := tell(ctx, out, espejo, steps); err != nil || !keep {
		return errors.Join(err, espejo.Stop())
	}
	fmt.Fprintf(out, "\nThe console is at http://%s (password %s).\nOther commands reach this Espejo with --env-file %s. Ctrl-C ends it.\n",
		espejo.AdminAddr(), espejo.Settings.Get("ADMIN_PASSWORD"), espejo.EnvFile)
	return espejo.Wait(ctx)
}

func tell(ctx context.Context, out io.Writer, espejo *trial.Trial, steps []step) error {
	s, err := newStory(out, espejo)
	if err != nil {
		return err
	}
	defer s.desk.link.Close()
	began := time.Now()
	for i, each := range steps {
		fmt.Fprintf(out, "%d. %s\n", i+1, each.title)
		stepCtx, cancel := context.WithTimeout(ctx, stepTimeout)
		err := each.act(s, stepCtx)
		cancel()
		if err != nil {
			return fmt.Errorf("step %d failed: %w", i+1, err)
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintf(out, "All %d steps passed, in %.1f s.\n", len(steps), time.Since(began).Seconds())
	return nil
}
