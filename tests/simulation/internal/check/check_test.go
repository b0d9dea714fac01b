package check

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachRuleCanFail(t *testing.T) {
	killed := func(process string, second float64) Fault {
		return Fault{Killed: process, Start: at(second), End: at(second + 1)}
	}
	for _, test := range []struct {
		name  string
		rule  Rule
		says  string
		spoil func(*world)
	}{
		{"a booking vanishes", Lost, "no reservation with a mark", func(w *world) { w.Portal.Rows = slices.Delete(w.Portal.Rows, 1, 2) }},
		{"a booking has no mark", Lost, "no reservation with a mark", func(w *world) { w.Portal.Marks = w.Portal.Marks[1:] }},
		{"a booking loses its extra", Lost, "ordered", func(w *world) { w.Portal.Rows[0].Rooms[0].Extras = nil }},
		{"a cancellation does not hold", Lost, "cancellation", func(w *world) { w.Portal.Rows[1].State = "Pendiente" }},
		{"a cancelled booking is at the desk", Lost, "the desk holds", func(w *world) { w.call(Cancel, "web-2").Subject = "web-1" }},
		{"a walk-in vanishes", Lost, "points at 600", func(w *world) { w.Portal.Rows = w.Portal.Rows[:3] }},
		{"a note vanishes", Lost, "monitor", func(w *world) { delete(w.Portal.Incidents, IncidentKey{NoteCode, "note-1"}) }},

		{"a refused booking is stored", Phantom, "refused", func(w *world) { w.call(Book, "web-1").Status = 409 }},
		{"a booking said not saved is stored", Phantom, "refused", func(w *world) {
			w.call(Book, "web-1").Status, w.call(Book, "web-1").NotSaved = 500, true
		}},
		{"a refused cancellation holds", Phantom, "nobody cancelled", func(w *world) { w.call(Cancel, "web-2").Status = 409 }},
		{"a payment is doubled", Phantom, "has the payments", func(w *world) { w.Portal.Payments[1] = slices.Repeat(w.Portal.Payments[1], 2) }},
		{"a wrong amount is confirmed", Price, "not EN_REVISION", func(w *world) { w.call(Pay, "web-1").Want = InReview }},
		{"a reservation comes from nowhere", Phantom, "nobody's", func(w *world) { w.Portal.Rows = append(w.Portal.Rows, Row{ID: 9}) }},

		{"a repeat names another reservation", Twin, "stored as 1", func(w *world) { w.again(Book, "web-1").ID = 9 }},
		{"a repeat is not called one", Twin, "2 replies", func(w *world) { w.again(Book, "web-1") }},
		{"a twin before the fifth hand-out", Twin, "after 4 hand-outs", func(w *world) { w.twinAfter(4) }},
		{"a twin that no E6 tells of", Twin, "no E6", func(w *world) {
			w.twinAfter(5)
			delete(w.Portal.Incidents, IncidentKey{"E6", "101"})
		}},

		{"a booking never reaches the desk", Stranded, "never got it", func(w *world) { w.Desk = w.Desk[1:] }},
		{"an acceptance never comes back", Stranded, "said OK", func(w *world) { w.Portal.Marks[0].State = "Procesando" }},
		{"a rejection keeps its rooms", Stranded, "said SIN_CUPO", func(w *world) { w.Portal.Rows[2].State = "Pendiente" }},

		{"the desk gets other dates", Diverged, "the desk got", func(w *world) { w.Desk[0].Received.Departure = "2041-01-03" }},
		{"the last version is missing", Diverged, "version 2", func(w *world) { w.Portal.Rows[3].Version = 1 }},
		{"an extra differs by a cent", Diverged, "Amount:0.01", func(w *world) { w.Portal.Rows[3].Rooms[0].Extras[0].Amount++ }},
		{"a dropped room stays", Diverged, "Pointer:610", func(w *world) { w.Portal.Rows[3].Rooms[1].State = active }},
		{"a dropped room's package stays", Diverged, "room 610 package", func(w *world) { w.Portal.Rows[3].Rooms[1].Packages = []Package{{State: active}} }},
		{"a verdict's mapping is not stored", Diverged, "Pointer:510", func(w *world) { w.Portal.Rows[0].Rooms[0].Pointer = 0 }},

		{"a late version is taken", Regressed, "version 1", func(w *world) { w.again(Push, "desk-1").Version = 1 }},

		{"one attempt goes out twice", Lease, "attempts 1 and 1", func(w *world) { w.HandOuts = append(w.HandOuts, w.HandOuts[0]) }},
		{"a lease is cut short", Lease, "attempts 1 and 2", func(w *world) { w.HandOuts = append(w.HandOuts, HandOut{Mark: 101, Attempt: 2, End: at(12.9)}) }},

		{"a cancellation hides a third sale", Oversold, "3 of 2", func(w *world) { w.call(Cancel, "web-2").Start = at(31.5) }},
		{"a sale ignores the desk's room", Oversold, "desk-1", func(w *world) { w.deskHolds(19, 22) }},
		{"the stored sales do not fit", Oversold, "the database has 3 of 2", func(w *world) { w.Portal.Rows[0].Rooms[0].Quantity = 3 }},

		{"a price that was replaced", Price, "19.40", func(w *world) { w.charge(900 + 1000 + 2*20) }},
		{"prices from two catalogues", Price, "21.40", func(w *world) { w.charge(1000 + 1100 + 2*20) }},
		{"one year's price for both", Price, "20.60", func(w *world) { w.charge(1000 + 1000 + 2*30) }},
		{"the member is told another total", Price, "told 0.01", func(w *world) { w.call(Book, "web-1").Amount = 1 }},

		{"a till sale vanishes", Points, "ledger has []", func(w *world) { w.Portal.Ledger = nil }},
		{"a till sale is doubled", Points, "ledger has", func(w *world) { w.Portal.Ledger["till-1"] = slices.Repeat(w.Portal.Ledger["till-1"], 2) }},
		{"a repeat grants points", Points, "granted 30", func(w *world) { w.again(Till, "till-1") }},
		{"a repeat names another tx", Points, "tx 8", func(w *world) { w.again(Till, "till-1").ID = 8 }},
		{"a balance is off", Points, "balance is 16", func(w *world) { w.Portal.Balances["1001"]++ }},
		{"a balance comes from nowhere", Points, "add up to 0", func(w *world) { w.Portal.Balances["1002"] = 1 }},

		{"a price differs by a cent", Drift, "rows hash", func(w *world) { w.Portal.Catalogue.RoomPrices[0].Amount++ }},
		{"a retired package stays on", Drift, "rows hash", func(w *world) {
			w.Portal.Catalogue.Packages = append(w.Portal.Catalogue.Packages, PackageOffer{ID: 13, State: active})
		}},
		{"the seal is another", Drift, "sealed as other", func(w *world) { w.Portal.Seal = "other" }},
		{"the rows left the seal for a while", Drift, "rows were other", func(w *world) { w.call(Status, CatalogueSubject).LiveHash = "other" }},

		{"a refusal has no incident", Unreported, "E1 about 700", func(w *world) { w.unreported() }},
		{"a repeated refusal is counted once", Unreported, "counted 1 times", func(w *world) { w.again(Bad, "bad-1") }},
		{"only the other copy was killed", Unreported, "E1", func(w *world) { w.unreported(killed("reservaciones-2", 63)) }},
		{"its process was killed long after", Unreported, "E1", func(w *world) { w.unreported(killed("reservaciones-1", 69)) }},
		{"its process was only terminated", Unreported, "E1", func(w *world) { w.unreported(Fault{Terminated: "reservaciones-1", Start: at(63), End: at(64)}) }},
		{"no rooms, and no E4", Unreported, "E4 about 104", func(w *world) { delete(w.Portal.Incidents, IncidentKey{"E4", "104"}) }},
		{"an ERROR verdict, and no E5", Unreported, "E5 about 104", func(w *world) { w.Desk[1].Outcome, w.Portal.Marks[2].State = Failed, "Error" }},
		{"a fifth hand-out, and no E3", Unreported, "E3 about 101", func(w *world) { w.HandOuts[0].Attempt = 5 }},

		{"a note has no mail", Told, "no mail", func(w *world) { w.Mails[0] = strings.Replace(w.Mails[0], "#3", "#31", 1) }},
		{"a mail counts more of another code", Told, "no mail", func(w *world) { w.Mails[0] = "\nNecesita atención\nE4 · Sin cupo\n* Y 2 más.\n" }},
		{"a restore loses a booking in silence", Told, "no E14", func(w *world) { w.restore(); delete(w.Portal.Incidents, IncidentKey{"E14", "reservaciones"}) }},
		{"a restore loses more than came after its backup", Lost, "acknowledged", func(w *world) { w.restore(); w.Restores[0].Start = at(32) }},

		{"the agent never sends a reservation", Equal, "points at 600", func(w *world) { w.withAgent(); w.Portal.Rows = w.Portal.Rows[:3] }},
		{"an edit in the portal stays", Equal, "Adults:3", func(w *world) { w.withAgent(); w.Portal.Rows[3].Rooms[0].Adults++ }},
		{"a deleted reservation keeps its rooms", Equal, "has no 600", func(w *world) { w.withAgent(); w.DeskRows = w.DeskRows[:1] }},
		{"the agent never stores a booking", Equal, "the desk lacks it", func(w *world) { w.withAgent(); w.DeskRows, w.Portal.Rows[0].PrivateID = w.DeskRows[1:], 0 }},
		{"the agent makes a twin", Twin, "2 reservations", func(w *world) { w.withAgent(); w.twinAfter(5) }},
		{"Estado stays amber", Honest, "not red in 1 looks", func(w *world) { w.withAgent(); delete(w.Spells[0].Colours, at(94)) }},
		{"Estado turns red late", Honest, "not red", func(w *world) { w.withAgent(); w.Spells[0].Grace = at(10) }},

		{"a refund is left out of the figures", Ledger, "its figures", func(w *world) { w.giveBack(); w.Accounts[1] = Account{Paid: 2160} }},
		{"a booking's refund vanishes", Ledger, "re-1 was answered", func(w *world) { w.giveBack(); w.Portal.Returns = nil }},
		{"a booking's refund is doubled", Ledger, "more than were answered", func(w *world) { w.giveBack(); w.Portal.Returns[1] = slices.Repeat(w.Portal.Returns[1], 2) }},
		{"too many points are spent", Ledger, "with -1 points", func(w *world) { w.spend(16) }},
		{"a spending vanishes", Points, "to be spent", func(w *world) { w.spend(15); w.Portal.Spent = nil }},

		{"a closed night is sold", Ruled, "--closed", func(w *world) { w.rule(Closed, 0) }},
		{"a stay is too short", Ruled, "--min-nights", func(w *world) { w.rule(MinNights, 3) }},
		{"a stay is too long", Ruled, "--max-nights", func(w *world) { w.rule(MaxNights, 1) }},
		{"a room has too many guests", Ruled, "--max-guests", func(w *world) { w.rule(MaxGuests, 1) }},
		{"a night is sold early", Ruled, "--opens-days", func(w *world) { w.rule(OpensDays, 20) }},
		{"a member has too many rooms", Ruled, "--rooms-per-member", func(w *world) { w.rule(PerMember, 1) }},
		{"reception's room is sold", Ruled, "--keep", func(w *world) { w.rule(Keep, 1) }},
		{"a sale is refused under no rule", Reply, "400", func(w *world) {
			w.call(Book, "web-3").Status, w.call(Book, "web-3").Code = 400, "SOLICITUD_NO_PERMITIDA"
		}},

		{"a sound snapshot is refused", Reply, "422", func(w *world) { w.again(Push, "desk-1").Status = 422 }},
		{"a till gets what it will not retry", Reply, "409", func(w *world) { w.again(Till, "till-1").Status = 409 }},
		{"bad data is taken", Reply, "200", func(w *world) { w.again(Bad, "bad-1").Status = 200 }},

		{"a snapshot is refused after its member came", Reply, "422", func(w *world) { w.late(); w.Desk[2].MendedAt = at(45) }},
		{"a 500 while nothing is denied", Reply, "500", func(w *world) { *w.again(Push, "desk-1") = Call{Kind: Push, Status: 500, Code: "interno"} }},

		{"a held snapshot is never applied", Held, "has version 0", func(w *world) { w.late(); w.Portal.Rows = w.Portal.Rows[:3] }},
		{"an earlier held snapshot is applied", Held, "has version 1", func(w *world) { w.late(); w.Portal.Rows[3].Version = 1 }},
		{"an applied snapshot stays held", Held, "still held", func(w *world) { w.late(); w.Portal.Held = map[int64]bool{600: true} }},

		{"the last entry is missing", Replay, "idExtra=2]; only its rows have [habitaciones[1].extras[1].idExtra=3", func(w *world) {
			w.Portal.Changes[5] = w.Portal.Changes[5][:2]
		}},
		{"an entry in the middle is missing", Replay, `idExtra was "1"`, func(w *world) { w.Portal.Changes[5] = slices.Delete(w.Portal.Changes[5], 1, 2) }},
		{"a reservation has no history", Replay, "reservacionEstado=Cancelado", func(w *world) { delete(w.Portal.Changes, 2) }},
		{"a mark moves with no entry", Replay, "marca.estado=Error", func(w *world) { w.Portal.Marks[0].State = "Error" }},
		{"a history outlives a rollback", Replay, "no rows", func(w *world) { w.Portal.Changes[8] = w.Portal.Changes[1] }},

		{"an event is skipped", Feed, "never got entry 52", func(w *world) { w.Readers[0].Events[Event{5, "cambiada", "1001"}]-- }},
		{"an event comes twice", Feed, "1 too many", func(w *world) { w.Readers[0].Events[Event{1, "vendida", "1001"}]++ }},
		{"a site hears of the desk's reservation", Feed, "Reservation:5", func(w *world) { w.Readers[0].OwnOnly = true }},

		{"a payment vanishes", Money, "not recorded", func(w *world) { w.Portal.Payments = nil }},
		{"a late payment vanishes", Money, "ch-2 was answered", func(w *world) { w.payLate(Unapplied); delete(w.Portal.Payments, 2) }},
		{"a late payment reaches nobody", Money, "no E7 for pagada_", func(w *world) {
			w.payLate(Unapplied)
			delete(w.Portal.Incidents, IncidentKey{"E7", "apartado 2"})
		}},
		{"a paid hold expires", Money, "with no mark", func(w *world) { w.payLate(Confirmed) }},
		{"a confirmation is left in doubt", Money, "is INCIERTO after", func(w *world) { w.payLate(Uncertain) }},
		{"a payment is stored with another amount", Money, "stored as 21.61", func(w *world) { w.Portal.Payments[1][0].Amount++ }},
		{"a due payment is not applied", Money, "stood unpaid", func(w *world) { w.Portal.Payments[1][0].State = Unapplied }},
		{"a payment in review, and no E7", Money, "no E7 for pago_no_aplicado", func(w *world) { w.Portal.Payments[1][0] = Payment{"ch-1", InReview, 2161} }},
		{"the desk never hears of a payment", Money, "no E17", func(w *world) { w.HandOuts[0].Paid = false }},
		{"a paid booking ends in silence", Money, "is Cancelado, and there is no E7", func(w *world) { w.Portal.Rows[0].State = cancelled }},
		{"a second payment is accepted", Money, "paid twice", func(w *world) {
			w.again(Pay, "web-1").Reference = "ch-2"
			w.Portal.Payments[1] = append(w.Portal.Payments[1], Payment{"ch-2", Confirmed, 2160})
		}},

		{"a hold expires early", Lost, "before its deadline", func(w *world) { w.expire(); w.Deadlines["web-2"] = at(26) }},
		{"a hold never expires", Stranded, "still holds", func(w *world) { w.expire(); w.Portal.Rows[1].State = "Pendiente" }},
		{"an unpaid hold is offered", Phantom, "unpaid hold", func(w *world) { w.Orders[1].Hold = true }},

		{"a request vanishes", Lost, "its request", func(w *world) { w.ask(); w.Portal.Requests = nil }},
		{"a request is doubled", Phantom, "requests", func(w *world) { w.ask(); w.Portal.Requests[1] = make([]StoredRequest, 2) }},
		{"a granted request stays open", Stranded, "still open", func(w *world) { w.ask(); w.Portal.Rows[0].State = cancelled }},
		{"a request reaches nobody", Unreported, "E16", func(w *world) { w.ask(); delete(w.Portal.Incidents, IncidentKey{"E16", "3"}) }},

		{"a refund vanishes", Points, "was to be refunded", func(w *world) { w.refund(); w.Portal.Refunds = nil }},
		{"a refund takes the points of its own amount", Points, "was to be refunded", func(w *world) { w.refund(); w.Portal.Refunds["till-1"][0].Points = 0 }},

		{"a service that cannot write stays ready", Ready, "26.0 s later", func(w *world) { w.Denials = []Denial{{From: at(10), LastReady: at(36)}} }},
		{"a failover is taken for a restore", Lost, "E14", func(w *world) { w.Portal.Incidents[IncidentKey{"E14", "reservaciones"}] = nil }},

		{"a taken room is offered", Misread, "1 of 2 rooms were taken", func(w *world) { w.Vacancies[0].Free = 2 }},
		{"a replaced price is shown", Misread, "a price of no catalogue", func(w *world) { w.Vacancies[0].Price = 900 }},
		{"a list leaves a booking out", Misread, "left it out", func(w *world) { w.Listings[0].Items = w.Listings[0].Items[1:] }},
		{"a list has another member's booking", Misread, "not the member's", func(w *world) { w.Listings[0].Member = "1002" }},
		{"a list has a state that never was", Misread, "listed as Rechazado", func(w *world) { w.Listings[0].Items[1].State = rejected }},
		{"a balance is not its movements'", Misread, "not the ledger's sum", func(w *world) { w.Statements[0].Balance++ }},
		{"a balance is stale", Misread, "lacks a movement", func(w *world) { w.Statements[0].Balance, w.Statements[0].Newest = 0, 0 }},

		{"a process crashes", Exit, "code 2", func(w *world) { w.Faults = []Fault{{UnexpectedEnd: "code 2"}} }},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld()
			test.spoil(w)
			found := Run(&w.History, &w.Portal)
			assert.True(t, slices.ContainsFunc(found, func(v Violation) bool { return v.Rule == test.rule && strings.Contains(v.Detail, test.says) }), "%+v", found)
		})
	}
}

func TestWhatTheManualAllowsPasses(t *testing.T) {
	for name, change := range map[string]func(*world){
		"nothing amiss":                         func(*world) {},
		"a booking whose reply was lost":        func(w *world) { w.call(Book, "web-1").Status = 0 },
		"a repeat that says so":                 func(w *world) { w.again(Book, "web-1").Duplicate = true },
		"a twin at the fifth hand-out, with E6": func(w *world) { w.twinAfter(5) },
		"the desk overbooks during a sale":      func(w *world) { w.deskHolds(20.5, 22) },
		"a mark goes out again when a lease ends": func(w *world) {
			w.HandOuts = append(w.HandOuts, HandOut{Subject: "web-1", Mark: 101, Attempt: 2, Paid: true, End: at(13)})
		},
		"the old price, while the new is on its way": func(w *world) {
			w.charge(900 + 1000 + 2*20)
			w.Calls[1].End = at(10.5)
		},
		"a retired package that is off": func(w *world) {
			w.Portal.Catalogue.Packages = append(w.Portal.Catalogue.Packages, PackageOffer{ID: 13, State: "Eliminado"})
		},
		"a held snapshot is applied later":           (*world).late,
		"the agent's desk is equal":                  (*world).withAgent,
		"a restore loses what came after its backup": (*world).restore,
		"a final report of another amount is lost": func(w *world) {
			w.expire()
			w.Calls = append(w.Calls,
				Call{Kind: Pay, Subject: "web-2", Start: at(25), End: at(26), Status: 409, Code: "ESTADO_CAMBIO", Want: Uncertain, Reference: "ch-2", Paid: 2160},
				Call{Kind: Pay, Subject: "web-2", Start: at(27), End: at(28), Want: InReview, Reference: "ch-2", Paid: 2161})
			w.Portal.Payments[2] = []Payment{{"ch-2", Uncertain, 2160}}
		},
		"a payment is refunded in part":         (*world).giveBack,
		"all points are spent":                  func(w *world) { w.spend(15) },
		"a rule comes during a sale":            func(w *world) { w.rule(Closed, 0).Start = at(20.5) },
		"a member takes a whole share":          func(w *world) { w.rule(PerMember, 2) },
		"a flood is counted, and not named":     func(w *world) { w.Mails[0] = "\nNecesita atención\nSIMULACRO · Aviso\n* Y 1 más.\n" },
		"a hold expires":                        (*world).expire,
		"a request waits for reception":         (*world).ask,
		"a sale is refunded in part":            (*world).refund,
		"a late payment is stored and told":     func(w *world) { w.payLate(Unapplied) },
		"an event after the reader's last call": func(w *world) { w.Readers[0].Events[Event{5, "cambiada", "1001"}], w.Readers[0].Through = 1, 51 },
		"a service is ready until it can know":  func(w *world) { w.Denials = []Denial{{From: at(10), LastReady: at(21)}} },
		"a balance that is read during a sale":  func(w *world) { w.Statements[0] = Statement{Span{at(60.5), at(62)}, "1001", 0, 0} },
		"an incident dies with its process":     func(w *world) { w.unreported(Fault{Killed: "reservaciones-1", Start: at(64), End: at(65)}) },
		"an incident waits for the monitor, and dies with its process": func(w *world) {
			w.unreported(Fault{HindersMonitor: true, Start: at(60), End: at(70)}, Fault{Killed: "reservaciones-1", Start: at(71), End: at(72)})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			change(w)
			assert.Empty(t, Run(&w.History, &w.Portal))
		})
	}
}

func TestHashIsThatOfTheSampleCatalogue(t *testing.T) {
	example, err := os.ReadFile("../../../rig/examples/aplicar.json")
	require.NoError(t, err)
	var snapshot struct {
		Hash      string    `json:"hash"`
		Catalogue Catalogue `json:"catalogos"`
	}
	require.NoError(t, json.Unmarshal(example, &snapshot))
	assert.Equal(t, snapshot.Hash, snapshot.Catalogue.Hash())
}

func TestStoryHasASubjectsEventsAndTheFaultsNearThem(t *testing.T) {
	w := newWorld()
	w.Faults = []Fault{{Kind: "SIGTERM", Target: "gateway-1", Start: at(5), End: at(6)}, {Kind: "SIGTERM", Target: "monitor", Start: at(31), End: at(36)}}
	assert.Equal(t, []string{
		"  30.000 to   31.000  book web-4 via copy 1: 200, id 4",
		"  31.000 to   36.000  FAULT SIGTERM: monitor",
		"  32.000 to   32.000  the desk decides SIN_CUPO",
		"  33.000 to   34.000  verdict web-4 SIN_CUPO via copy 1: 200",
	}, w.Story("web-4"))
}
