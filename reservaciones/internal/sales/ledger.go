package sales

import (
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
)

// entryRow is a row of espejo_pagos. None is ever changed.
type entryRow struct {
	ID     int `gorm:"column:idPago;primaryKey"`
	SaleID int `gorm:"column:idReservacion"`
	account.Entry
}

func (entryRow) TableName() string { return "espejo_pagos" }

// Post adds entries to the ledger. Save stores them.
func (s *Sale) Post(now time.Time, actor history.Actor, entries ...account.Entry) {
	s.Ledger = slices.Clip(s.Ledger) // a copy of the sale keeps its own
	for _, entry := range entries {
		entry.Total, entry.Actor, entry.At = s.Terms().Total, string(actor), string(InstantOf(now))
		s.Ledger = append(s.Ledger, entry)
	}
}

// Line is an entry as the site sees it.
type Line struct {
	Kind      account.Kind   `json:"tipo"`
	Reference *string        `json:"referencia"`
	Of        *string        `json:"pago"`
	Amount    string         `json:"importe"`
	State     *account.State `json:"estado"`
	At        time.Time      `json:"fecha"`
}

// StaffLine adds who made the entry, and why.
type StaffLine struct {
	Line
	Actor  *history.Actor `json:"actor"`
	Reason *string        `json:"motivo"`
}

// Lines gives the ledger as staff see it.
func (s Sale) Lines(zone *time.Location) []StaffLine {
	lines := make([]StaffLine, len(s.Ledger))
	for i, e := range s.Ledger {
		line := Line{e.Kind, orNull(e.Reference), orNull(e.Of), e.Amount.String(), orNull(e.State), Instant(e.At).Time().In(zone)}
		lines[i] = StaffLine{line, orNull(history.Actor(e.Actor)), orNull(e.Reason)}
	}
	return lines
}

func orNull[Text ~string](text Text) *Text {
	if text == "" {
		return nil
	}
	return &text
}

// Confirmed counts and sums the payments that were confirmed from one time until another, each at its last amount.
func Confirmed(tx *database.Tx, from, to time.Time) (count int, paid money.Cents, err error) {
	recent, err := database.Since(tx, entryRow{}.TableName(), "idPago", fmt.Sprintf("instante >= '%s'", InstantOf(from)))
	if err == nil {
		err = recent.Select("COUNT(*), COALESCE(SUM(importe), 0)").Where("estado = ? AND instante >= ? AND instante < ?", account.Confirmed, InstantOf(from), InstantOf(to)).
			Where(`NOT EXISTS (SELECT 1 FROM espejo_pagos later WHERE later.idReservacion = espejo_pagos.idReservacion
				AND later.idPago > espejo_pagos.idPago AND later.referencia = espejo_pagos.referencia AND later.estado = espejo_pagos.estado)`).Row().Scan(&count, &paid)
	}
	return count, paid, wrap("count the payments", err)
}

// charge is a row of espejo_referencias: the booking for which an integration confirmed a reference.
type charge struct {
	Integration string `gorm:"column:integracion"`
	Reference   string `gorm:"column:referencia"`
	SaleID      int    `gorm:"column:idReservacion"`
}

func (charge) TableName() string { return "espejo_referencias" }

// ChargedFor gives the sale for which the sale's integration confirmed a reference, or 0.
func (s Sale) ChargedFor(tx *database.Tx, reference string) (id int, err error) {
	err = tx.Model(&charge{}).Select("idReservacion").Where("integracion = ? AND referencia = ?", s.Integration, reference).Scan(&id).Error
	return id, wrap("look for the reference", err)
}

// Charge ties a reference to the sale. Of two sales that race for one, the second meets a duplicate key and starts again.
func (s Sale) Charge(tx *database.Tx, reference string) error {
	return wrap("keep the reference", tx.Create(&charge{s.Integration, reference, s.ID}).Error)
}
