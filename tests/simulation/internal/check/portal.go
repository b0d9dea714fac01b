package check

import (
	"context"
	"database/sql"
)

// Portal is what the database holds at the end.
type Portal struct {
	Rows      []Row
	Marks     []Mark
	Sales     map[int64]Sale // those of the member API, by reservation, as are the next five
	Payments  map[int64][]Payment
	Returns   map[int64][]Return
	Requests  map[int64][]StoredRequest
	Changes   map[int64][]Change // oldest first
	Columns   map[int64]*Columns
	Held      map[int64]bool     // by private id
	Ledger    map[string][]Entry // by the till's own id, which is the subject
	Refunds   map[string][]Entry // likewise
	Spent     map[string][]Entry // likewise
	Balances  map[string]int64   // by member
	Catalogue Catalogue
	Seal      string
	Incidents map[IncidentKey][]Incident
}

// Row is a stored reservation.
type Row struct {
	Reservation
	ID, PrivateID, Version int64
	Master, Hash           string
}

type Mark struct {
	ID, Reservation int64
	State           string
	Attempts        int
}

type Sale struct {
	Unoffered bool // a hold that never got a mark
	Expired   bool
}

type Payment struct {
	Reference, State string
	Amount           Cents
}

// Return is a refund of the payment Of.
type Return struct {
	Reference, Of string
	Amount        Cents
}

type StoredRequest struct {
	ID    int64
	State string
}

type Entry struct {
	Tx, Points int64
	Member     string
}

type IncidentKey struct{ Code, Subject string }

type Incident struct {
	Cause string
	Times int
	ID    int64
	Open  bool
}

// times counts the occurrences of an incident. An empty cause is any.
func (p *Portal) times(code, subject, cause string) (times int) {
	for _, incident := range p.Incidents[IncidentKey{code, subject}] {
		if cause == "" || incident.Cause == cause {
			times += incident.Times
		}
	}
	return times
}

// ReadPortal reads a MySQL or MariaDB database.
func ReadPortal(ctx context.Context, db *sql.DB) (*Portal, error) {
	portal := &Portal{}
	return portal, inOneView(ctx, db, func(r *reader) {
		portal.Rows, portal.Incidents = r.reservations(), r.incidents()
		portal.Marks = list(r, "SELECT idReplicacion, idReservacion, replicacionEstado, replicacionIntentos FROM rsv_replicacion",
			func(m *Mark) []any { return []any{&m.ID, &m.Reservation, &m.State, &m.Attempts} })
		portal.Catalogue = r.catalogue()
		r.each("SELECT COALESCE(catalogoReplicacionEstadoHash, '') FROM rsv_catalogoreplicacionestado", []any{&portal.Seal}, func() {})
		r.ownTables(portal)
		portal.Changes, portal.Columns = r.changes(), r.columns()
	})
}

func (r *reader) reservations() []Row {
	rows := list(r, `SELECT idReservacion, COALESCE(idReservacionPrivado, 0), reservacionVersionReplica, reservacionMaestro,
		COALESCE(reservacionHashReplica, ''), COALESCE(reservacionNotas, ''), reservacionEstado, reservacionTipo,
		COALESCE(membresiaNo, ''), COALESCE(reservacionNoPrivado, 0), reservacionFechaLlegada, reservacionFechaSalida,
		`+cents("reservacionImporte")+`, reservacionNoHabitaciones, COALESCE(beneficiarioNombreCompleto, '')
		FROM rsv_reservacion LEFT JOIN wd_membresia USING (idMembresia) ORDER BY idReservacion`,
		func(x *Row) []any {
			return append([]any{&x.ID, &x.PrivateID, &x.Version, &x.Master, &x.Hash}, x.columns()...)
		})
	rooms := r.rooms()
	for i := range rows {
		rows[i].Rooms = rooms[rows[i].ID]
	}
	return rows
}

// rooms are by reservation, each with its packages and extras.
func (r *reader) rooms() map[int64][]Room {
	packages := group[int64](r, `SELECT idReservacionHabitacion, COALESCE(idReservacionHabitacionPaquetePrivado, 0), idPaquete,
		fechaLlegada, fechaSalida, `+cents("importeHabitacionPaquete")+`, reservacionHabitacionPaqueteEstado
		FROM rsv_reservacionhabitacionpaquete`, (*Package).columns)
	extras := group[int64](r, `SELECT idReservacionHabitacion, COALESCE(idReservacionHabitacionExtraPrivado, 0), idExtra,
		reservacionHabitacionExtraCantidad, `+cents("reservacionHabitacionExtraImporte")+`, reservacionHabitacionExtraFechaInicio,
		reservacionHabitacionExtraFechaFin, reservacionHabitacionExtraNoDias, reservacionHabitacionExtraTipoPersona
		FROM rsv_reservacionhabitacionextra`, (*Extra).columns)
	var (
		reservation, id int64
		room            Room
	)
	rooms := map[int64][]Room{}
	r.each(`SELECT idReservacion, idReservacionHabitacion, COALESCE(idReservacionHabitacionPrivado, 0), idTipoHabitacion,
		reservacionHabitacionEstado, reservacionHabitacionTipo, reservacionHabitacionFechaLlegada, reservacionHabitacionFechaSalida,
		reservacionHabitacionNoAdultos, reservacionHabitacionNoMenores, reservacionHabitacionCantidad,
		`+cents("reservacionHabitacionImporte")+`, COALESCE(reservacionHabitacionNotas, '') FROM rsv_reservacionhabitacion`,
		append([]any{&reservation, &id}, room.columns()...),
		func() {
			room.Packages, room.Extras = packages[id], extras[id]
			rooms[reservation] = append(rooms[reservation], room)
		})
	return rooms
}

// catalogue casts each ENUM before it sorts, or the order would be that of the column's definition.
func (r *reader) catalogue() (c Catalogue) {
	c.RoomTypes = list(r, `SELECT idTipoHabitacion, tipoHabitacionAlias, tipoHabitacionCantidad, tipoHabitacionHotel,
		tipoHabitacionOrden, tipoHabitacionEstado FROM rsv_tipohabitacion ORDER BY 1`,
		func(x *RoomType) []any { return []any{&x.ID, &x.Alias, &x.Rooms, &x.Hotel, &x.Order, &x.State} })
	c.Packages = list(r, `SELECT idPaquete, paqueteAlias, paqueteFechaInicio, paqueteFechaFin, paqueteDiaInicio, paqueteDiaFin,
		paqueteDiasMinimo, paqueteDiasMaximo, paqueteBloqueo, paqueteEstado FROM rsv_paquete ORDER BY 1`,
		func(x *PackageOffer) []any {
			return []any{&x.ID, &x.Alias, &x.Start, &x.End, &x.FirstDay, &x.LastDay, &x.MinNights, &x.MaxNights, &x.Block, &x.State}
		})
	c.Extras = list(r, "SELECT idExtra, extraAlias, extraEstado FROM rsv_extras ORDER BY 1",
		func(x *ExtraOffer) []any { return []any{&x.ID, &x.Alias, &x.State} })
	c.RoomPrices = list(r, `SELECT idTipoHabitacion, CAST(tipoHabitacionPrecioTipo AS CHAR), tipoHabitacionPrecioAnioAplicacion,
		`+cents("tipoHabitacionPrecioImporte")+` FROM rsv_tipohabitacionprecio ORDER BY 1, 2, 3`,
		func(x *RoomPrice) []any { return []any{&x.RoomType, &x.Rate, &x.Year, &x.Amount} })
	c.PackagePrices = list(r, `SELECT idTipoHabitacion, idPaquete, tipoHabitacionPaqueteAnioAplicacion,
		`+cents("tipoHabitacionPaqueteImporte")+` FROM rsv_tipohabitacionpaquete ORDER BY 1, 2, 3`,
		func(x *PackagePrice) []any { return []any{&x.RoomType, &x.Package, &x.Year, &x.Amount} })
	c.ExtraPrices = list(r, `SELECT idExtra, CAST(extraPrecioTipo AS CHAR), extraPrecioAnioAplicacion,
		`+cents("extraPrecioImporte")+` FROM rsv_extraprecio ORDER BY 1, 2, 3`,
		func(x *ExtraPrice) []any { return []any{&x.Extra, &x.Rate, &x.Year, &x.Amount} })
	return c
}

// ownTables reads the espejo_* tables.
func (r *reader) ownTables(p *Portal) {
	entry := func(e *Entry) []any { return []any{&e.Tx, &e.Points, &e.Member} }
	p.Ledger = group[string](r, "SELECT idExterno, tx, puntos, membresiaNo FROM espejo_puntos WHERE tipo = 'VENTA'", entry)
	p.Spent = group[string](r, `SELECT COALESCE(c.idExterno, ''), tx, puntos, membresiaNo
		FROM espejo_puntos LEFT JOIN espejo_canjes c USING (tx) WHERE tipo = 'CANJE'`, entry)
	p.Refunds = group[string](r, `SELECT COALESCE(c.idExterno, ''), tx, puntos, membresiaNo
		FROM espejo_puntos p LEFT JOIN espejo_correcciones c USING (tx) WHERE tipo NOT IN ('VENTA', 'CANJE')`, entry)
	p.Payments = group[int64](r, `SELECT idReservacion, referencia,
		CASE WHEN estado <> 'CONFIRMADO' OR respuesta = '' THEN estado WHEN respuesta = 'PAGO_NO_VERIFICADO' THEN '`+InReview+`' ELSE '`+Unapplied+`' END,
		`+cents("importe")+` FROM espejo_pagos p WHERE estado = 'CONFIRMADO' OR tipo = 'PAGO' AND NOT EXISTS (SELECT 1 FROM espejo_pagos final
			WHERE final.idReservacion = p.idReservacion AND final.referencia = p.referencia AND final.estado = 'CONFIRMADO')`,
		func(x *Payment) []any { return []any{&x.Reference, &x.State, &x.Amount} })
	p.Returns = group[int64](r, "SELECT idReservacion, referencia, pago, "+cents("importe")+" FROM espejo_pagos WHERE tipo <> 'PAGO'",
		func(x *Return) []any { return []any{&x.Reference, &x.Of, &x.Amount} })
	p.Requests = group[int64](r, "SELECT idReservacion, id, estado FROM espejo_solicitudes", func(x *StoredRequest) []any { return []any{&x.ID, &x.State} })
	var (
		balance int64
		member  string
		id      int64
		sale    Sale
	)
	p.Balances, p.Sales, p.Held = map[string]int64{}, map[int64]Sale{}, map[int64]bool{}
	r.each("SELECT idReservacion, idReplicacion = 0, vencida FROM espejo_ventas JOIN espejo_seguimiento USING (idReservacion)",
		[]any{&id, &sale.Unoffered, &sale.Expired}, func() { p.Sales[id] = sale })
	r.each("SELECT idReservacionPrivado FROM espejo_retenidas", []any{&id}, func() { p.Held[id] = true })
	r.each("SELECT membresiaNo, saldo FROM espejo_saldos JOIN wd_membresia USING (idMembresia)", []any{&member, &balance},
		func() { p.Balances[member] = balance })
}

func (r *reader) incidents() map[IncidentKey][]Incident {
	var (
		key      IncidentKey
		incident Incident
	)
	all := map[IncidentKey][]Incident{}
	r.each("SELECT codigo, sujeto, causa, veces, id, resueltaEn = 0 FROM espejo_incidencias",
		[]any{&key.Code, &key.Subject, &incident.Cause, &incident.Times, &incident.ID, &incident.Open}, func() { all[key] = append(all[key], incident) })
	return all
}
