package console_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

var screenshots = flag.String("screenshots", "", "save a picture of each page in this `folder`")

const wide, phone = 1200, 360

// browser is a tab of headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) context.Context {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		dbtest.Lacking(t, "chromium")
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(cancel)
	// Chromium's sandbox does not start as root, nor in most containers.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.NoSandbox, chromedp.WSURLReadTimeout(time.Minute))
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(wide, 700)))
	return ctx
}

// load does steps that lead to another page, and returns its status.
func (b browser) load(steps ...chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.ctx, steps...)
	require.NoError(b.t, err)
	return int(response.Status)
}

func (b browser) visit(url string) int { b.t.Helper(); return b.load(chromedp.Navigate(url)) }
func (b browser) follow(css string) int {
	b.t.Helper()
	return b.load(chromedp.Click(chromedp.CSS(css)))
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](b browser, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	require.NoError(b.t, err)
	return value
}

// text is what a person reads in an element, on one line.
func (b browser) text(css string) string {
	b.t.Helper()
	return strings.Join(strings.Fields(evaluate[string](b, "document.querySelector(%q).innerText", css)), " ")
}

func (b browser) count(css string) int {
	b.t.Helper()
	return evaluate[int](b, "document.querySelectorAll(%q).length", css)
}

func (b browser) enter(password string) int {
	b.t.Helper()
	b.do(chromedp.SetValue(chromedp.CSS("[name=clave]"), password))
	return b.follow("button")
}

// fits requires that the page needs no sideways scrolling, on a phone or on a desk.
func (b browser) fits(name string) {
	b.t.Helper()
	for _, width := range []int64{phone, wide} {
		b.do(chromedp.EmulateViewport(width, 700))
		require.LessOrEqual(b.t, evaluate[int64](b, "document.documentElement.scrollWidth"), width, name)
		if *screenshots != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			require.NoError(b.t, err)
			require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d.png", name, width)), picture, 0o644))
		}
	}
}

func serve(t *testing.T, page string) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, page)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestInABrowser(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	tab := newBrowser(t)
	run := func(name string, test func(*testing.T, browser, *site)) {
		t.Run(name, func(t *testing.T) {
			b, s := browser{t, tab}, newSite(t, dbtest.SQLite(t), nil)
			if b.visit(s.url) != http.StatusOK { // a cookie holds for every port of a host
				require.Equal(t, http.StatusOK, b.enter(password))
			}
			test(t, b, s)
		})
	}

	run("the password leads to the page that was asked for", func(t *testing.T, b browser, s *site) {
		s.report(t, 0, noRooms)
		require.Equal(t, http.StatusUnauthorized, b.follow("header button"))
		require.Equal(t, http.StatusUnauthorized, b.visit(s.url+"/incidencias/1"))
		require.NotContains(t, b.text("body"), "8832")
		require.Equal(t, http.StatusUnauthorized, b.enter("otra"))
		require.Equal(t, "La contraseña no es correcta.", b.text("[role=alert]"))
		b.fits("login")
		require.Equal(t, http.StatusOK, b.enter(password))
		require.Equal(t, noRooms.Message, b.text("#mensaje"))
	})

	run("the first screen says whether replication is healthy", func(t *testing.T, b browser, s *site) {
		require.Equal(t, "La replicación está sana", b.text("h1"))
		require.Equal(t, "gateway en marcha reservaciones en marcha catalogos en marcha monitor en marcha", b.text("#servicios dl"))
		require.Equal(t, "Último sondeo hace 4 s En espera 2 reservaciones La más antigua 3 s (marca 8841) En error 0", b.text("#salida dl"))
		require.Equal(t, "Última aplicación hace 5 h Deriva sin deriva Sello e114c393a07f…", b.text("#catalogos dl"))
		require.Equal(t, "rgb(223, 246, 232)", evaluate[string](b, "getComputedStyle(veredicto).backgroundColor"), "the style sheet applies")
		require.Empty(t, evaluate[[]string](b, "performance.getEntriesByType('resource').map(r => r.name).filter(n => !n.startsWith(origin))"))
		b.fits("healthy")

		s.ordinaryDay(t)
		b.visit(s.url)
		require.Equal(t, "Hay 3 incidencias abiertas.", b.text("#veredicto ul"))
		require.Equal(t, "R4 El socio no existe en el portal 2", b.text("#pendientes .renglon"))
		require.Equal(t, []string{
			"18:00: 1 incidencia, 0 sin resolver", "21:00: 2 incidencias, 0 sin resolver", "08:00: 3 incidencias, 0 sin resolver",
			"09:00: 6 incidencias, 0 sin resolver", "10:00: 2 incidencias, 0 sin resolver", "14:00: 3 incidencias, 2 sin resolver",
			"15:00: 1 incidencia, 1 sin resolver", "16:00: 1 incidencia, 1 sin resolver",
		}, evaluate[[]string](b, "[...document.querySelectorAll('g:has(rect) title')].map(e => e.textContent)"))
		heights := evaluate[[]float64](b, "[...document.querySelectorAll('rect.resueltas')].map(e => e.getBoundingClientRect().height)")
		require.InEpsilon(t, 2*heights[2], heights[3], 0.01, "six incidents stand twice as tall as three")
		b.fits("console")
		b.follow("[href='/?periodo=7d']")
		require.Equal(t, []string{"3", "16"}, evaluate[[]string](b, "[...document.querySelectorAll('.cifra')].map(e => e.textContent)"))

		s.report(t, 0, strangers(600000, 1200)...)
		_, err := s.store.SilenceCode(t.Context(), incident.BadSignature, "", 8*time.Hour)
		require.NoError(t, err)
		s.set(func(w *world) {
			w.outbox.LastPoll, w.outbox.OldestSeconds, w.outbox.Stuck = start.Add(-47*time.Minute), 2700, 1
			w.catalogosDown = errors.New("connect to the database: dial tcp 127.0.0.1:3306: connect: connection refused")
		})
		b.follow("[href='/?periodo=30d']")
		require.Equal(t, "La replicación tiene fallas", b.text("h1"))
		require.Contains(t, b.text("#servicios"), "catalogos no atiende connect to the database")
		b.fits("faults")
		require.Contains(t, b.text("#avisos"), "E12, en silencio hasta el 13/03/2027 00:40")
		b.follow("#avisos button")
		require.NotContains(t, b.text("#avisos"), "E12")
	})

	run("incidents are filtered, opened, acknowledged, silenced and closed", func(t *testing.T, b browser, s *site) {
		s.ordinaryDay(t)
		b.follow("header [href='/incidencias']")
		require.Equal(t, 4, b.count(".incidencia"))
		b.fits("list")
		b.do(chromedp.SetValue(chromedp.CSS("[name=codigo]"), "R4"))
		b.follow(".filtro button")
		require.Equal(t, 2, b.count(".incidencia"))
		b.do(chromedp.SendKeys(chromedp.CSS("[name=texto]"), "folio 70423"))
		b.follow(".filtro button")
		require.Equal(t, "1 incidencia", b.text("h1"))

		b.follow(".incidencia")
		require.Contains(t, b.text("#datos"), "Sujeto 500123")
		require.Contains(t, b.text("ol"), "Vuelva a enviar la reservación")
		b.fits("detail")
		b.do(chromedp.SetValue(chromedp.CSS("[name=duracion]"), "8h"))
		b.follow("[value=silenciar]")
		require.Contains(t, b.text("#datos"), "En silencio hasta 13/03/2027 00:40")
		for _, step := range [][2]string{{"reactivar", "abierta"}, {"reconocer", "reconocida"}, {"resolver", "resuelta"}} {
			b.follow("[value=" + step[0] + "]")
			require.Equal(t, step[1], b.text("#estado"))
		}
		require.Equal(t, map[incidents.State]int{incidents.Resolved: 16, incidents.Open: 2, incidents.Acknowledged: 1}, s.states(t))

		b.follow("header [href='/incidencias']")
		b.do(chromedp.SendKeys(chromedp.CSS("[name=texto]"), "#19"))
		b.follow(".filtro button")
		require.Equal(t, noRooms.Message, b.text("#mensaje"))
	})

	run("a flood is paged, and answered at once as it was seen", func(t *testing.T, b browser, s *site) {
		s.report(t, 0, append(strangers(500000, 120), noRooms)...)
		b.visit(s.url + "/incidencias?codigo=R4")
		b.follow("[rel=next]")
		b.follow("[rel=next]")
		require.Equal(t, 20, b.count(".incidencia"))
		require.Zero(t, b.count("[rel=next]"))

		b.visit(s.url + "/incidencias?codigo=R4")
		s.report(t, 0, strangers(600000, 1)...)
		b.do(chromedp.Click(chromedp.CSS("summary")))
		b.follow("[value=reconocer]")
		require.Equal(t, "Hecho: 120 incidencias cambiaron.", b.text("[role=status]"))
		require.Equal(t, map[incidents.State]int{incidents.Acknowledged: 120, incidents.Open: 2}, s.states(t))
	})

	run("a payload's text stays text", func(t *testing.T, b browser, s *site) {
		markup := `"><img id=colado src=x><script>document.title='colado'</script>`
		long := markup + strings.Repeat("W", 300)
		s.report(t, 0, incident.Report{Code: incident.Code(markup), Subject: long, Cause: long, Message: long, Context: map[string]string{markup: long}})
		for _, path := range []string{"/", "/incidencias", "/incidencias/1"} {
			b.visit(s.url + path)
			require.Contains(t, b.text("main"), markup, path)
			require.Zero(t, b.count("#colado, script"), path)
			b.fits("markup")
		}
	})

	run("another site cannot post", func(t *testing.T, b browser, s *site) {
		s.report(t, 0, noRooms)
		// Another port is the hardest case: the browser sends it the session's cookie.
		b.visit(serve(t, `<form method=post action="`+s.url+`/incidencias/1"><button name=accion value=resolver>Premio</button></form>`))
		require.Equal(t, http.StatusForbidden, b.follow("button"))
		require.Equal(t, map[incidents.State]int{incidents.Open: 1}, s.states(t))
	})

	run("the HTML mail fits a phone", func(t *testing.T, b browser, s *site) {
		s.report(t, 0, append(strangers(500123, 2), noRooms, incident.Report{Code: "R2", Subject: "privado", Message: strings.Repeat("x", 150)})...)
		var message notice.Message
		_, err := s.store.Announce(t.Context(), func(due incidents.Due) error {
			digests, err := due.Digests()
			require.NoError(t, err)
			message, err = notice.Compose(digests[0])
			return err
		})
		require.NoError(t, err)
		b.visit(serve(t, message.HTML))
		require.Contains(t, b.text("body"), noRooms.Message)
		b.fits("mail")
	})
}
