package canonicalizer

import (
	"math"
	"strconv"
)

// FormatAmount returns the canonical text of an amount, as PHP 8.2's number_format gives it: two
// decimals, halves away from zero, and 1.005 taken for the half that it was meant to be.
func FormatAmount(amount float64) string {
	return string(appendAmount(nil, amount))
}

func appendAmount(out []byte, amount float64) []byte {
	size := math.Abs(amount)
	switch {
	case math.IsNaN(size):
		return append(out, "nan"...)
	case math.IsInf(size, 0):
		return append(out, "inf"...)
	case size*100 >= 1e15: // PHP leaves what is past 15 digits unrounded
		return strconv.AppendFloat(out, amount, 'f', 2, 64)
	}
	cents := roundToCents(size)
	if amount < 0 && cents != 0 {
		out = append(out, '-')
	}
	out = appendInt(out, cents/100)
	return append(out, '.', digits[cents/10%10], digits[cents%10])
}

// roundToCents first rounds to 15 significant digits, which undoes the error of binary fractions.
// The float64 conversions forbid a fused multiply-add, whose result would depend on the processor.
func roundToCents(size float64) int64 {
	cents := float64(size * 100)
	if nearest := int64(cents + 0.5); math.Abs(cents-float64(nearest)) < 0.25 {
		return nearest // too far from a half for that to matter
	}
	places := 16
	for places > 2 && size >= decade(15-places) {
		places--
	}
	if size >= 0.01 && places > 2 {
		cents = math.Floor(float64(size*powersOfTen[places])+0.5) / powersOfTen[places-2]
	}
	return int64(cents + 0.5)
}

// decade is ten to the power n, for n from -1.
func decade(n int) float64 {
	if n < 0 {
		return 0.1
	}
	return powersOfTen[n]
}
