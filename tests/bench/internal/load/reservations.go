package load

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	Connections    = 16 // of a workload, unless it says otherwise
	members        = 1000
	firstMember    = 1001
	firstHistoryID = 100_000_000 // above any id that a workload reaches
	seeded         = 2000        // reservations present before the run, with ids from firstID
	seededVersion  = 5
	firstID        = 500000
	rooms          = 3
	seededNights   = 3
	pageSize       = 200
)

// A reservation has three rooms, each with a package and an extra. All its fields derive from
// these two. A new version changes the first room's amount and the total.
type reservation struct{ id, version int }

func (r reservation) member() string {
	return strconv.Itoa(firstMember + r.id%members + r.id/firstHeldID*members)
}

func (r reservation) hash() string          { return fmt.Sprintf("%032x%032x", r.id, r.version) }
func (r reservation) pointer(room int) int  { return r.id*rooms + room }
func (r reservation) roomType(room int) int { return 1 + r.pointer(room)%11 }
func (r reservation) pack(room int) int     { return 1 + r.pointer(room)%31 }
func (r reservation) extra(room int) int    { return 1 + r.pointer(room)%2 }
func (r reservation) total() int            { return r.amount(0) + r.amount(1) + r.amount(2) }

func (r reservation) amount(room int) int {
	if room == 0 {
		return 8400 + r.version
	}
	return 8400
}

const (
	notes       = "Llegan después de las 20:00"
	beneficiary = "Socio de ejemplo"
)

var (
	arrival   = fmt.Sprintf("%d-03-12", year+1)
	departure = fmt.Sprintf("%d-03-15", year+1)
	checkIn   = arrival + " 15:00:00"
	checkOut  = departure + " 12:00:00"

	headerJSON = `{"idReservacionPrivado":%d,"replicaVersion":%d,"reservacionHashReplica":"%s","reservacion":{` +
		`"reservacionEstado":"Reservado","reservacionTipo":"Socio","membresiaNo":"%s","reservacionNo":%d,` +
		`"reservacionFechaLlegada":"` + arrival + `","reservacionFechaSalida":"` + departure + `",` +
		`"reservacionImporte":%d.00,"reservacionNoHabitaciones":3,"reservacionNotas":"` + notes + `",` +
		`"reservacionRecibo":null,"beneficiarioNombreCompleto":"` + beneficiary + `"},"habitaciones":[`
	roomJSON = `{"idReservacionHabitacionPrivado":%[1]d,"idTipoHabitacion":%[2]d,` +
		`"reservacionHabitacionEstado":"Activo","reservacionHabitacionTipo":"Socio",` +
		`"reservacionHabitacionFechaLlegada":"` + checkIn + `","reservacionHabitacionFechaSalida":"` + checkOut + `",` +
		`"reservacionHabitacionNoAdultos":2,"reservacionHabitacionNoMenores":1,"reservacionHabitacionCantidad":1,` +
		`"reservacionHabitacionImporte":%[3]d.00,"reservacionHabitacionNotas":null,` +
		`"paquetes":[{"idReservacionHabitacionPaquetePrivado":%[1]d,"idPaquete":%[4]d,` +
		`"fechaLlegada":"` + checkIn + `","fechaSalida":"` + checkOut + `",` +
		`"importeHabitacionPaquete":7500.50,"reservacionHabitacionPaqueteEstado":"Activo"}],` +
		`"extras":[{"idReservacionHabitacionExtraPrivado":%[1]d,"idExtra":%[5]d,` +
		`"reservacionHabitacionExtraCantidad":1,"reservacionHabitacionExtraImporte":870.00,` +
		`"reservacionHabitacionExtraFechaInicio":"` + arrival + `","reservacionHabitacionExtraFechaFin":"` + departure + `",` +
		`"reservacionHabitacionExtraNoDias":4,"reservacionHabitacionExtraTipoPersona":"Adulto"}]},`
)

func (r reservation) appendJSON(b []byte) []byte {
	b = fmt.Appendf(b, headerJSON, r.id, r.version, r.hash(), r.member(), r.id, r.total())
	for i := range rooms {
		b = fmt.Appendf(b, roomJSON, r.pointer(i), r.roomType(i), r.amount(i), r.pack(i), r.extra(i))
	}
	return append(b[:len(b)-1], "]}"...)
}

// EntranteNew creates reservations. Here and below no two workers share one, so each reply is known beforehand.
func EntranteNew(t Target) (Workload, error) {
	return stores(t, effect{reservations: 1, versions: 1}, entrante(t, 200, "", floorCreate, func(turn int) reservation {
		return reservation{firstID + seeded + turn, 1}
	}))
}

// EntranteUpdate sends the next version of the seeded reservations.
func EntranteUpdate(t Target) (Workload, error) {
	return stores(t, effect{versions: 1}, entrante(t, 200, "", floorUpdate, func(turn int) reservation {
		return reservation{firstID + turn%seeded, seededVersion + 1 + turn/seeded}
	}))
}

// EntranteStale sends versions that were overtaken. It has no floor.
func EntranteStale(t Target) (Workload, error) {
	return stores(t, effect{}, entrante(t, 409, "version_obsoleta", nil, func(turn int) reservation {
		return reservation{firstID + turn%seeded, seededVersion - 1}
	}))
}

// Estado asks for the seeded reservations, 200 at a time.
func Estado(t Target) (Workload, error) {
	return stores(t, effect{}, estado(t))
}

func entrante(t Target, status int, motivo string, floor floorFunc, next func(turn int) reservation) operation {
	var bodies [Connections][]byte
	return func(w *worker, n int) (time.Duration, error) {
		r := next(n*Connections + w.index)
		if t.Addr == "" {
			start := time.Now()
			err := floor(t.DB, r)
			return time.Since(start), err
		}
		bodies[w.index] = r.appendJSON(bodies[w.index][:0])
		reply, err := w.send("/reservaciones/replicacion/entrante", "", bodies[w.index])
		if err != nil {
			return 0, err
		}
		e, err := reply.expect(status, motivo)
		if err == nil && status == 200 && e.Data.IDReservacionPortal == 0 {
			err = reply.wrong("data.idReservacionPortal")
		}
		return reply.took, err
	}
}

type item struct {
	IDReservacionPrivado      int
	IDReservacionPortal       int
	ReservacionEstado         string
	ReservacionMaestro        string
	ReservacionVersionReplica int
	ReservacionHashReplica    string
	ReservacionFechaReplica   string
}

func estado(t Target) operation {
	const pages = seeded / pageSize
	var lists [pages]string
	var want [pages][]item
	for i := range seeded {
		r := reservation{firstID + i, seededVersion}
		page := i % pages
		lists[page] = strings.TrimPrefix(lists[page]+","+strconv.Itoa(r.id), ",")
		want[page] = append(want[page], item{r.id, i + 1, "Reservado", "Privado", r.version, r.hash(), sealedAt})
	}

	// Decoding 200 items costs as much as serving them, so a reply that is byte for byte
	// one already checked is not decoded again.
	var checked [pages]atomic.Pointer[[]byte]
	return func(w *worker, n int) (time.Duration, error) {
		page := (n + w.index) % pages
		if t.Addr == "" {
			start := time.Now()
			items, err := floorEstado(t.DB, lists[page])
			took := time.Since(start)
			if err == nil && !slices.Equal(items, want[page]) {
				err = errors.New("the rows are not the seeded ones")
			}
			return took, err
		}
		reply, err := w.send("/reservaciones/replicacion/estado", "?ids="+lists[page], nil)
		if err != nil {
			return 0, err
		}
		if known := checked[page].Load(); known != nil && reply.status == 200 && bytes.Equal(reply.body, *known) {
			return reply.took, nil
		}
		e, err := reply.expect(200, "")
		if err != nil {
			return 0, err
		}
		if !slices.Equal(e.Data.Items, want[page]) {
			return 0, reply.wrong("the 200 seeded items, in order")
		}
		body := bytes.Clone(reply.body)
		checked[page].Store(&body)
		return reply.took, nil
	}
}
