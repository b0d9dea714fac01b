package payload

import (
	"net/url"
	"strconv"
	"strings"
)

// Query reads a raw query. One that cannot be read is refused, since part of it would be lost.
func Query(raw string) (url.Values, error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return nil, Refuse("consulta", "Los parámetros no están bien codificados.")
	}
	return values, nil
}

// Integer reads a parameter. One beyond the range of an int gives the nearest that there is.
func Integer(text string) (value int, ok bool) {
	text = strings.TrimSpace(text)
	value, _ = strconv.Atoi(text) // its error tells of overflow before it has seen every character
	digits := strings.TrimPrefix(text, "-")
	return value, digits != "" && strings.Trim(digits, "0123456789") == ""
}
