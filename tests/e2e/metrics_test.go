package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/tests/rig"
)

const (
	alertsFile  = "../../deploy/prometheus/alerts.yml"
	metricsPage = "../../docs/monitoring.md"
	// callersText is sent wherever a label could be taken from.
	callersText = "zzintruso"
)

// samples maps a series, spelt as /metrics spells it, to its value.
type samples map[string]float64

func (s samples) parse(t *testing.T, text string) samples {
	for _, line := range regexp.MustCompile(`(?m)^(espejo_.*) (\S+)$`).FindAllStringSubmatch(text, -1) {
		value, err := strconv.ParseFloat(line[2], 64)
		require.NoError(t, err)
		s[line[1]] = value
	}
	return s
}

// nonZero keeps the series that match a pattern and are not 0.
func (s samples) nonZero(pattern string) samples {
	kept, wanted := maps.Clone(s), regexp.MustCompile(pattern)
	maps.DeleteFunc(kept, func(series string, value float64) bool { return value == 0 || !wanted.MatchString(series) })
	return kept
}

// scraper reads every process of a deployment, as Prometheus does.
type scraper struct {
	t     *testing.T
	addrs []string
}

func (s scraper) scrape() samples {
	all := samples{}
	for _, addr := range s.addrs {
		all.parse(s.t, rig.Send(s.t, rig.Client{URL: "http://" + addr}.Request(s.t, http.MethodGet, "/metrics", nil)).Require(s.t, 200).Body)
	}
	return all
}

// await waits until, of the series that match pattern, exactly the wanted ones are not 0.
func (s scraper) await(pattern string, want samples) {
	s.t.Helper()
	got := s.scrape().nonZero(pattern)
	for deadline := time.Now().Add(rig.Patience); !maps.Equal(got, want) && time.Now().Before(deadline); got = s.scrape().nonZero(pattern) {
		time.Sleep(100 * time.Millisecond)
	}
	require.Equal(s.t, want, got)
}

func requestSeries(service, route string, status int, motivo string) string {
	return fmt.Sprintf(`espejo_requests_total{motivo=%q,route=%q,service=%q,status="%d"}`, motivo, route, service, status)
}

func TestMetricsAfterKnownTraffic(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	rig.Each(t, func(t *testing.T, layout rig.Layout) {
		mailbox := rig.NewMailbox(t)
		mailbox.Stop()
		create := map[rig.Layout]func(testing.TB) *dbtest.Database{rig.Together: dbtest.SQLite, rig.Apart: dbtest.MySQL}[layout]
		d, metrics := rig.New(t, layout, create(t).WithPortal(t), mailbox.Settings()), scraper{t: t}
		for _, service := range []string{rig.Gateway, rig.Reservaciones, rig.Catalogos, rig.Monitor} {
			if settings := d.Process(service).Settings; settings["ADMIN_ADDR"] == "" {
				settings["ADMIN_ADDR"] = rig.FreeAddr(t)
				metrics.addrs = append(metrics.addrs, settings["ADMIN_ADDR"])
			}
		}
		key := d.Key(t, callersText)
		for _, service := range []string{rig.Reservaciones, rig.Catalogos, rig.Gateway} { // the monitor last, so that it sees none of them down
			if process := d.Process(service); !process.Running() {
				process.Start(t)
			}
		}
		d.Start(t)
		metrics.await(`^espejo_(outbox|catalogue|incidents|notices|reports)`, samples{})
		assert.Equal(t, 404, rig.Send(t, d.Request(t, http.MethodGet, "/metrics", nil)).Status, "not on the public address")

		d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, 200)
		d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, 200)
		d.Post(t, rig.Entrante, rig.Reservation(t).Set("reservacion.membresiaNo", callersText)).Require(t, 422)
		metrics.await(`^espejo_notices`, samples{`espejo_notices_unsent{canal="correo",service="monitor"}`: 1})

		for i := range 3 {
			d.Book(t, key, fmt.Sprint(callersText, i), rig.Booking(t)).Require(t, 200)
		}
		d.DB.Exec(t, "UPDATE rsv_replicacion SET replicacionFechaAlta = "+d.DB.NowPlus(-2*time.Minute)+" WHERE idReplicacion = 2")
		beforePoll := time.Now().Unix()
		pending := d.Get(t, rig.Pendientes+"?limit=1&"+callersText+"=1").Require(t, 200)
		d.Post(t, rig.Veredicto, rig.Verdict(pending, 0, 500123).Set("estado", "ERROR").Set("mensaje", callersText)).Require(t, 200)
		d.API(t, key, "GET", "reservaciones/"+callersText, nil).Require(t, 404)
		d.API(t, rig.Key{Key: callersText}, "GET", "ping", nil).Require(t, 401)
		rig.Send(t, d.Request(t, strings.ToUpper(callersText), "/"+callersText, nil)).Require(t, 404)
		d.Post(t, rig.Incidencias, rig.Doc{"codigo": callersText, "causa": callersText}).Require(t, 202)
		d.DB.Exec(t, "UPDATE rsv_extras SET extraAlias = 'Catre'")

		counted := samples{
			requestSeries("gateway", "unknown", 404, "no_encontrado"):            2,
			requestSeries("gateway", "/api/v1/ping", 401, "CREDENCIAL_INVALIDA"): 1,
		}
		for _, served := range []struct {
			service, route string
			status         int
			motivo         string
			times          float64
		}{
			{"catalogos", rig.Aplicar, 200, "", 1},
			{"catalogos", rig.Aplicar, 200, "sin_cambios", 1},
			{"reservaciones", rig.Entrante, 422, "membresia_no_localizada", 1},
			{"reservaciones", "/api/v1/reservaciones", 200, "", 3},
			{"reservaciones", rig.Pendientes, 200, "", 1},
			{"reservaciones", rig.Veredicto, 200, "", 1},
			{"reservaciones", "/api/v1/reservaciones/:id", 404, "NO_ENCONTRADO", 1},
			{"monitor", rig.Incidencias, 202, "", 1},
		} {
			for _, service := range []string{"gateway", served.service} {
				counted[requestSeries(service, served.route, served.status, served.motivo)] = served.times
			}
		}
		metrics.await(`^espejo_requests_total.*route="(/api|/reservaciones|unknown)`, counted)
		metrics.await(`^espejo_(outbox_depth|outbox_failed|catalogue|incidents|reports)`, samples{
			`espejo_outbox_depth{service="reservaciones"}`: 2, `espejo_outbox_failed{service="reservaciones"}`: 1,
			`espejo_catalogue_drift{service="catalogos"}`:          1,
			`espejo_incidents_open{codigo="R4",service="monitor"}`: 1, `espejo_incidents_open{codigo="R18",service="monitor"}`: 1,
			`espejo_incidents_open{codigo="E5",service="monitor"}`: 1, `espejo_incidents_open{codigo="otro",service="monitor"}`: 1,
		})

		all := metrics.scrape()
		sincePoll := float64(time.Now().Unix() - beforePoll)
		assert.InDelta(t, 120+sincePoll, all[`espejo_outbox_oldest_seconds{service="reservaciones"}`], sincePoll+1)
		assert.InDelta(t, float64(beforePoll), all[`espejo_outbox_last_poll_timestamp_seconds{service="reservaciones"}`], sincePoll)
		const bookings = `{route="/api/v1/reservaciones",service="gateway"`
		assert.Equal(t, 3.0, all["espejo_request_duration_seconds_count"+bookings+"}"])
		assert.Equal(t, 3.0, all["espejo_request_duration_seconds_bucket"+bookings+`,le="30"}`])
		assert.Positive(t, all["espejo_request_duration_seconds_sum"+bookings+"}"])
		exposed := strings.Join(slices.Collect(maps.Keys(all)), "\n")
		assert.NotContains(t, strings.ToLower(exposed), callersText)

		assert.ElementsMatch(t, metricNames(exposed), metricNames(fileText(t, metricsPage)))
		assert.Subset(t, metricNames(exposed), metricNames(fileText(t, alertsFile)))
	})
}

func metricNames(text string) (names []string) {
	for _, name := range regexp.MustCompile(`\b(espejo_\w+?)(?:_bucket|_count|_sum)?\b`).FindAllStringSubmatch(text, -1) {
		names = append(names, name[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func fileText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestReportsThatFindTheQueueFullAreCounted(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	var reporter incident.Reporter
	deaf := apptest.Stub(peer.Monitor, func() {})
	process := apptest.Start(t, nil, nil, deaf, apptest.Stub(peer.Catalogos, func(own incident.Reporter) { reporter = own }))
	sent, long := 0, strings.Repeat("x", 10000)
	droppedAfter := func(reports int) float64 {
		for range reports {
			sent++
			reporter.Report(incident.Report{
				Code: incident.Malformed, Subject: fmt.Sprintf("%06d", sent), Message: long, Context: map[string]string{"a": long, "b": long, "c": long},
			})
		}
		return samples{}.parse(t, process.Metrics(t))[`espejo_reports_dropped_total{service="catalogos"}`]
	}
	assert.Zero(t, droppedAfter(10000))
	full := 0.0
	for full == 0 {
		require.Less(t, sent, 100000, "the queue has no bound")
		full = droppedAfter(1000)
	}
	assert.Equal(t, full+7, droppedAfter(7))
}

func TestAlertRules(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("promtool"); err != nil {
		dbtest.Lacking(t, "promtool")
	}
	const cases = "testdata/alerts_test.yml"
	for _, args := range [][]string{{"check", "rules", alertsFile}, {"test", "rules", cases}} {
		output, err := exec.CommandContext(t.Context(), "promtool", args...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	for _, alert := range regexp.MustCompile(`- alert: (\w+)`).FindAllStringSubmatch(fileText(t, alertsFile), -1) {
		assert.Contains(t, fileText(t, cases), "- alertname: "+alert[1]+"\n")
		assert.Contains(t, fileText(t, metricsPage), "`"+alert[1]+"`")
	}
}
