package canonicalizer

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// A scalar is a value as PHP holds it before any cast. Its methods are PHP 8.2's casts.
type scalar struct {
	is      phpType
	integer int64 // of an int or a bool
	float   float64
	text    []byte
}

type phpType uint8

const (
	phpNull phpType = iota
	phpBool
	phpInt
	phpFloat
	phpString
	phpArray
)

const twoTo63 = 1 << 63

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16}

// toNumber turns a string into the number that it starts with, or 0. It reports whether the value
// was a number and nothing else, as is_numeric does.
func (v *scalar) toNumber() bool {
	if v.is != phpString {
		return v.is == phpInt || v.is == phpFloat
	}
	text := skipBlanks(v.text)
	n := v.setPlainNumber(text)
	if n == 0 {
		if n = numberLength(text); n == 0 {
			v.is, v.integer = phpInt, 0
			return false
		}
		v.setNumber(text[:n])
	}
	return len(skipBlanks(text[n:])) == 0
}

func skipBlanks(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || '\t' <= text[0] && text[0] <= '\r') {
		text = text[1:]
	}
	return text
}

// numberLength measures the numeric prefix of text, in which "+1", "1." and ".5" all count.
func numberLength(text []byte) int {
	start := skipSign(text, 0)
	end := skipDigits(text, start)
	digits := end - start
	if end < len(text) && text[end] == '.' {
		end = skipDigits(text, end+1)
		digits = end - start - 1
	}
	if digits == 0 {
		return 0
	}
	return skipExponent(text, end)
}

func skipSign(text []byte, i int) int {
	if i < len(text) && (text[i] == '-' || text[i] == '+') {
		return i + 1
	}
	return i
}

func skipDigits(text []byte, i int) int {
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return i
}

// skipExponent steps over an exponent, if a whole one starts at i.
func skipExponent(text []byte, i int) int {
	if i < len(text) && text[i]|0x20 == 'e' {
		digits := skipSign(text, i+1)
		if end := skipDigits(text, digits); end > digits {
			return end
		}
	}
	return i
}

// setNumber reads a well-formed number: an int if it is written as one and fits, or else a float.
func (v *scalar) setNumber(text []byte) {
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		v.is, v.integer = phpInt, n
		return
	}
	v.is = phpFloat
	v.float, _ = strconv.ParseFloat(string(text), 64) // out of range gives ±Inf, as in PHP
}

// setPlainNumber is the short cut for text that starts like 2027 or 3100.10. It returns the length
// of that number, or 0 for any other spelling. Up to 15 digits and their power of ten are exact as
// floats, so one division rounds correctly.
func (v *scalar) setPlainNumber(text []byte) int {
	mantissa, point, end := int64(0), 0, 0
	for ; end < len(text); end++ {
		if c := text[end]; c-'0' <= 9 {
			mantissa = mantissa*10 + int64(c-'0')
		} else if c == '.' && point == 0 && end > 0 {
			point = end + 1
		} else if c|0x20 == 'e' {
			return 0
		} else {
			break
		}
	}
	switch {
	case end == point || end > 15 || text[0] == '0' && end > 1 && point != 2:
		return 0
	case point == 0:
		v.is, v.integer = phpInt, mantissa
	default:
		v.is, v.float = phpFloat, float64(mantissa)/powersOfTen[end-point]
	}
	return end
}

// toInt is (int), and says why the result is not the number that was meant, if it is not.
func (v *scalar) toInt() (int64, error) {
	if v.is == phpInt {
		return v.integer, nil
	}
	wasString := v.is == phpString
	var loss error
	if !v.toNumber() {
		loss = ErrNotNumber
	}
	switch f := v.float; {
	case v.is == phpNull:
		return 0, ErrMissing
	case v.is != phpFloat:
		return v.integer, loss
	case -twoTo63 <= f && f < twoTo63:
		return int64(f), loss
	case math.IsInf(f, 0) || math.IsNaN(f):
		return 0, ErrRange
	case wasString && f > 0: // a string saturates, a float wraps around
		return math.MaxInt64, ErrRange
	case wasString:
		return math.MinInt64, ErrRange
	default:
		return wrapAround(f), ErrRange
	}
}

func wrapAround(f float64) int64 {
	switch f = math.Mod(f, 2*twoTo63); {
	case f >= twoTo63:
		f -= 2 * twoTo63
	case f < -twoTo63:
		f += 2 * twoTo63
	}
	return int64(f)
}

// toFloat is (float), and says why the result is not the number that was meant, if it is not.
func (v *scalar) toFloat() (float64, error) {
	var loss error
	if !v.toNumber() {
		loss = ErrNotNumber
	}
	switch {
	case v.is == phpNull:
		return 0, ErrMissing
	case v.is != phpFloat:
		return float64(v.integer), loss
	case math.IsInf(v.float, 0):
		return v.float, ErrRange
	default:
		return v.float, loss
	}
}

// trimmed is trim((string) v).
func (v *scalar) trimmed() []byte {
	switch {
	case v.is == phpString:
		if n := len(v.text); n > 0 && v.text[0] > ' ' && v.text[n-1] > ' ' {
			return v.text
		}
		return bytes.Trim(v.text, " \t\n\r\x00\v")
	case v.is == phpFloat:
		return []byte(floatText(v.float))
	case v.is == phpInt, v.is == phpBool && v.integer == 1:
		return strconv.AppendInt(nil, v.integer, 10)
	default:
		return nil
	}
}

// floatText is (string) of a float at PHP's default precision, 14 digits.
func floatText(f float64) string {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return strings.ToUpper(strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, 64), "+"))
	}
	scientific := strconv.FormatFloat(f, 'E', 13, 64)
	e := strings.IndexByte(scientific, 'E')
	exponent, _ := strconv.Atoi(scientific[e+1:])
	if -4 <= exponent && exponent < 14 {
		return strconv.FormatFloat(f, 'g', 14, 64)
	}
	mantissa := scientific[:e]
	// PHP keeps the zeros when a 15-digit whole number is a tie that rounds down.
	if exponent != 14 || math.Mod(math.Abs(f), 20) != 5 {
		mantissa = strings.TrimRight(mantissa, "0")
	}
	if strings.HasSuffix(mantissa, ".") {
		mantissa += "0"
	}
	return mantissa + scientific[e:e+2] + strings.TrimLeft(scientific[e+2:], "0")
}
