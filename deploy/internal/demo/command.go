// Package demo tells Espejo's whole story against a simulated front desk, and checks each step of it.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/deploy/internal/trial"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/settings"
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
	command.Flags().BoolVar(&keep, "keep", false, "add a week of data, and leave Espejo and its console up until Ctrl-C")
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

	zone, err := settings.Parse[settings.Zone](nil)
	if err != nil {
		return err
	}
	times := &calendar{present: clock.System(zone.Location)}
	if keep {
		times.behind.Store(int64(weekDays * day))
	}
	espejo, err := trial.Start(ctx, folder, map[string]string{
		"HTTP_ADDR": "127.0.0.1:0", "ADMIN_ADDR": "127.0.0.1:0", "REPLICACION_MONITOREO_ESPERA": "1", "RECEPCION_PASSWORD": rand.Text(), "CAJA_PASSWORD": rand.Text(),
	}, app.NewLog(log), times)
	if err != nil {
		return err
	}
	s, err := newStory(out, espejo, times)
	if err == nil {
		defer s.desk.link.Close()
		err = s.tell(ctx, steps)
	}
	if err == nil && keep {
		err = s.open(ctx, espejo)
	}
	if err != nil || !keep {
		return errors.Join(err, espejo.Stop())
	}
	return s.attend(ctx, espejo)
}

// open fills the console with a week of work, and says where it is.
func (s *story) open(ctx context.Context, espejo *trial.Trial) error {
	fmt.Fprintln(s.out, "\nA week now passes at the club: bookings each way, changes, payments, new prices, and a few things that go wrong.")
	folio, err := s.liveAWeek(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(s.out, "\nThe console is at http://%s (password %s).\nReception's password is %s, and the cashier's %s. Try Por atender, or search for %d or peña.\n"+
		"Other commands reach this Espejo with --env-file %s. Ctrl-C ends it.\n",
		espejo.AdminAddr(), s.settings.Get("ADMIN_PASSWORD"), s.settings.Get("RECEPCION_PASSWORD"), s.settings.Get("CAJA_PASSWORD"), folio, espejo.EnvFile)
	return nil
}

// attend has the desk confirm whatever is booked or retried, until Espejo ends.
func (s *story) attend(ctx context.Context, espejo *trial.Trial) error {
	polling, stop := context.WithCancel(ctx)
	var desk sync.WaitGroup
	defer desk.Wait()
	defer stop()
	desk.Go(func() { (&reservaciones.Poller{Client: s.desk.link, Decide: s.desk.accept}).Run(polling) })
	return espejo.Wait(ctx)
}

func (s *story) tell(ctx context.Context, steps []step) error {
	began := time.Now()
	for i, each := range steps {
		fmt.Fprintf(s.out, "%d. %s\n", i+1, each.title)
		stepCtx, cancel := context.WithTimeout(ctx, stepTimeout)
		err := each.act(s, stepCtx)
		cancel()
		if err != nil {
			return fmt.Errorf("step %d failed: %w", i+1, err)
		}
		fmt.Fprintln(s.out)
	}
	fmt.Fprintf(s.out, "All %d steps passed, in %.1f s.\n", len(steps), time.Since(began).Seconds())
	return nil
}
