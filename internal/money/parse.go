package money

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// Why text is not an amount.
var (
	ErrSyntax    = errors.New("not an amount")
	ErrNegative  = errors.New("a negative amount")
	ErrTooLarge  = errors.New("too large an amount")
	ErrFraction  = errors.New("a fraction of a cent")
	ErrAmbiguous = errors.New("the last three digits could be thousands or decimals")
)

var decimal = regexp.MustCompile(`^(-?)(\d*)(?:\.(\d+))?$`)

// Parse reads a plain decimal, such as "9270.5". With ErrFraction it also returns the whole cents.
func Parse(text string) (Cents, error) {
	parts := decimal.FindStringSubmatch(text)
	if parts == nil || parts[2]+parts[3] == "" {
		return 0, ErrSyntax
	}
	if parts[1] != "" {
		return 0, ErrNegative
	}
	decimals := parts[3] + "00"
	cents, err := strconv.ParseInt(parts[2]+decimals[:2], 10, 64)
	if err != nil || Cents(cents) >= Limit {
		return 0, ErrTooLarge
	}
	if strings.Trim(decimals[2:], "0") != "" {
		return Cents(cents), ErrFraction
	}
	return Cents(cents), nil
}

// ParseNumber is Parse for a JSON number. It keeps 15 digits, which drops the noise of a
// sender's binary fractions: 9300.299999999999 is 9300.30.
func ParseNumber(text string) (Cents, error) {
	number, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, ErrTooLarge
	} else if err != nil {
		return 0, ErrSyntax
	}
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', 14, 64), 64) // if it overflows, Parse refuses "+Inf"
	return Parse(strconv.FormatFloat(number, 'f', -1, 64))
}

var (
	currency = regexp.MustCompile(`(?i)^(?:MXN|MX|M\.?N\.?)? ?\$? ?(.*?) ?\$? ?(?:MXN|M\.? ?N\.?|pesos)?$`)
	// Thousands in groups, then a decimal point. Mexico also writes millions as 1'500,000.
	pointDecimals = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:'\d{3})*(?:,\d{3})+|(?:[' ]\d{3})+)(?:\.\d+)?$`)
	commaDecimals = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:\.\d{3})+|(?: \d{3})+)(?:,\d+)?$`)
	loneMark      = regexp.MustCompile(`^[\d' ]+[.,]\d{3}$`)

	fromPointDecimals = strings.NewReplacer(",", "", "'", "", " ", "")
	fromCommaDecimals = strings.NewReplacer(".", "", " ", "", ",", ".")
)

// ParsePrinted reads pesos as a till prints them: "$1,500.50", "1.500,50", "1 500,50". As in
// Mexico, "1,500" is fifteen hundred; "1.500" is ErrAmbiguous.
func ParsePrinted(text string) (Cents, error) {
	spaced := strings.Join(strings.Fields(strings.ReplaceAll(text, "’", "'")), " ")
	digits := currency.ReplaceAllString(spaced, "$1")
	switch {
	case strings.HasPrefix(digits, "-"):
		return 0, ErrNegative
	case pointDecimals.MatchString(digits) && strings.Contains(digits, ","):
		return Parse(fromPointDecimals.Replace(digits))
	case loneMark.MatchString(digits):
		return 0, ErrAmbiguous
	case pointDecimals.MatchString(digits):
		return Parse(fromPointDecimals.Replace(digits))
	case commaDecimals.MatchString(digits):
		return Parse(fromCommaDecimals.Replace(digits))
	default:
		return Parse(strings.Replace(digits, ",", ".", 1))
	}
}
