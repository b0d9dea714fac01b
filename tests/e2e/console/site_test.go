// Package console_test drives the console in Chromium: real programs on MariaDB, behind a proxy that ends TLS.
package console_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const adminPassword, receptionPassword, cashierPassword = "contraseña de sistemas", "contraseña de recepción", "contraseña de caja"

// site is a deployment whose console is open.
type site struct {
	*rig.Deployment
	// url is the proxy's, and direct the monitor's own.
	url, direct string
	mailbox     *rig.Mailbox
}

// startSite gives a site with the test portal's members, and no catalogue.
func startSite(t *testing.T, layout rig.Layout, settings ...rig.Settings) *site {
	t.Helper()
	dbtest.Slow(t)
	return startQuickSite(t, layout, settings...)
}

// startQuickSite is startSite for the one test that the quick suite runs too.
func startQuickSite(t *testing.T, layout rig.Layout, settings ...rig.Settings) *site {
	t.Helper()
	s := &site{mailbox: rig.NewMailbox(t)}
	s.Deployment = rig.New(t, layout, dbtest.MySQL(t).WithPortal(t), s.mailbox.Settings().With(settings...))
	monitor := s.Process(rig.Monitor).Settings
	monitor["ADMIN_ADDR"], monitor["ADMIN_PASSWORD"], monitor["RECEPCION_PASSWORD"] = rig.FreeAddr(t), adminPassword, receptionPassword
	monitor["CAJA_PASSWORD"] = cashierPassword
	s.Start(t)
	proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: monitor["ADMIN_ADDR"]}))
	t.Cleanup(proxy.Close)
	s.url, s.direct = proxy.URL, "http://"+monitor["ADMIN_ADDR"]
	return s
}

// sendCatalogue applies rig.Catalogue.
func (s *site) sendCatalogue(t *testing.T) {
	t.Helper()
	s.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
}
