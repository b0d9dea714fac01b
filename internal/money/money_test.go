package money_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/money"
)

var printed = map[string]money.Cents{
	"1500": 1500_00, "1500.5": 1500_50, "1500,5": 1500_50, "$1,500.50": 1500_50, "1.500,50": 1500_50,
	"1 500,50": 1500_50, "1\u00a0500.50": 1500_50, "1\u202f500": 1500_00, "1,500": 1500_00, "1,50": 1_50, "1.50": 1_50,
	"1,500,000": 1500000_00, "1.500.000": 1500000_00, "1'500,000.25": 1500000_25, "1’500.25": 1500_25,
	" $ 12.00 MXN ": 12_00, "MX$12": 12_00, "12.00 M.N.": 12_00, "12,00 $": 12_00, "$.50": 50, "0015.00": 15_00,
	"1500.5000": 1500_50, "1,500.500": 1500_50, "0": 0, "9,999,999,999,999.99": money.Limit - 1,
}

func TestPrintedAmounts(t *testing.T) {
	for text, want := range printed {
		got, err := money.ParsePrinted(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestWhatIsNoAmountSaysWhy(t *testing.T) {
	for want, texts := range map[error][]string{
		money.ErrAmbiguous: {"1.500", "$12.345", "0,500", "1500,500", "1500.500", "1 500,500", "1 500.500"},
		money.ErrNegative:  {"-5", "-$5.00", "$-5.00"},
		money.ErrFraction:  {"1.5001", "1,500.505"},
		money.ErrTooLarge:  {"10000000000000", strings.Repeat("9", 40)},
		money.ErrSyntax: {
			"", "$", "mil", "1e3", "NaN", "12 USD", "€12", "(5.00)", "5-", "1,50,000", "15,00.50", "1.500.50", "1,500,50",
			"12 34", "1.", "١٢", "0x10", "1_000", "\xff",
		},
	} {
		for _, text := range texts {
			_, err := money.ParsePrinted(text)
			assert.ErrorIs(t, err, want, text)
		}
	}
}

func TestNumbersLoseOnlyBinaryNoise(t *testing.T) {
	for text, want := range map[string]money.Cents{
		"9300.299999999999": 9300_30, "99.99999999999999": 100_00, "1.5e3": 1500_00, "1.500": 1_50, "9999999999999.99": money.Limit - 1,
	} {
		got, err := money.ParseNumber(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	whole, err := money.ParseNumber("99.999")
	require.ErrorIs(t, err, money.ErrFraction)
	assert.Equal(t, money.Cents(99_99), whole)
	_, err = money.ParseNumber("1e999")
	assert.ErrorIs(t, err, money.ErrTooLarge)
}

func TestColumnsOfEveryTypeAreReadToTheCent(t *testing.T) {
	for _, column := range []any{1234567.1, "1.2345671e+06", []byte("1234567.10")} {
		var amount money.Cents
		require.NoError(t, amount.Scan(column))
		assert.Equal(t, "1234567.10", amount.String())
	}
	assert.Equal(t, "-0.05", money.Cents(-5).String())
}

// An amount printed in any style reads back exactly, and what is read from any text keeps that text's digits.
func FuzzAmounts(f *testing.F) {
	for text, cents := range printed {
		f.Add(text, uint64(cents))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		if got, err := money.ParsePrinted(text); err == nil {
			require.True(t, got >= 0 && got < money.Limit)
			require.Equal(t, significantDigits(text), significantDigits(got.String()))
		}
		amount := money.Cents(seed % uint64(money.Limit))
		for _, style := range [][2]string{{"", "."}, {"", ","}, {",", "."}, {".", ","}, {" ", ","}, {" ", "."}} {
			got, err := money.ParsePrinted("$" + grouped(amount, style[0], style[1]))
			require.NoError(t, err)
			require.Equal(t, amount, got)
		}
		got, err := money.ParseNumber(amount.String())
		require.NoError(t, err)
		require.Equal(t, amount, got)
		require.NoError(t, got.Scan(amount.String()))
		require.Equal(t, amount, got)
	})
}

func significantDigits(text string) string {
	return strings.Trim(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), ""), "0")
}

func grouped(amount money.Cents, thousands, decimals string) string {
	whole, cents, _ := strings.Cut(amount.String(), ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + thousands + whole[at:]
	}
	return whole + decimals + cents
}
