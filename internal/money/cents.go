// Package money keeps amounts in whole cents.
package money

import (
	"database/sql/driver"
	"fmt"
	"math"
	"strconv"
)

// Cents is an amount of money. It reads and writes the portal's double(18,2) columns.
type Cents int64

// Limit is the first amount that Espejo refuses, 10¹³. Below it a double holds every cent.
const Limit Cents = 1e15

// String gives two decimals and no grouping: "9270.50".
func (c Cents) String() string {
	sign, size := "", uint64(c)
	if c < 0 {
		sign, size = "-", -size
	}
	return sign + strconv.FormatUint(size/100, 10) + string([]byte{'.', '0' + byte(size/10%10), '0' + byte(size%10)})
}

// Value writes decimal text, which every database converts without a rounding of ours.
func (c Cents) Value() (driver.Value, error) { return c.String(), nil }

// Scan reads a column that holds units of money, whatever its numeric type.
func (c *Cents) Scan(column any) error {
	switch value := column.(type) {
	case float64:
		*c = Cents(math.Round(value * 100))
	case int64:
		*c = Cents(value * 100)
	case []byte:
		return c.Scan(string(value))
	case string:
		units, err := strconv.ParseFloat(value, 64)
		if err != nil {
			return fmt.Errorf("read amount: %w", err)
		}
		return c.Scan(units)
	default:
		return fmt.Errorf("read amount: unexpected %T", column)
	}
	return nil
}
