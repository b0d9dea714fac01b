package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/catalogos"
	"github.com/espejo-replica/espejo/internal/wire"
)

// restAfter is the pause after the rates or the members did not arrive. A passing fault has none,
// or reservations would overtake them and be refused.
func restAfter(fault error) time.Duration {
	if client.ActionFor(fault) == client.Retry {
		return 0
	}
	return 10 * time.Second
}

// rates is the last sending of the catalogues.
type rates struct {
	hash   string
	sentAt time.Time
	fault  error
}

// sendRates sends a change at once, and otherwise asks now and then whether the portal still has the rates.
func (s *sender) sendRates(ctx context.Context) error {
	began := time.Now()
	read, err := catalogos.MySQL(s.db)(ctx, s.clock.Now().Year())
	if s.busy += time.Since(began); err != nil {
		return err
	}
	rest := compareEvery
	if s.rates.fault != nil {
		rest = restAfter(s.rates.fault)
	}
	if read.Catalogues.Hash() == s.rates.hash && time.Since(s.rates.sentAt) < rest {
		return s.rates.fault
	}
	sender := &catalogos.Sender{
		Client: s.client, Now: s.clock.Now, Options: catalogos.Options{Origin: "espejo agent"},
		Source: func(context.Context, int) (catalogos.Snapshot, error) { return read, nil },
	}
	result, err := sender.Send(ctx)
	if sender.Options.Repair = result.Drifted; result.Drifted {
		_, err = sender.Send(ctx)
	}
	s.rates = rates{read.Catalogues.Hash(), time.Now(), err}
	return err
}

// members is the last sending of the optional view membresias.
type members struct {
	sent   map[wire.Member]bool
	sentAt time.Time
	// restUntil follows a refusal, and off says that the portal has no such route.
	restUntil      time.Time
	off            bool
	fault, refusal error
}

var memberColumns = []string{"membresiaNo", "membresiaNombre", "membresiaCorreo", "membresiaEstado"}

// read gives the members that the portal may lack. All go again every hour.
func (m *members) read(tx session) (changed []wire.Member, err error) {
	if time.Now().Before(m.restUntil) {
		return nil, nil
	}
	if time.Since(m.sentAt) > pastEvery {
		m.sent, m.sentAt = map[wire.Member]bool{}, time.Now()
	}
	present, err := columnsOf(tx, "membresias")
	if isMissing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var (
		row     wire.Member
		columns []string
	)
	for i, name := range memberColumns {
		if i > 0 && !has(present, name) {
			name = "NULL"
		}
		columns = append(columns, "COALESCE(CAST("+name+" AS CHAR), '')")
	}
	same := make(map[wire.Member]bool, len(m.sent))
	err = tx.each("SELECT "+strings.Join(columns, ",")+" FROM membresias", nil, []any{&row.Number, &row.Name, &row.Email, &row.State}, func() {
		if m.sent[row] {
			same[row] = true
		} else {
			changed = append(changed, row)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("read the view membresias: %w", err)
	}
	m.sent = same
	return changed, nil
}

func (s *sender) sendMembers(ctx context.Context, changed []wire.Member) error {
	m := &s.members
	for some := range slices.Chunk(changed, wire.MostMembers) {
		if m.refusal = post(ctx, s.client, wire.Membresias, wire.Members{Members: some}); m.refusal != nil {
			m.restUntil = time.Now().Add(restAfter(m.refusal))
			break
		}
		for _, member := range some {
			m.sent[member] = true
		}
	}
	if isOff(m.refusal) {
		if !m.off {
			s.log.Info("members are not sent, because the portal has " + wire.MembersSwitch + " off")
		}
		m.off, m.refusal = true, nil
	}
	return cmp.Or(m.fault, m.refusal)
}
