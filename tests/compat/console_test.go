package compat

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

func consoleSettings(t *testing.T) rig.Settings {
	t.Helper()
	return rig.Settings{"ADMIN_ADDR": rig.FreeAddr(t), "ADMIN_PASSWORD": "la-clave-de-la-consola"}
}

// console is a session in the console of either version.
type console struct {
	rig.Client
	cookie string
}

func enter(t *testing.T, settings rig.Settings) console {
	t.Helper()
	c := console{Client: rig.Client{URL: "http://" + settings["ADMIN_ADDR"]}}
	c.cookie, _, _ = strings.Cut(c.post(t, "/entrar", url.Values{"clave": {settings["ADMIN_PASSWORD"]}}).Header.Get("Set-Cookie"), ";")
	return c
}

func (c console) post(t *testing.T, path string, form url.Values) rig.Reply {
	t.Helper()
	request := c.Request(t, http.MethodPost, path, form.Encode())
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Cookie", c.cookie)
	reply := rig.Send(t, request)
	require.Equal(t, http.StatusSeeOther, reply.Status, reply.Body)
	return reply
}
