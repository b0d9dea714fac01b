package check

import (
	"slices"
	"time"
)

func at(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// world is a short history and a database that agree. Each test spoils one thing.
//
// Room type 1 has two rooms. web-1 is booked, paid and accepted; web-2 is booked and cancelled;
// web-3 is refused; web-4 is booked and rejected; desk-1 is a walk-in, edited once.
type world struct {
	History
	Portal Portal
}

func catalogueAt(room, extra Cents) Catalogue {
	return Catalogue{
		RoomTypes:     []RoomType{{ID: 1, Rooms: 2, State: active}},
		Packages:      []PackageOffer{{ID: 12, State: active}},
		RoomPrices:    []RoomPrice{{1, "Socio", 2040, room}, {1, "Socio", 2041, room + 100}},
		PackagePrices: []PackagePrice{{1, 12, 2040, 500}},
		ExtraPrices:   []ExtraPrice{{1, "Socio", 2040, extra}, {1, "Socio", 2041, extra}},
	}
}

// stay is two nights across New Year with an extra: 1000 + 1100 + 2 × 30 by the second catalogue.
func stay(subject, state string, pointer int64) Reservation {
	return Reservation{
		Header: Header{Subject: subject, State: state, Rate: "Socio", Member: "1001", Arrival: "2040-12-31", Departure: "2041-01-02", Amount: 2160},
		Rooms: []Room{{
			Pointer: pointer, Type: 1, State: active, Arrival: "2040-12-31 15:00:00", Departure: "2041-01-02 12:00:00", Adults: 2, Quantity: 1,
			Extras: []Extra{{Pointer: pointer + 1, ID: 1, Quantity: 1}},
		}},
	}
}

func newWorld() *world {
	old, current := catalogueAt(900, 20), catalogueAt(1000, 30)
	w := &world{}
	w.Lease, w.Catalogues, w.Mails = at(2), []Catalogue{old, current}, []string{"asunto\nNecesita atención\nSIMULACRO · Aviso\n* note-1\n  Incidencia #3, desde hoy.\n"}
	for _, subject := range []string{"web-1", "web-2", "web-3", "web-4"} {
		w.Orders = append(w.Orders, stay(subject, "", 0).asOrder(Book))
	}
	w.TillSales = []TillSale{{Subject: "till-1", Member: "1001", Amount: 1550}}
	w.Calls = []Call{
		{Kind: Apply, Subject: CatalogueSubject, Start: at(0), End: at(1), Status: 200, Hash: old.Hash()},
		{Kind: Apply, Subject: CatalogueSubject, Start: at(2), End: at(3), Status: 200, Hash: current.Hash()},
		{Kind: Status, Subject: CatalogueSubject, Start: at(3), End: at(4), Status: 200, Hash: current.Hash(), LiveHash: current.Hash()},
		{Kind: Book, Subject: "web-1", Start: at(10), End: at(11), Status: 200, ID: 1, Amount: 2160},
		{Kind: Pay, Subject: "web-1", Start: at(11), End: at(12), Status: 200, ID: 1, Want: Confirmed, Reference: "ch-1", Paid: 2160},
		{Kind: Verdict, Subject: "web-1", Start: at(13), End: at(14), Status: 200, Mark: 101, Outcome: Accepted},
		{Kind: Book, Subject: "web-2", Start: at(20), End: at(21), Status: 200, ID: 2, Amount: 2160},
		{Kind: Book, Subject: "web-3", Start: at(22), End: at(23), Status: 409, Code: "HORARIO_NO_DISPONIBLE", NotSaved: true},
		{Kind: Cancel, Subject: "web-2", Start: at(24), End: at(25), Status: 200, ID: 2},
		{Kind: Book, Subject: "web-4", Start: at(30), End: at(31), Status: 200, ID: 4, Amount: 2160},
		{Kind: Verdict, Subject: "web-4", Start: at(33), End: at(34), Status: 200, Mark: 104, Outcome: NoRooms},
		{Kind: Push, Subject: "desk-1", Start: at(40), End: at(41), Status: 200, PrivateID: 600, Version: 1},
		{Kind: Push, Subject: "desk-1", Start: at(50), End: at(51), Status: 200, PrivateID: 600, Version: 2},
		{Kind: Till, Subject: "till-1", Start: at(60), End: at(61), Status: 200, ID: 7, Amount: 1500},
		{Kind: Bad, Subject: "bad-1", Start: at(62), End: at(63), Status: 422, PrivateID: 700, Code: "contrato", Want: "contrato"},
		{Kind: Note, Subject: "note-1", Start: at(64), End: at(65), Status: 202},
	}
	w.HandOuts = []HandOut{{Subject: "web-1", Mark: 101, Attempt: 1, Paid: true, Start: at(11), End: at(12)}}
	w.Desk = []DeskRecord{
		{
			Subject: "web-1", PrivateID: 500, Received: stay("web-1", "Pendiente", 0), Outcome: Accepted, DecidedAt: at(12),
			Versions: []Version{{Reservation: stay("web-1", "Reservado", 510)}},
		},
		{Subject: "web-4", Received: stay("web-4", "Pendiente", 0), Outcome: NoRooms, DecidedAt: at(32)},
		{Subject: "desk-1", PrivateID: 600, Versions: []Version{
			{}, {stay("desk-1", "Reservado", 610), "one", at(39)}, {stay("desk-1", "Reservado", 620), "two", at(49)},
		}},
	}
	w.Portal = portalOf(current)
	w.addHistories()
	w.addReads()
	return w
}

func portalOf(catalogue Catalogue) Portal {
	walkIn, dropped := stay("desk-1", "Reservado", 620), stay("desk-1", "", 610).Rooms[0]
	dropped.State = cancelled
	walkIn.Rooms = append(walkIn.Rooms, dropped)
	return Portal{
		Rows: []Row{
			{Reservation: stay("web-1", "Reservado", 510), ID: 1, PrivateID: 500, Master: "Privado"},
			{Reservation: stay("web-2", cancelled, 0), ID: 2, Master: "Portal"},
			{Reservation: stay("web-4", rejected, 0), ID: 4, Master: "Portal"},
			{Reservation: walkIn, ID: 5, PrivateID: 600, Version: 2, Hash: "two", Master: "Privado"},
		},
		Marks:     []Mark{{101, 1, "Replicado", 1}, {102, 2, "Descartado", 0}, {104, 4, "SinCupo", 1}},
		Payments:  map[int64][]Payment{1: {{"ch-1", Confirmed, 2160}}},
		Sales:     map[int64]Sale{1: {}, 2: {}, 4: {}},
		Ledger:    map[string][]Entry{"till-1": {{Tx: 7, Points: 15, Member: "1001"}}},
		Balances:  map[string]int64{"1001": 15},
		Catalogue: catalogueAt(1000, 30), Seal: catalogue.Hash(),
		Incidents: map[IncidentKey][]Incident{{"E4", "104"}: {{Times: 1}}, {"E1", "700"}: {{Times: 1}}, {NoteCode, "note-1"}: {{Times: 1, ID: 3, Open: true}}},
	}
}

// addHistories gives each reservation a few columns, and the entries that lead to them. The walk-in loses an extra.
func (w *world) addHistories() {
	header := func(state string) *Columns { return &Columns{Values: map[string]string{"reservacionEstado": state}} }
	sold := func(id int64, kind, state, mark string) []Change {
		return []Change{
			{ID: id * 10, Kind: "vendida", Fields: `[[3,null,"Pendiente"],["marca.estado",null,"Pendiente"],["pagado","0.00","1.00"]]`},
			{ID: id*10 + 1, Kind: kind, Fields: `[[3,"Pendiente","` + state + `"],["marca.estado","Pendiente","` + mark + `"]]`},
		}
	}
	walkIn, room := header("Reservado"), &Columns{Values: map[string]string{"idTipoHabitacion": "1"}}
	walkIn.add("habitaciones", room)
	room.add("extras", &Columns{Values: map[string]string{"idExtra": "3"}})
	w.Portal.Columns = map[int64]*Columns{1: header("Reservado"), 2: header(cancelled), 4: header(rejected), 5: walkIn}
	w.Portal.Changes = map[int64][]Change{
		1: sold(1, "veredicto", "Reservado", "Replicado"), 2: sold(2, "cancelada", cancelled, "Descartado"), 4: sold(4, "veredicto", rejected, "SinCupo"),
		5: {
			{ID: 50, Kind: "recibida", Fields: `[[3,null,"Reservado"],[null,null,"habitaciones[1]."],[16,null,"1"],
				[null,null,"habitaciones[1].extras[1]."],[33,null,"1"],[null,null,"habitaciones[1].extras[2]."],[33,null,"2"]]`},
			{ID: 51, Kind: "cambiada", Fields: `[[null,null,"habitaciones[1].extras[1]."],[33,"1",null]]`},
			{ID: 52, Kind: "cambiada", Fields: `[[null,null,"habitaciones[1].extras[1]."],[33,"2","3"]]`},
		},
	}
}

// addReads has one read of each kind. At 15 s, web-1 holds one of the two rooms.
func (w *world) addReads() {
	w.Readers = []Reader{{Name: "reader", Through: 52, Events: map[Event]int{}}}
	for id, changes := range w.Portal.Changes {
		for _, change := range changes {
			w.Readers[0].Events[Event{id, change.Kind, "1001"}]++
		}
	}
	w.Vacancies = []Vacancy{{Span{at(15), at(16)}, 1, "2040-12-31", "2041-01-01", 1, 1000}}
	w.Listings = []Listing{{Span{at(26), at(27)}, "1001", 2, []Listed{{2, cancelled, 2160}, {1, "Reservado", 2160}}}}
	w.Statements = []Statement{{Span{at(62), at(63)}, "1001", 15, 7}}
}

// late makes the walk-in's versions wait for their member, who comes at 55 s.
func (w *world) late() {
	w.Desk[2].Refusal, w.Desk[2].MendedAt = "membresia_no_localizada", at(55)
	for _, push := range []*Call{&w.Calls[11], &w.Calls[12]} {
		push.Status, push.Code = 422, w.Desk[2].Refusal
	}
	w.Portal.Incidents[IncidentKey{"R4", "600"}] = []Incident{{Times: 2}}
}

// expire makes web-2 a hold that ran out at 24 s, and not a booking that was cancelled.
func (w *world) expire() {
	w.Orders[1].Hold, w.Deadlines, w.Began = true, map[string]time.Duration{"web-2": at(23)}, time.UnixMicro(0)
	w.Calls = slices.DeleteFunc(w.Calls, func(call Call) bool { return call.Kind == Cancel })
	w.Portal.Marks, w.Portal.Sales[2] = slices.Delete(w.Portal.Marks, 1, 2), Sale{Unoffered: true, Expired: true}
	w.Portal.Changes[2] = []Change{
		{ID: 20, Kind: "vendida", Fields: `[[3,null,"Pendiente"]]`}, {ID: 21, At: at(24).Microseconds(), Kind: "vencida", Fields: `[[3,"Pendiente","Cancelado"]]`},
	}
	w.Readers = nil
}

// payLate has a payment of web-2 come after its hold ran out, and be stored in some state.
func (w *world) payLate(state string) {
	w.expire()
	w.Calls = append(w.Calls, Call{
		Kind: Pay, Subject: "web-2", Start: at(25), End: at(26), Status: 409, Code: "ESTADO_CAMBIO", Want: Confirmed, Reference: "ch-2", Paid: 2160,
	})
	w.Portal.Payments[2] = []Payment{{"ch-2", state, 2160}}
	w.Portal.Incidents[IncidentKey{"E7", "apartado 2"}] = []Incident{{Cause: "pagada_vencida", Times: 1}}
}

// ask has web-1's member send a request.
func (w *world) ask() {
	w.Calls = append(w.Calls, Call{Kind: Request, Subject: "web-1", Start: at(15), End: at(16), Status: 200, ID: 1})
	w.Portal.Requests = map[int64][]StoredRequest{1: {{3, "ABIERTA"}}}
	w.Portal.Incidents[IncidentKey{"E16", "3"}] = []Incident{{Times: 1}}
}

// refund gives back 0.75 of 15.50, which leaves 14 points.
func (w *world) refund() {
	w.Calls = append(w.Calls, Call{Kind: Refund, Subject: "till-1", Start: at(70), End: at(71), Status: 200, ID: 8})
	w.TillSales[0].Refund, w.Portal.Balances["1001"] = 75, 14
	w.Portal.Refunds = map[string][]Entry{"till-1": {{Tx: 8, Points: -1, Member: "1001"}}}
}

// giveBack refunds 1.60 of web-1's payment.
func (w *world) giveBack() {
	w.Calls = append(w.Calls, Call{Kind: GiveBack, Subject: "web-1", Start: at(70), End: at(71), Status: 200, Reference: "re-1", Of: "ch-1", Paid: 160})
	w.Portal.Returns, w.Accounts = map[int64][]Return{1: {{"re-1", "ch-1", 160}}}, map[int64]Account{1: {Paid: 2000, Due: 160}}
	w.Portal.Incidents[IncidentKey{"E7", "101"}] = []Incident{{Cause: "pago_devuelto", Times: 1}}
}

// spend takes some of the member's 15 points.
func (w *world) spend(points int64) {
	w.Calls = append(w.Calls, Call{Kind: Spend, Subject: "spend-1", Start: at(70), End: at(71), Status: 200, ID: 8})
	w.Spendings, w.Portal.Balances["1001"] = []Spending{{"spend-1", "1001", points}}, 15-points
	w.Portal.Spent = map[string][]Entry{"spend-1": {{Tx: 8, Points: -points, Member: "1001"}}}
}

// rule is in force on the stays' first night while web-2 is sold.
func (w *world) rule(limit Limit, number int) *SalesRule {
	w.Began = time.Date(2040, time.December, 1, 0, 0, 0, 0, time.UTC)
	w.Rules = []SalesRule{{Span{at(19), at(22)}, 1, "2040-12-01", "2040-12-31", []time.Weekday{time.Monday}, limit, number}}
	return &w.Rules[0]
}

// withAgent gives the world a real desk, whose rows are the portal's.
func (w *world) withAgent() {
	w.Agent, w.Desk, w.HandOuts[0].Total = true, nil, 2160
	w.DeskRows = []Row{{Reservation: stay("web-1", "Reservado", 510), PrivateID: 500}, {Reservation: stay("desk-1", "Reservado", 620), PrivateID: 600}}
	w.Spells = []Spell{{Span{at(80), at(95)}, "all failed", time.Minute, map[time.Duration]string{at(81): "ojo", at(94): Red}}}
}

// restore takes the portal back to before web-4, which the desk had been handed.
func (w *world) restore() {
	w.withAgent()
	w.HandOuts = append(w.HandOuts, HandOut{Subject: "web-4", Mark: 104, Attempt: 1, Total: 2160, Start: at(31), End: at(32)})
	w.Restores, w.Portal.Rows = []Span{{at(29), at(35)}}, slices.Delete(w.Portal.Rows, 2, 3)
	w.Portal.Incidents[IncidentKey{"E14", "reservaciones"}] = []Incident{{Times: 1}}
}

// call returns the last call of a kind about a subject.
func (w *world) call(kind Kind, subject string) (found *Call) {
	for i, call := range w.Calls {
		if call.Kind == kind && call.Subject == subject {
			found = &w.Calls[i]
		}
	}
	return found
}

// again repeats a call much later.
func (w *world) again(kind Kind, subject string) *Call {
	repeat := *w.call(kind, subject)
	repeat.Start, repeat.End = at(100), at(101)
	w.Calls = append(w.Calls, repeat)
	return w.call(kind, subject)
}

// charge makes everyone agree on another total for web-1.
func (w *world) charge(amount Cents) {
	w.call(Book, "web-1").Amount, w.Portal.Rows[0].Amount = amount, amount
	w.call(Pay, "web-1").Paid, w.Portal.Payments[1][0].Amount = amount, amount
	w.Listings[0].Items[1].Amount, w.Vacancies = amount, nil
	w.Desk[0].Received.Amount, w.Desk[0].Versions[0].Amount = amount, amount
}

// twinAfter gives web-1 a twin, as a snapshot that overtook its verdict would.
func (w *world) twinAfter(handOuts int) {
	twin := w.Portal.Rows[0]
	twin.ID = 9
	w.Portal.Rows[0].State, w.Portal.Rows[0].PrivateID = "Pendiente", 0
	w.Portal.Rows = append(w.Portal.Rows, twin)
	w.Portal.Marks[0].State, w.Portal.Marks[0].Attempts = "Error", handOuts
	w.Portal.Changes[1][1].Fields, w.Portal.Columns[1].Values["reservacionEstado"] = `[["marca.estado","Pendiente","Error"]]`, "Pendiente"
	w.Portal.Incidents[IncidentKey{"E6", "101"}] = []Incident{{Times: 1}}
}

// deskHolds moves the walk-in's first version to between two times.
func (w *world) deskHolds(from, until float64) {
	w.Desk[2].Versions[1].At, w.Desk[2].Versions[2].At = at(from-1), at(until)
	w.Calls[11].Start, w.Calls[11].End = at(from-1), at(from)
}

// unreported forgets the E1 that was due at 63 s.
func (w *world) unreported(faults ...Fault) {
	delete(w.Portal.Incidents, IncidentKey{"E1", "700"})
	w.Faults = faults
}
