package demo

import (
	"context"
	"errors"
	"strings"

	"github.com/espejo-replica/espejo/deploy/internal/trial"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	service "github.com/espejo-replica/espejo/reservaciones"
)

// command runs one of the reservations' commands, and gives what it printed.
func (s *story) command(ctx context.Context, line string) (string, error) {
	var output strings.Builder
	program := app.NewProgram("espejo", "", &cli.Env{Source: s.settings}, service.Service())
	program.SetOut(&output)
	program.SetErr(&output)
	program.SetArgs(strings.Fields(line))
	err := program.ExecuteContext(ctx)
	return output.String(), err
}

// editBehind changes a reservation's amount in the portal's database, and gives what `reservations drift` then says.
func (s *story) editBehind(ctx context.Context, privateID int64) (string, error) {
	if err := trial.Write(ctx, s.settings, func(tx *database.Tx) error {
		return tx.Table(portal.Reservations).Where("idReservacionPrivado = ?", privateID).Update("reservacionImporte", 124).Error
	}); err != nil {
		return "", err
	}
	found, err := s.command(ctx, "reservations drift")
	if errors.Is(err, cli.ErrFinding) {
		err = nil
	}
	return found, err
}

func (s *story) stayEdited(ctx context.Context) error {
	accepted := s.desk.accepted[int64(s.booked.ID)]
	found, err := s.editBehind(ctx, accepted.PrivateID)
	if err != nil {
		return err
	}
	again, err := revise(accepted, unchanged)
	if err == nil {
		_, err = reservaciones.Push(ctx, s.desk.link, again)
	}
	if err != nil {
		return err
	}
	seen, err := s.readBooking(ctx)
	return errors.Join(err,
		s.claim(strings.Contains(found, "reservacionImporte") && strings.Contains(found, "124.00"), "Espejo notices that reservacionImporte has become 124.00"),
		s.claim(seen.Amount == "12400.00", "the same content, as version %d, puts %s back", again.Version, seen.Amount))
}
