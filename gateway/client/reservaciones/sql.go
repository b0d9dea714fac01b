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

// Decimal is another name of [Cents].
type Decimal = Cents

// Value implements driver.Valuer, with text such as "6000.00".
func (c Cents) Value() (driver.Value, error) { return c.String(), nil }

// Scan implements sql.Scanner. It rounds half a cent away from zero, and refuses NULL.
func (c *Cents) Scan(column any) error {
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
	return c.UnmarshalJSON([]byte(exact.FloatString(2)))
}
