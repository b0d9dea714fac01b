package account_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
)

// play tells a story of a booking of 100, and gives "state paid due toReturn review".
func play(t *testing.T, story string) string {
	t.Helper()
	terms, entries := account.Terms{Online: true, Total: 100}, []account.Entry{}
	for step := range strings.SplitSeq(story, ", ") {
		words := append(strings.Fields(step), "")
		number, _ := strconv.Atoi(words[len(words)-2])
		amount, before, added := money.Cents(number), account.Of(terms, entries), []account.Entry{}
		switch decision, decides := map[string]account.Decision{"settle": account.AsItStands, "unpaid": account.NotPaid, "later": account.BalanceLater}[words[0]]; {
		case decides:
			var err error
			added, err = before.Decide(decision)
			require.NoError(t, err, story)
		case words[0] == "total":
			terms.Total = amount
		case words[0] == "deposit":
			terms.Deposit = amount
		case words[0] == "refund":
			added = append(added, account.Entry{Kind: account.Refund, Of: words[1], Amount: amount})
		default:
			state := map[string]account.State{"pay": account.Confirmed, "doubt": account.Uncertain, "decline": account.Declined}[words[0]]
			added = append(added, account.Entry{Kind: account.Payment, Reference: words[1], Amount: amount, State: state})
			if !before.Expects(amount) {
				added[0].Refusal = "refused"
			}
		}
		for _, entry := range added {
			entry.Total = terms.Total
			entries = append(entries, entry)
		}
	}
	a := account.Of(terms, entries)
	return strings.TrimSpace(fmt.Sprintf("%s %d %d %d %s", a.State, a.Paid, a.Due, a.ToReturn, a.Review))
}

func TestStories(t *testing.T) {
	for story, want := range map[string]string{
		"pay a 60, pay b 40":                                "CONFIRMADO 100 0 0",
		"pay a 6, pay b 100":                                "EN_REVISION 106 0 6 pago_no_aplicado",
		"pay a 6, pay b 100, unpaid":                        "CONFIRMADO 100 0 0",
		"pay a 6, pay b 100, unpaid, refund a 6":            "CONFIRMADO 100 0 0",
		"pay a 6, pay a 100":                                "CONFIRMADO 100 0 0",
		"pay a 6, refund a 6":                               "PENDIENTE 0 100 0",
		"pay a 60, refund a 60, pay b 60, refund b 60":      "PENDIENTE 0 100 0",
		"doubt a 100":                                       "INCIERTO 0 100 0",
		"decline a 100, doubt a 100":                        "PENDIENTE 0 100 0",
		"pay a 100, decline a 100":                          "CONFIRMADO 100 0 0",
		"doubt a 100, unpaid":                               "PENDIENTE 0 100 0",
		"doubt a 100, unpaid, pay a 100":                    "CONFIRMADO 100 0 0",
		"doubt a 100, settle":                               "CONFIRMADO 0 0 0",
		"doubt a 100, settle, pay a 100":                    "CONFIRMADO 100 0 0",
		"pay a 100, refund a 100":                           "EN_REVISION 0 100 0 pago_devuelto",
		"refund a 100, pay a 100":                           "EN_REVISION 0 100 0 pago_devuelto",
		"refund a 101, pay a 100":                           "CONFIRMADO 100 0 0",
		"pay a 100, refund a 100, unpaid":                   "PENDIENTE 0 100 0",
		"pay a 100, refund a 100, pay b 100":                "CONFIRMADO 100 0 0",
		"pay a 100, total 120":                              "EN_REVISION 100 20 0 total_cambiado",
		"pay a 100, total 80":                               "EN_REVISION 100 0 20 total_cambiado",
		"pay a 100, total 120, later":                       "PENDIENTE 100 20 0",
		"pay a 100, total 0":                                "EN_REVISION 100 0 100 por_devolver",
		"pay a 100, total 0, settle":                        "CONFIRMADO 100 0 0",
		"pay a 100, total 0, settle, total 100":             "CONFIRMADO 100 0 0",
		"pay a 100, total 0, settle, refund a 100, pay b 9": "EN_REVISION 9 0 9 por_devolver",
		"pay a 60, settle":                                  "CONFIRMADO 60 0 0",
		"pay a 60, settle, pay b 5":                         "EN_REVISION 65 0 5 pago_no_aplicado",
		"pay a 60, settle, total 60":                        "CONFIRMADO 60 0 0",
		"pay a 60, settle, total 110":                       "EN_REVISION 60 10 0 total_cambiado",
		"pay a 60, settle, total 0":                         "EN_REVISION 60 0 60 por_devolver",
		"pay a 60, settle, refund a 60":                     "EN_REVISION 0 60 0 pago_devuelto",
		"pay a 60, later":                                   "PENDIENTE 60 40 0",
		"pay a 60, later, pay b 40":                         "CONFIRMADO 100 0 0",
		"deposit 30, pay a 30":                              "PENDIENTE 30 70 0",
		"deposit 30, pay a 30, pay b 30":                    "EN_REVISION 60 40 0 importe_distinto",
		"deposit 30, pay a 30, pay b 30, unpaid":            "PENDIENTE 30 70 0",
		"deposit 30, pay a 30, refund a 30":                 "EN_REVISION 0 100 0 pago_devuelto",
		"deposit 30, pay a 30, pay b 70, refund b 70":       "EN_REVISION 30 70 0 pago_devuelto",
	} {
		assert.Equal(t, want, play(t, story), story)
	}
}

func TestTheAmountsDependOnTheSetOfReportsAndNotOnTheirOrder(t *testing.T) {
	dice := rand.New(rand.NewPCG(22, 1))
	for range 2000 {
		terms := account.Terms{Online: true, Total: money.Cents(dice.IntN(3) * 50)}
		var reports []account.Entry
		var held money.Cents
		for reference := range dice.IntN(5) {
			payment := account.Entry{Kind: account.Payment, Reference: strconv.Itoa(reference), Amount: money.Cents(1 + dice.IntN(100)), Total: terms.Total}
			left, confirmed := payment.Amount, dice.IntN(3) > 0
			for _, payment.State = range []account.State{account.Uncertain, account.Declined, account.Confirmed} {
				if payment.State == account.Confirmed && confirmed || payment.State != account.Confirmed && dice.IntN(2) == 0 {
					reports = append(reports, payment, payment)
				}
			}
			for left > 0 && dice.IntN(2) == 0 {
				amount := 1 + money.Cents(dice.Int64N(int64(left)))
				reports, left = append(reports, account.Entry{Kind: account.Refund, Of: payment.Reference, Amount: amount, Total: terms.Total}), left-amount
			}
			if confirmed {
				held += left
			}
		}
		for range 5 {
			dice.Shuffle(len(reports), func(i, j int) { reports[i], reports[j] = reports[j], reports[i] })
			a := account.Of(terms, reports)
			require.Equal(t, []money.Cents{held, max(0, terms.Total-held), max(0, held-terms.Total)}, []money.Cents{a.Paid, a.Due, a.ToReturn}, reports)
		}
	}
}
