package reservaciones

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
)

// Decimal is [Cents] for a column that holds 6000.00 as 6000.00, such as a DECIMAL or a DOUBLE.
// Convert on the way in and out:
//
//	row.Scan((*Decimal)(&reservation.Amount))
//	db.Exec(query, Decimal(reservation.Amount))
type Decimal Cents

func (d Decimal) String() string { return Cents(d).String() }

// MarshalJSON writes what [Cents] does.
func (d Decimal) MarshalJSON() ([]byte, error) { return Cents(d).MarshalJSON() }

// UnmarshalJSON reads what [Cents] does.
func (d *Decimal) UnmarshalJSON(text []byte) error { return (*Cents)(d).UnmarshalJSON(text) }

// Value implements driver.Valuer, with text such as "6000.00".
func (d Decimal) Value() (driver.Value, error) { return d.String(), nil }

// Scan implements sql.Scanner. It rounds half a cent away from zero, and refuses NULL.
func (d *Decimal) Scan(column any) error {
	var text sql.NullString
	if err := text.Scan(column); err != nil {
		return err
	}
	if !text.Valid {
		return errors.New("NULL is not an amount")
	}
	amount, err := strconv.ParseFloat(text.String, 64)
	if err != nil || math.IsNaN(amount) || math.Abs(amount) >= 1e13 {
		return fmt.Errorf("%q is not an amount below 10¹³", text.String)
	}
	// Rounded in decimal, since the float64 nearest to 1.005 is below it.
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(amount, 'f', -1, 64))
	return d.UnmarshalJSON([]byte(exact.FloatString(2)))
}
