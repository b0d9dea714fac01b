package catalogos_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/catalogos"
	"github.com/espejo-replica/espejo/catalogos/internal/sample"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const (
	routes   = "/reservaciones/catalogo/"
	realRows = 11 + 31 + 2 + 22 + 187 + 8
)

var (
	zone      = time.FixedZone("", -6*60*60)
	sixTables = []string{portal.RoomTypes, portal.Packages, portal.Extras, portal.RoomPrices, portal.PackagePrices, portal.ExtraPrices}

	base = sample.Real()
	// renamed differs from base in one row.
	renamed = base.Version(6).Edit(sample.Changes{sample.Extras + "0.extraAlias": "Catre"})
	// mixed changes a room type and an amount, and moves a package's price to another year.
	mixed = base.Version(6).Edit(sample.Changes{
		sample.RoomTypes + "0.tipoHabitacionAlias":                     "Villa nueva",
		sample.RoomPrices + "0.tipoHabitacionPrecioImporte":            1.5,
		sample.PackagePrices + "0.tipoHabitacionPaqueteAnioAplicacion": 2040,
	})
	mixedRows = summary{Insertados: 1, Actualizados: 2, Borrados: 1}
)

type summary struct{ Insertados, Actualizados, Apagados, Borrados int }

type reply struct {
	Code     int
	Motivo   string
	Aplicado *bool
	Data     struct {
		Hash        string
		Resumen     summary
		Diferencias []json.RawMessage
	}
}

type state struct {
	Hash, HashVivo, AplicadoEn         string
	Ventana                            struct{ AnioDesde int }
	Versiones, Conteos, FueraDeVentana map[string]int
	HashesPorCatalogo                  map[string]string
	Ausentes                           map[string][]int
}

// A channel is the service on a database, with a clock that stands in June of the sample's year.
type channel struct {
	*apptest.App
	t     testing.TB
	db    *dbtest.Database
	clock *clock.Manual
}

func start(t testing.TB, db *dbtest.Database, values map[string]string) *channel {
	t.Helper()
	now := clock.NewManual(time.Date(sample.Year, time.June, 1, 9, 30, 0, 0, zone))
	return &channel{apptest.Start(t, settings.Source{values, db.Settings}, now, catalogos.Service()).AwaitReady(t), t, db, now}
}

// sealed starts the service on a portal that has base applied.
func sealed(t testing.TB, db *dbtest.Database, values map[string]string) *channel {
	t.Helper()
	c := start(t, db.WithPortal(t), values)
	c.applies(base, summary{Insertados: realRows})
	return c
}

// eachSealed runs test on a sealed channel over each kind of database.
func eachSealed(t *testing.T, test func(t *testing.T, c *channel)) {
	t.Helper()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) { test(t, sealed(t, db, nil)) })
}

// call may run on any goroutine: a failure shows as status 0.
func (c *channel) call(method, path string, body []byte, into any) peer.Response {
	response, err := c.Peer(peer.Catalogos).Do(c.t.Context(), peer.Request{Method: method, Path: path, Body: body})
	if err == nil && into != nil {
		err = json.Unmarshal(response.Body, into)
	}
	if err != nil {
		c.t.Errorf("%s %s: %v", method, path, err)
	}
	return response
}

func (c *channel) post(route string, body sample.Body) (r reply) {
	c.call(http.MethodPost, routes+route, body.JSON(), &r)
	return r
}

func (c *channel) state() (s state) {
	c.t.Helper()
	require.Equal(c.t, http.StatusOK, c.call(http.MethodGet, routes+"estado", nil, &s).Status)
	return s
}

// applies sends body, which must be applied with these writes and leave the portal equal to it.
func (c *channel) applies(body sample.Body, written summary) {
	c.t.Helper()
	want := reply{Code: http.StatusOK, Aplicado: new(true)}
	want.Data.Hash, want.Data.Resumen = body.Hash(), written
	require.Equal(c.t, want, c.post("aplicar", body))
	c.holds(body)
}

func (c *channel) holds(body sample.Body) {
	c.t.Helper()
	s := c.state()
	require.Equal(c.t, []string{body.Hash(), body.Hash()}, []string{s.Hash, s.HashVivo})
}

// writesNothing sends body, which must get this answer and leave the seal and the six tables as they were.
func (c *channel) writesNothing(route string, body sample.Body, code int, motivo string) reply {
	c.t.Helper()
	before := c.dump()
	r := c.post(route, body)
	require.Equal(c.t, []any{code, motivo}, []any{r.Code, r.Motivo})
	require.False(c.t, r.Aplicado != nil && *r.Aplicado)
	require.Equal(c.t, before, c.dump())
	return r
}

func (c *channel) dump() []string {
	return c.db.Dump(c.t, append([]string{portal.Seal, "espejo_catalogos_sello"}, sixTables...)...)
}

// causes lists the causes of the incidents raised so far.
func (c *channel) causes() (causes []string) {
	for _, entry := range c.Logs.FilterMessage("incident").All() {
		causes = append(causes, entry.ContextMap()["causa"].(string))
	}
	return causes
}

func with(body sample.Body, flag string) sample.Body {
	flagged := maps.Clone(body)
	flagged[flag] = true
	return flagged
}
