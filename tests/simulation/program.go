package simulation

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// staysAtStart make the agent's first load. They are in the year that nobody books online.
const staysAtStart = 2000

// program is the front desk's own, which writes plain SQL and knows nothing of Espejo. It gives up on what fails.
type program struct {
	db       *sql.DB
	journal  *journal
	calendar *calendar
	rates    *rates
	// open is locked while the desk is being restored.
	open       sync.RWMutex
	lastMember int
}

func newProgram(t *testing.T, db *sql.DB, journal *journal, calendar *calendar) *program {
	t.Helper()
	p := &program{db: db, journal: journal, calendar: calendar, rates: newRates(journal), lastMember: 5000}
	// The desk lacks the last member, whose bookings get the verdict ERROR.
	require.True(t, succeeds(t.Context(), db, fmt.Sprintf("INSERT IGNORE INTO wd_membresia (membresiaNo) SELECT seq FROM seq_%d_to_%d", firstMember, firstMember+members-2)))
	require.True(t, p.storeRates(t.Context()))
	require.True(t, succeeds(t.Context(), db, fmt.Sprintf(`
		INSERT INTO rsv_reservacion SELECT NULL, seq, 1, NULL, 'R', 'S', '%[1]d-01-01' + INTERVAL seq %% 300 DAY, '%[1]d-01-03' + INTERVAL seq %% 300 DAY, 900, 1,
			CONCAT('desk-old-', seq) FROM seq_1_to_%[2]d;
		INSERT INTO rsv_reservacionhabitacion SELECT NULL, idReservacion, 4, 'A', 'S', llegada, salida, 2, NULL, 1, 900, NULL FROM rsv_reservacion`,
		rig.Year+pricedYears-1, staysAtStart)))
	return p
}

func (p *program) changeRates(ctx context.Context, dice *rand.Rand) {
	p.rates.change(ctx, dice)
	insist(ctx, func() bool { return p.storeRates(ctx) })
}

func (p *program) storeRates(ctx context.Context) bool {
	c := p.rates.latest()
	return succeeds(ctx, p.db, strings.Join([]string{
		replaced("rsv_tipohabitacion", c.RoomTypes, func(x check.RoomType) string {
			return fmt.Sprintf("%d, '%s', %d, '1', NULL, 'A'", x.ID, x.Alias, x.Rooms)
		}),
		replaced("rsv_paquete", c.Packages, func(x check.PackageOffer) string {
			return fmt.Sprintf("%d, '%s', NULL, NULL, NULL, NULL, %d, NULL, NULL, 'A'", x.ID, x.Alias, *x.MinNights)
		}),
		replaced("rsv_extras", c.Extras, func(x check.ExtraOffer) string { return fmt.Sprintf("%d, '%s', 'A'", x.ID, x.Alias) }),
		replaced("rsv_tipohabitacionprecio", c.RoomPrices, func(x check.RoomPrice) string {
			return fmt.Sprintf("%d, '%.1s', %d, %s", x.RoomType, x.Rate, x.Year, x.Amount)
		}),
		replaced("rsv_tipohabitacionpaquete", c.PackagePrices, func(x check.PackagePrice) string {
			return fmt.Sprintf("%d, %d, %d, %s", x.RoomType, x.Package, x.Year, x.Amount)
		}),
		replaced("rsv_extraprecio", c.ExtraPrices, func(x check.ExtraPrice) string {
			return fmt.Sprintf("%d, '%.1s', %d, %s", x.Extra, x.Rate, x.Year, x.Amount)
		}),
	}, ";"))
}

func replaced[Row any](table string, rows []Row, values func(Row) string) string {
	tuples := make([]string, len(rows))
	for i, row := range rows {
		tuples[i] = "(" + values(row) + ")"
	}
	return "DELETE FROM " + table + "; INSERT INTO " + table + " VALUES " + strings.Join(tuples, ",")
}

// The scripts work on the reservation @r and its room @h, with a random amount @a.
const (
	addRoom = `INSERT INTO rsv_reservacionhabitacion SELECT NULL, @r, ELT(1 + @r % 7, 1, 2, 3, 4, 4, 4, 4), 'A', tipo, llegada + INTERVAL 15 HOUR, salida + INTERVAL 12 HOUR,
		2, NULL, 1, @a, NULL FROM rsv_reservacion WHERE idReservacion = @r; SET @h = LAST_INSERT_ID();`
	addExtra   = "INSERT INTO rsv_reservacionhabitacionextra SELECT NULL, @h, 1, 1, @a, DATE(llegada), DATE(llegada), 1, 'M' FROM rsv_reservacionhabitacion WHERE idHabitacion = @h;"
	addPackage = "INSERT INTO rsv_reservacionhabitacionpaquete SELECT NULL, @h, 12, llegada, salida, @a, estado FROM rsv_reservacionhabitacion WHERE idHabitacion = @h;"
)

var edits = []string{
	addRoom, addExtra, addPackage,
	"UPDATE rsv_reservacion SET estado = IF(estado = 'R', 'C', 'R') WHERE idReservacion = @r;",
	"UPDATE rsv_reservacion SET importe = @a WHERE idReservacion = @r;",
	"UPDATE rsv_reservacion SET salida = salida + INTERVAL 1 DAY WHERE idReservacion = @r; UPDATE rsv_reservacionhabitacion SET salida = salida + INTERVAL 1 DAY WHERE idReservacion = @r;",
	"INSERT INTO wd_beneficiario VALUES (NULL, 1, CONCAT('Invitado O''Núñez ', @a)); UPDATE rsv_reservacion SET idBeneficiario = LAST_INSERT_ID() WHERE idReservacion = @r;",
	"UPDATE rsv_reservacionhabitacion SET menores = @a % 3, importe = @a, notas = CONCAT('Cuna ', @a) WHERE idHabitacion = @h;",
	"UPDATE rsv_reservacionhabitacion SET estado = 'C' WHERE idHabitacion = @h; UPDATE rsv_reservacionhabitacionpaquete SET estado = 'C' WHERE idHabitacion = @h;",
	"DELETE FROM rsv_reservacionhabitacionextra WHERE idHabitacion = @h; DELETE FROM rsv_reservacionhabitacionpaquete WHERE idHabitacion = @h;",
	"DELETE FROM rsv_reservacionhabitacion WHERE idHabitacion = @h AND @a < 5000;",
	"DELETE FROM rsv_reservacion WHERE idReservacion = @r AND @a < 2000;",
}

// work takes a walk-in, at times of a new member, or edits a recent reservation.
func (p *program) work(ctx context.Context, dice *rand.Rand) {
	script := fmt.Sprintf("SET @a = %s;", check.Cents(1+anyAmount(dice)))
	if percent(dice, 88) {
		script += fmt.Sprintf(`SET @r = (SELECT idReservacion FROM rsv_reservacion ORDER BY 1 DESC LIMIT %d, 1);
			SET @h = (SELECT MAX(idHabitacion) FROM rsv_reservacionhabitacion WHERE idReservacion = @r);`, dice.IntN(4*recentFolios)) + oneOf(dice, edits...)
		succeeds(ctx, p.db, script)
		return
	}
	member := anyMember(dice)
	if percent(dice, 10) {
		p.lastMember++
		member = fmt.Sprint(p.lastMember)
		script += "INSERT INTO wd_membresia (membresiaNo) VALUES (" + member + ");"
	}
	arrival, departure := p.calendar.stay(dice)
	succeeds(ctx, p.db, script+fmt.Sprintf(`UPDATE rsv_folio SET siguiente = siguiente + 1;
		INSERT INTO rsv_reservacion VALUES (NULL, (SELECT siguiente - 1 FROM rsv_folio), (SELECT idMembresia FROM wd_membresia WHERE membresiaNo = '%s'),
		NULL, 'R', 'S', '%s', '%s', @a, 1, '%s'); SET @r = LAST_INSERT_ID();`, member, arrival, departure, p.journal.subject("desk"))+addRoom+oneOf(dice, "", addExtra, addPackage))
}

// workInBulk changes hundreds of reservations in one statement, or deletes more than the agent cancels unasked.
func (p *program) workInBulk(ctx context.Context, dice *rand.Rand) {
	slice := fmt.Sprintf("idReservacion %% 7 = %d ORDER BY idReservacion DESC LIMIT ", dice.IntN(7))
	switch roll := dice.IntN(100); {
	case roll < 4:
		succeeds(ctx, p.db, "DELETE FROM rsv_reservacion WHERE "+slice+"30")
	case roll < 50:
		succeeds(ctx, p.db, "UPDATE rsv_reservacion SET noHabitaciones = 1 + noHabitaciones % 9 WHERE "+slice+"400")
	default:
		succeeds(ctx, p.db, "UPDATE rsv_reservacionhabitacion SET adultos = 1 + adultos % 9 WHERE "+slice+"400")
	}
}
