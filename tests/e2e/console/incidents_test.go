package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

// raise reports an incident as the front desk may.
func (s *site) raise(t *testing.T, code, subject, message string) {
	t.Helper()
	s.Post(t, rig.Incidencias, rig.Doc{"codigo": code, "sujeto": subject, "mensaje": message}).Require(t, http.StatusAccepted)
}

// elsewhere opens a page that is not the console's.
func (b browser) elsewhere(page string) {
	b.t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, page)
	}))
	b.t.Cleanup(server.Close)
	b.load(chromedp.Navigate(server.URL))
}

func (b browser) seek(text string) {
	b.t.Helper()
	b.visit("/incidencias")
	b.fill("[name=texto]", text)
	b.load(chromedp.KeyEvent(kb.Enter))
}

func TestAnsweringIncidents(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Together)
	tab := s.browse(t).signIn(adminPassword, "")
	s.raise(t, "R2", "cola", "La cola del socio 1004, Peña, no avanza.")
	for id := 510000; id < 510120; id++ {
		s.raise(t, "R4", fmt.Sprint(id), fmt.Sprintf("No se aplicó la reservación %d. La membresía 4417 no existe en el portal.", id))
	}
	step := func(name string, test func(*testing.T, browser)) {
		t.Run(name, func(t *testing.T) { test(t, tab.in(t)) })
	}

	step("a search finds what was typed, and no more", func(t *testing.T, b browser) {
		for text, want := range map[string]string{"1004": "1 incidencia", "PEÑA": "1 incidencia", "R4": "120 incidencias", "reservacion 510077": "1 incidencia"} {
			b.seek(text)
			require.Equal(t, want, b.text("h1"), text)
		}
		b.seek("#1")
		require.Equal(t, "/incidencias/1", b.address())
	})

	step("one is answered on a phone, and the list is as it was left", func(t *testing.T, b browser) {
		b.resize(phone)
		defer b.resize(wide)
		b.visit("/incidencias")
		b.fill("[name=codigo]", "R4")
		b.follow(".filtro button")
		b.follow("[rel=next]")
		b.follow("[rel=next]")
		left := b.address()
		require.Equal(t, 20, b.count(".incidencia"))
		require.Equal(t, "#21 El socio no existe en el portal · 510019", b.text(".abrir"))
		b.follow(".abrir")
		b.fill("[name=duracion]", "8h")
		for _, answer := range [][2]string{{"silenciar", "silenciada"}, {"reactivar", "abierta"}, {"reconocer", "reconocida"}, {"resolver", "resuelta"}} {
			b.press("[value=" + answer[0] + "]")
			require.Equal(t, answer[1], b.text("#estado"))
		}
		b.press("#volver")
		require.Equal(t, left, b.address())
		require.Equal(t, 19, b.count(".incidencia"))
	})

	step("a code is silenced, and one click lifts it", func(t *testing.T, b browser) {
		b.visit("/incidencias?codigo=R4&pagina=3")
		b.tabTo("summary")
		b.do(chromedp.KeyEvent(kb.Enter))
		b.fits("list")
		b.press("[value=silenciar]")
		s.raise(t, "R4", "510120", "Otra.")
		b.visit("/incidencias?estado=silenciada")
		require.Equal(t, "120 incidencias", b.text("h1"))
		b.follow("#silencios button")
		require.Equal(t, "Hecho: se quitó el silencio, y 120 incidencias cambiaron.", b.text("[role=status]"))
		require.Equal(t, "0 incidencias", b.text("h1"))
	})

	step("a double click tells the true count", func(t *testing.T, b browser) {
		b.visit("/incidencias?codigo=R4")
		s.raise(t, "R4", "510121", "Llegó después.")
		b.do(chromedp.Click(b.find("summary")))
		b.follow("[value=resolver]")
		require.Equal(t, "¿Dar por resueltas 120 incidencias?", b.text("h1"))
		b.fits("resolver")
		b.followTwice(confirming)
		require.Equal(t, "Hecho: 120 incidencias cambiaron.", b.text("[role=status]"))
		require.Equal(t, "1 incidencia", b.text("h1"))
	})

	step("a report's text stays text, and a long code stays on one line", func(t *testing.T, b browser) {
		markup := `"><img id=colado src=x><script>document.title='colado'</script>`
		s.raise(t, markup, markup+strings.Repeat("W", 300), markup+strings.Repeat("W", 300))
		for _, path := range []string{"/", "/incidencias", "/incidencias/124"} {
			b.visit(path)
			require.Contains(t, b.text("main"), markup, path)
			require.Zero(t, b.count("#colado, script"), path)
			require.Less(t, evaluate[int](b, "Math.max(...[...document.querySelectorAll('.codigo')].map(e => e.offsetHeight))"), 30, path)
			b.fits("markup" + strings.ReplaceAll(path, "/", "-"))
		}
	})

	step("another site cannot post", func(t *testing.T, b browser) {
		b.elsewhere(`<form method=post action="` + s.url + `/incidencias/1"><button name=accion value=resolver>Premio</button></form>`)
		require.Equal(t, http.StatusForbidden, b.follow("button"))
		b.visit("/incidencias/1")
		require.Equal(t, "abierta", b.text("#estado"))
	})

	step("the HTML mail fits a phone", func(t *testing.T, b browser) {
		b.elsewhere(s.mailbox.Await(t, "", "WWWW").HTML)
		require.Contains(t, b.text("body"), "WWWW")
		b.fits("mail")
	})
}
