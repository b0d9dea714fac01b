package agent

import (
	"context"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/deploy/internal/desk"
	"github.com/espejo-replica/espejo/gateway/client/catalogos"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/wire"
)

// dryRun says what a run would send now. It writes on neither side.
func (a *agent) dryRun(command *cobra.Command) error {
	ctx := command.Context()
	rates, err := (&catalogos.Sender{Client: a.client, Source: catalogos.MySQL(a.db), Now: a.clock.Now}).Preview(ctx)
	if err != nil {
		return desk.ExplainSend(err)
	}
	unlinked, err := a.inventory(ctx, "sinPuntero=1")
	if err != nil {
		return desk.ExplainSend(err)
	}
	lookalikes := map[[3]string]int{}
	for _, stay := range unlinked.Stays {
		lookalikes[[3]string{strings.ToLower(stay.Member), dayOf(stay.Arrival).String(), dayOf(stay.Departure).String()}] = stay.ID
	}
	var (
		roll                    []wire.Member
		fresh, differing, equal int
		twins                   []string
	)
	err = a.eachPage(ctx, func(tx session) (err error) {
		roll, err = new(members).read(tx)
		return err
	}, func(r *reservation, portal reservaciones.State) {
		switch hash := r.hash(); {
		case portal.Hash == hex.EncodeToString(hash[:]):
			equal++
		case portal.PrivateID != 0:
			differing++
		default:
			fresh++
			h := headerOf(r.header)
			if id := lookalikes[[3]string{strings.ToLower(h.text("membresiaNo")), dayOf(h.text("reservacionFechaLlegada")).String(), r.departure.String()}]; id != 0 {
				twins = append(twins, fmt.Sprintf("  %d (%s) looks like the portal's %d", r.id, cli.Printable(r.describe()), id))
			}
		}
	})
	if err != nil {
		return desk.ExplainSend(err)
	}
	command.Printf("Rates: %d rows would be written.\nMembers: %d would be sent.\n", rates.Summary.Total(), len(roll))
	command.Printf("Reservations: %d would be sent, of which %d are new to the portal. It already has %d as they are.\n", fresh+differing, fresh, equal)
	if twins != nil {
		command.Printf("These could become twins. Pair them first, with `espejo reservations link` on the portal host:\n%s\n", strings.Join(twins, "\n"))
	}
	return nil
}

// eachPage visits every reservation with what the portal has of it. It holds no view open while it waits for the portal.
func (a *agent) eachPage(ctx context.Context, first func(session) error, visit func(*reservation, reservaciones.State)) error {
	if err := transact(ctx, a.db, snapshot, first); err != nil {
		return err
	}
	for after := 0; ; {
		var found []*reservation
		err := transact(ctx, a.db, snapshot, func(tx session) error {
			views, err := openLink(tx)
			if err == nil {
				found, err = views.read(tx, fmt.Sprintf("v.%s > %d", reservationKey, after))
			}
			return err
		})
		if err != nil || len(found) == 0 {
			return err
		}
		ids := make([]int, len(found))
		for i, r := range found {
			ids[i], after = r.id, r.id
		}
		portal, err := a.states(ctx, ids)
		if err != nil {
			return err
		}
		for _, r := range found {
			visit(r, portal[r.id])
		}
	}
}
