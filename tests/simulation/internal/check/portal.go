package check

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
)

// Portal is what the database holds at the end.
type Portal struct {
	Rows      []Row
	Marks     []Mark
	Sales     map[int64]Sale // those of the member API, by reservation, as are the next four
	Payments  map[int64][]Payment
	Requests  map[int64][]StoredRequest
	Changes   map[int64][]Change // oldest first
	Columns   map[int64]*Columns
	Held      map[int64]bool     // by private id
	Ledger    map[string][]Entry // by the till's own id, which is the subject
	Refunds   map[string][]Entry // likewise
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

// ReadPortal reads a MySQL or MariaDB database in one consistent view.
func ReadPortal(ctx context.Context, db *sql.DB) (*Portal, error) {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // it wrote nothing
	r, portal := &reader{ctx: ctx, tx: tx}, &Portal{}
	portal.Rows = r.reservations()
	portal.Marks = list(r, "SELECT idReplicacion, idReservacion, replicacionEstado, replicacionIntentos FROM rsv_replicacion",
		func(m *Mark) []any { return []any{&m.ID, &m.Reservation, &m.State, &m.Attempts} })
	portal.Catalogue = r.catalogue()
	r.each("SELECT COALESCE(catalogoReplicacionEstadoHash, '') FROM rsv_catalogoreplicacionestado", []any{&portal.Seal}, func() {})
	r.ownTables(portal)
	portal.Changes, portal.Columns = r.changes(), r.columns()
	return portal, r.err
}

// reader keeps its first error, and reads nothing after it.
type reader struct {
	ctx context.Context
	tx  *sql.Tx
	err error
}

// each scans every row into the same targets, and calls took.
func (r *reader) each(query string, targets []any, took func()) {
	if r.err != nil {
		return
	}
	rows, err := r.tx.QueryContext(r.ctx, query)
	if err == nil {
		defer rows.Close()
		for err == nil && rows.Next() {
			err = rows.Scan(targets...)
			took()
		}
		err = cmp.Or(err, rows.Err())
	}
	if err != nil {
		r.err = fmt.Errorf("%s: %w", query, err)
	}
}

func list[T any](r *reader, query string, targets func(*T) []any) (all []T) {
	var row T
	r.each(query, targets(&row), func() { all = append(all, row) })
	return all
}

// group is list for a query whose first column is the key.
func group[K comparable, T any](r *reader, query string, targets func(*T) []any) map[K][]T {
	var (
		key K
		row T
	)
	groups := map[K][]T{}
	r.each(query, append([]any{&key}, targets(&row)...), func() { groups[key] = append(groups[key], row) })
	return groups
}

func cents(column string) string { return "CAST(ROUND(" + column + " * 100) AS SIGNED)" }

func (r *reader) reservations() []Row {
	rows := list(r, `SELECT idReservacion, COALESCE(idReservacionPrivado, 0), reservacionVersionReplica, reservacionMaestro,
		COALESCE(reservacionHashReplica, ''), COALESCE(reservacionNotas, ''), reservacionEstado, reservacionTipo,
		COALESCE(membresiaNo, ''), COALESCE(reservacionNoPrivado, 0), reservacionFechaLlegada, reservacionFechaSalida,
		`+cents("reservacionImporte")+`, reservacionNoHabitaciones, COALESCE(beneficiarioNombreCompleto, '')
		FROM rsv_reservacion LEFT JOIN wd_membresia USING (idMembresia) ORDER BY idReservacion`,
		func(x *Row) []any {
			return []any{
				&x.ID, &x.PrivateID, &x.Version, &x.Master, &x.Hash, &x.Subject, &x.State, &x.Rate,
				&x.Member, &x.Number, &x.Arrival, &x.Departure, &x.Amount, &x.RoomCount, &x.Beneficiary,
			}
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
		FROM rsv_reservacionhabitacionpaquete`,
		func(p *Package) []any { return []any{&p.Pointer, &p.ID, &p.Arrival, &p.Departure, &p.Amount, &p.State} })
	extras := group[int64](r, `SELECT idReservacionHabitacion, COALESCE(idReservacionHabitacionExtraPrivado, 0), idExtra,
		reservacionHabitacionExtraCantidad, `+cents("reservacionHabitacionExtraImporte")+`, reservacionHabitacionExtraFechaInicio,
		reservacionHabitacionExtraFechaFin, reservacionHabitacionExtraNoDias, reservacionHabitacionExtraTipoPersona
		FROM rsv_reservacionhabitacionextra`,
		func(e *Extra) []any {
			return []any{&e.Pointer, &e.ID, &e.Quantity, &e.Amount, &e.Start, &e.End, &e.Days, &e.Person}
		})
	var (
		reservation, id int64
		room            Room
	)
	rooms := map[int64][]Room{}
	r.each(`SELECT idReservacion, idReservacionHabitacion, COALESCE(idReservacionHabitacionPrivado, 0), idTipoHabitacion,
		reservacionHabitacionEstado, reservacionHabitacionTipo, reservacionHabitacionFechaLlegada, reservacionHabitacionFechaSalida,
		reservacionHabitacionNoAdultos, reservacionHabitacionNoMenores, reservacionHabitacionCantidad,
		`+cents("reservacionHabitacionImporte")+`, COALESCE(reservacionHabitacionNotas, '') FROM rsv_reservacionhabitacion`,
		[]any{
			&reservation, &id, &room.Pointer, &room.Type, &room.State, &room.Rate, &room.Arrival, &room.Departure,
			&room.Adults, &room.Children, &room.Quantity, &room.Amount, &room.Notes,
		},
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
	p.Ledger = group[string](r, "SELECT idExterno, tx, puntos, membresiaNo FROM espejo_puntos WHERE idExterno IS NOT NULL", entry)
	p.Refunds = group[string](r, `SELECT COALESCE(c.idExterno, ''), tx, puntos, membresiaNo
		FROM espejo_puntos p LEFT JOIN espejo_correcciones c USING (tx) WHERE p.idExterno IS NULL`, entry)
	p.Payments = group[int64](r, `SELECT idReservacion, referencia,
		CASE WHEN estado <> 'CONFIRMADO' OR respuesta = '' THEN estado WHEN respuesta = 'PAGO_NO_VERIFICADO' THEN '`+InReview+`' ELSE '`+Unapplied+`' END,
		`+cents("importe")+` FROM espejo_pagos p WHERE estado = 'CONFIRMADO' OR NOT EXISTS (SELECT 1 FROM espejo_pagos final
			WHERE final.idReservacion = p.idReservacion AND final.referencia = p.referencia AND final.estado = 'CONFIRMADO')`,
		func(x *Payment) []any { return []any{&x.Reference, &x.State, &x.Amount} })
	p.Requests = group[int64](r, "SELECT idReservacion, id, estado FROM espejo_solicitudes", func(x *StoredRequest) []any { return []any{&x.ID, &x.State} })
	var (
		balance  int64
		member   string
		key      IncidentKey
		incident Incident
		id       int64
		sale     Sale
	)
	p.Balances, p.Incidents = map[string]int64{}, map[IncidentKey][]Incident{}
	p.Sales, p.Held = map[int64]Sale{}, map[int64]bool{}
	r.each("SELECT idReservacion, idReplicacion = 0, vencida FROM espejo_ventas JOIN espejo_seguimiento USING (idReservacion)",
		[]any{&id, &sale.Unoffered, &sale.Expired}, func() { p.Sales[id] = sale })
	r.each("SELECT idReservacionPrivado FROM espejo_retenidas", []any{&id}, func() { p.Held[id] = true })
	r.each("SELECT membresiaNo, saldo FROM espejo_saldos JOIN wd_membresia USING (idMembresia)", []any{&member, &balance},
		func() { p.Balances[member] = balance })
	r.each("SELECT codigo, sujeto, causa, veces FROM espejo_incidencias", []any{&key.Code, &key.Subject, &incident.Cause, &incident.Times},
		func() { p.Incidents[key] = append(p.Incidents[key], incident) })
}
