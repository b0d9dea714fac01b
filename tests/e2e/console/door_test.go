package console_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

func TestSigningInAndOut(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Together)
	b := s.browse(t)

	require.Equal(t, http.StatusUnauthorized, b.visit("/incidencias?codigo=R4"))
	b.fill("[name=clave]", "otra")
	require.Equal(t, http.StatusUnauthorized, b.press("button"))
	require.Equal(t, "La contraseña no es correcta.", b.text("[role=alert]"))
	b.fits("login")
	b.fill("[name=clave]", adminPassword)
	b.fill("[name=nombre]", "Luis Peña")
	require.Equal(t, http.StatusOK, b.press("button"))
	require.Equal(t, "/incidencias?codigo=R4", b.address())
	require.Equal(t, "Luis Peña (sistemas)", b.text("#persona"))
	require.Equal(t, []string{"Estado", "Reservaciones", "Por atender", "Tarifas", "Reglas", "Incidencias"}, b.texts("header a"))
	session := b.cookie()
	require.True(t, session.Secure && session.HTTPOnly)

	s.Process(rig.Monitor).Restart(t, nil)
	require.Equal(t, http.StatusOK, b.visit("/entrar"))
	require.Equal(t, "/", b.address())
	require.Equal(t, http.StatusOK, b.aside(http.MethodGet, "/", "", session))
	require.Equal(t, http.StatusUnauthorized, b.press("header button"))
	s.Process(rig.Monitor).Restart(t, nil)
	require.Equal(t, http.StatusUnauthorized, b.aside(http.MethodGet, "/", "", session), "a copy of the cookie")

	b.fill("[name=clave]", receptionPassword)
	b.press("button")
	require.Equal(t, "/reservaciones", b.address())
	require.Equal(t, []string{"Reservaciones", "Por atender", "Tarifas", "Reglas"}, b.texts("header a"))
	require.Equal(t, http.StatusForbidden, b.visit("/incidencias"))
	b.fits("forbidden")
}
