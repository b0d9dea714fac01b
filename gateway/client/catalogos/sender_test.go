package catalogos_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/catalogos"
)

// sent is what the scripted portal keeps of an aplicar.
type sent struct {
	Hash     string             `json:"hash"`
	Counters catalogos.Counters `json:"versiones"`
	Window   struct {
		From int `json:"anioDesde"`
	} `json:"ventana"`
	Force bool `json:"forzar"`
}

// portal is a scripted gateway, for the replies that a real one gives only in a race.
type portal struct {
	mu       sync.Mutex
	sealed   string
	refusals map[string][]string // by route: "409 contencion", each given once
	applies  []sent
}

func (p *portal) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	route := path.Base(r.URL.Path)
	var body sent
	_ = json.NewDecoder(r.Body).Decode(&body)
	if route == "aplicar" {
		p.applies = append(p.applies, body)
	}
	if script := p.refusals[route]; len(script) > 0 {
		var status int
		var motivo string
		_, _ = fmt.Sscan(script[0], &status, &motivo)
		p.refusals[route] = script[1:]
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, `{"success":%t,"motivo":%q,"data":{}}`, status == http.StatusOK, motivo)
		return
	}
	switch route {
	case "estado":
		_, _ = fmt.Fprintf(w, `{"hash":%q,"hashVivo":"live","versiones":{"tipohabitacion":4,"paquete":9,"extra":2},"aplicadoEn":null}`, p.sealed)
	case "comparar":
		_, _ = io.WriteString(w, `{"success":true,"data":{"resumen":{},"diferencias":[]}}`)
	default:
		p.sealed = body.Hash
		_, _ = fmt.Fprintf(w, `{"success":true,"aplicado":true,"data":{"hash":%q,"resumen":{"insertados":2}}}`, body.Hash)
	}
}

func snapshotJSON(members, price string) string {
	return `{` + members + `"catalogos": {"tipoHabitacion": [], "paquete": [], "tipoHabitacionPrecio": [], "tipoHabitacionPaquete": [],
		"extra": [{"idExtra": 1, "extraAlias": "Cama", "extraEstado": "Activo"}],
		"extraPrecio": [{"idExtra": 1, "extraPrecioTipo": "Socio", "extraPrecioAnioAplicacion": 2031, "extraPrecioImporte": ` + price + `}]}}`
}

func fixed(text string) catalogos.Source {
	return func(context.Context, int) (catalogos.Snapshot, error) { return catalogos.ParseSnapshot([]byte(text)) }
}

func inYear(year int) time.Time { return time.Date(year, time.June, 1, 0, 0, 0, 0, time.UTC) }

func newSender(t *testing.T, p *portal, source catalogos.Source) *catalogos.Sender {
	t.Helper()
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	c, err := client.New(client.Config{URL: server.URL, Secret: "s", MinBackoff: time.Microsecond, MaxBackoff: time.Hour})
	require.NoError(t, err)
	return &catalogos.Sender{Client: c, Source: source, Now: func() time.Time { return inYear(2030) }}
}

func TestEachAttemptReadsTheSourceAfreshAndAlone(t *testing.T) {
	p := &portal{refusals: map[string][]string{"aplicar": {"409 contencion", "503 interno"}}}
	var reads atomic.Int32
	var reading sync.Mutex
	sender := newSender(t, p, func(ctx context.Context, year int) (catalogos.Snapshot, error) {
		if assert.True(t, reading.TryLock()) {
			defer reading.Unlock()
		}
		return fixed(snapshotJSON("", fmt.Sprint(reads.Add(1))))(ctx, year)
	})
	var sends sync.WaitGroup
	for range 3 {
		sends.Add(1)
		go func() {
			defer sends.Done()
			_, err := sender.Send(context.Background())
			assert.NoError(t, err)
		}()
	}
	sends.Wait()

	require.Len(t, p.applies, 5)
	for i, apply := range p.applies {
		want, err := catalogos.ParseSnapshot([]byte(snapshotJSON("", fmt.Sprint(i+1))))
		require.NoError(t, err)
		assert.Equal(t, want.Catalogues.Hash(), apply.Hash)
	}
}

func TestRebuildsOnceWhenTheYearTurnsOnTheWay(t *testing.T) {
	for refusals, wantErr := range map[int]bool{1: false, 2: true} {
		p := &portal{refusals: map[string][]string{"aplicar": []string{"422 ventana_invalida", "422 ventana_invalida"}[:refusals]}}
		sender := newSender(t, p, fixed(snapshotJSON("", "1")))
		year := 2029
		sender.Now = func() time.Time { year++; return inYear(year) }

		_, err := sender.Send(context.Background())
		assert.Equal(t, wantErr, err != nil)
		require.Len(t, p.applies, 2)
		assert.Equal(t, 2031, p.applies[1].Window.From)
	}
}

func TestVersionAnteriorIsNotASuccess(t *testing.T) {
	p := &portal{refusals: map[string][]string{"aplicar": {"200 version_anterior"}}}
	sender := newSender(t, p, fixed(snapshotJSON("", "1")))
	_, err := sender.Send(context.Background())
	require.Equal(t, client.Hold, client.ActionFor(err))

	sender.Options.Force = true
	result, err := sender.Send(context.Background())
	require.NoError(t, err)
	assert.True(t, result.Applied)
	assert.Equal(t, p.applies[0].Counters, p.applies[1].Counters)
	assert.True(t, p.applies[1].Force)
}

func TestASourcesWindowAndCountersAreLowerBounds(t *testing.T) {
	for members, want := range map[string][3]int64{
		`"ventana": [], "versiones": null,`:                                              {2030, 10, 3},
		`"version": 2.0, "ventana": {"anioDesde": 2020.0}, "versiones": {"paquete": 1},`: {2030, 10, 3},
		`"ventana": {"anioDesde": "2031"}, "versiones": {"paquete": "70"},`:              {2031, 70, 3},
	} {
		p := &portal{}
		_, err := newSender(t, p, fixed(snapshotJSON(members, "1"))).Send(context.Background())
		require.NoError(t, err)
		got := p.applies[0]
		assert.Equal(t, want, [3]int64{int64(got.Window.From), got.Counters.Packages, got.Counters.Extras}, members)
	}
}

func TestNothingIsSentUnlessTheGuardCouldLook(t *testing.T) {
	p := &portal{refusals: map[string][]string{"comparar": {"404 no_encontrado"}}}
	_, err := newSender(t, p, fixed(snapshotJSON("", "1"))).Send(context.Background())
	require.Equal(t, client.Probe, client.ActionFor(err))
	assert.Empty(t, p.applies)
}

func TestWatchOutlivesFaultsAndOpensNoBreaker(t *testing.T) {
	down := strings.Split(strings.Repeat("503 interno,", 10)+"401 firma_invalida", ",")
	p := &portal{refusals: map[string][]string{"estado": down}}
	var broken atomic.Bool
	sender := newSender(t, p, func(ctx context.Context, year int) (catalogos.Snapshot, error) {
		if !broken.Swap(true) {
			return catalogos.Snapshot{}, errors.New("disk")
		}
		return fixed(snapshotJSON("", "1"))(ctx, year)
	})
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var actions []client.Action
	sender.Watch(ctx, time.Microsecond, func(_ catalogos.Result, err error) {
		require.NotErrorIs(t, err, client.ErrBreakerOpen)
		if actions = append(actions, client.ActionFor(err)); err == nil {
			cancel()
		}
	})
	assert.Equal(t, []client.Action{client.Park, client.Retry, client.Retry, client.Probe, client.Close}, actions)
}

func TestParseSnapshotRefusesWhatPHPWouldGuess(t *testing.T) {
	for text, want := range map[string]string{
		snapshotJSON("", `"1,250.00"`):                            "extraPrecioImporte must be a number",
		snapshotJSON("", `null`):                                  "extraPrecioImporte is missing",
		snapshotJSON(`"version": 1,`, "1"):                        "only contract 2",
		snapshotJSON(`"ventana": 2030,`, "1"):                     `"ventana" does not have`,
		snapshotJSON(`"versiones": {"extra": -1},`, "1"):          "versiones.extra is -1",
		strings.Replace(snapshotJSON("", "1"), "paquete", "x", 1): "catalogos.paquete",
		snapshotJSON("", "1")[:200]:                               "line 3",
	} {
		_, err := catalogos.ParseSnapshot([]byte(text))
		require.ErrorContains(t, err, want)
	}
}

func ExampleSender() {
	gateway := httptest.NewServer(&portal{})
	defer gateway.Close()
	c, _ := client.New(client.Config{URL: gateway.URL, Secret: "shared secret"})

	// catalogos.MySQL(db) reads the front desk's tables instead.
	source := func(context.Context, int) (catalogos.Snapshot, error) {
		return catalogos.ParseSnapshot([]byte(`{"catalogos": {
			"extra": [{"idExtra": 1, "extraAlias": "Cama extra", "extraEstado": "Activo"}],
			"extraPrecio": [{"idExtra": 1, "extraPrecioTipo": "Socio", "extraPrecioAnioAplicacion": 2150, "extraPrecioImporte": 290}],
			"tipoHabitacion": [], "tipoHabitacionPrecio": [], "paquete": [], "tipoHabitacionPaquete": []}}`))
	}
	sender := catalogos.Sender{Client: c, Source: source}
	result, err := sender.Send(context.Background()) // a service calls sender.Watch
	fmt.Println(result.Applied, result.Summary.Inserted, err)
	// Output: true 2 <nil>
}
