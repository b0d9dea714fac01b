package doctor

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/portal"
)

const (
	dataCheck = "data"
	// named is how many examples a finding gives.
	named = 5
	// recentIDs is how far back a row counts as recent.
	recentIDs = 1000
	// fullShare is the part of its ids that a table may use without remark.
	fullShare = 0.8
)

// some names the first few of total things.
func some(names []string, total int) string {
	names = names[:min(len(names), named)]
	if total > len(names) {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), total-len(names))
	}
	return strings.Join(names, ", ")
}

// dirt is a kind of row that PHP or a person left, and that will give trouble.
type dirt struct {
	tables []string
	// shown is the column that names a row, and from the rest of the query.
	shown, from     string
	message, remedy string
}

func (s *schemaExam) dirt() []dirt {
	unmarked := portal.Reservations + " r WHERE reservacionEstado = 'Pendiente' AND reservacionMaestro = 'Portal' AND idReservacionPrivado IS NULL" +
		" AND NOT EXISTS (SELECT 1 FROM " + portal.Marks + " m WHERE m.idReservacion = r.idReservacion)"
	if slices.Contains(s.existing, "espejo_ventas") && !slices.Contains(s.unreadable, "espejo_ventas") { // a hold gets its mark when it is paid
		unmarked += " AND NOT EXISTS (SELECT 1 FROM espejo_ventas v WHERE v.idReservacion = r.idReservacion AND v.idReplicacion = 0)"
	}
	var spaced []string
	for _, space := range []string{"32", "9", "10", "13"} {
		spaced = append(spaced, "INSTR(membresiaNo, CHAR("+space+")) > 0")
	}
	found := []dirt{{
		[]string{portal.Members}, "membresiaNo", portal.Members + " WHERE " + strings.Join(spaced, " OR "),
		"these member numbers have spaces, so the front desk's may not match them", "write each membresiaNo as the front desk has it",
	}, {
		[]string{portal.Reservations, portal.Marks}, "r.idReservacion", unmarked,
		"these pending bookings have no mark, so they hold rooms and the front desk will never hear of them",
		"cancel each one, or if it stands and the front desk lacks it: INSERT INTO " + portal.Marks + " (idReservacion) VALUES (ID)",
	}, {
		[]string{portal.Reservations, portal.Marks}, "m.idReplicacion",
		portal.Marks + " m JOIN " + portal.Reservations + " r ON r.idReservacion = m.idReservacion" +
			" WHERE replicacionEstado IN ('Pendiente', 'Procesando') AND reservacionFechaSalida < '" + s.now.Format(time.DateOnly) + "'",
		"these open marks are for stays that are over, and the front desk will be offered them", "if it should not get one: espejo outbox discard MARK",
	}}
	if slices.Contains(s.existing, "espejo_puntos") && !slices.Contains(s.unreadable, "espejo_puntos") {
		found = append(found, dirt{
			[]string{portal.Members}, "(SELECT p.membresiaNo FROM espejo_puntos p WHERE p.idMembresia = s.idMembresia ORDER BY p.tx DESC LIMIT 1)",
			"espejo_saldos s WHERE s.saldo <> 0 AND NOT EXISTS (SELECT 1 FROM " + portal.Members + " m WHERE m.idMembresia = s.idMembresia)",
			"these members have points, and are gone from the portal", "if one was merged into another: espejo points move FROM TO --reason TEXT",
		})
	}
	return found
}

func (s *schemaExam) checkData(ctx context.Context) error {
	before := len(s.findings)
	if err := s.checkIDs(ctx); err != nil {
		return err
	}
	complete := true
	for _, d := range s.dirt() {
		if slices.ContainsFunc(d.tables, func(table string) bool { return !s.whole(table) }) {
			complete = false
			continue
		}
		var rows []struct {
			Shown string
			Total int
		}
		query := "SELECT " + d.shown + " AS shown, COUNT(*) OVER () AS total FROM " + d.from + " ORDER BY 1 LIMIT ?"
		if err := s.db.Read(ctx).Raw(query, named).Scan(&rows).Error; err != nil {
			return fmt.Errorf("look through %s: %w", d.tables[0], err)
		}
		var names []string
		for _, row := range rows {
			if _, err := strconv.Atoi(row.Shown); err != nil {
				row.Shown = strconv.Quote(row.Shown)
			}
			names = append(names, row.Shown)
		}
		if len(rows) > 0 {
			s.warn(dataCheck, d.message+": "+some(names, rows[0].Total), d.remedy)
		}
	}
	if err := s.checkFilled(ctx); err != nil {
		return err
	}
	if complete && len(s.findings) == before {
		s.pass(dataCheck, "no id is near its limit, and no member number, pending booking or open mark looks wrong")
	}
	return nil
}

// checkFilled finds the columns that the portal's newest rows have a value in, and that Espejo's will lack.
func (s *schemaExam) checkFilled(ctx context.Context) error {
	var filled []string
	for _, table := range s.tables {
		if !s.whole(table) {
			continue
		}
		key := portal.Key(table)
		columns, err := portal.FilledForeign(s.db.Read(ctx), table, key+" > (SELECT MAX("+key+") FROM "+table+") - ?", recentIDs)
		if err != nil {
			return err
		}
		filled = append(filled, columns...)
	}
	if len(filled) > 0 {
		s.warn(dataCheck, "the portal's recent rows fill these columns, and Espejo will not: "+strings.Join(filled, ", "),
			"check that the portal's pages can bear them empty, or give each a default or a trigger")
	}
	return nil
}

// checkIDs leaves SQLite out, whose ids have 64 bits.
func (s *schemaExam) checkIDs(ctx context.Context) error {
	if s.db.SQLite() {
		return nil
	}
	// MySQL would answer with a counter that is up to a day old.
	if err := s.db.Read(ctx).Exec("/*!80003 SET information_schema_stats_expiry = 0 */").Error; err != nil {
		return fmt.Errorf("read the next ids: %w", err)
	}
	for _, table := range s.tables {
		if !s.whole(table) || !generatesIDs(table) {
			continue
		}
		var used uint64
		key := portal.Key(table)
		err := s.db.Read(ctx).Raw("SELECT GREATEST(COALESCE((SELECT MAX("+key+") FROM "+table+"), 0), COALESCE((SELECT GREATEST(AUTO_INCREMENT, 1) - 1"+
			" FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ?), 0))", table).Scan(&used).Error
		if err != nil {
			return fmt.Errorf("read the next id of %s: %w", table, err)
		}
		if column := s.live.Column(table, key); float64(used) >= fullShare*float64(column.Max) {
			s.warn(dataCheck, fmt.Sprintf("%s.%s has used %d of the %d ids that its type holds, and at the limit no row can be added", table, key, used, column.Max),
				"give it a wider type than "+column.Type+", and every column that cites it too")
		}
	}
	return nil
}

// generatesIDs tells whether Espejo leaves a new row's id to the table.
func generatesIDs(table string) bool {
	return !slices.Contains([]string{portal.RoomTypes, portal.Packages, portal.Extras, portal.Seal}, table)
}
