package app_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

var needs = portal.Needs{
	Tables: []string{portal.Marks, portal.RoomTypes},
	Migrations: database.Migrations{Module: "prueba", Files: fstest.MapFS{
		"migrations/mysql/1_a.sql":  {Data: []byte("-- +goose Up\nCREATE TABLE espejo_prueba (id int PRIMARY KEY);")},
		"migrations/sqlite/1_a.sql": {Data: []byte("-- +goose Up\nCREATE TABLE espejo_prueba (id INTEGER PRIMARY KEY);")},
	}},
}

// echo is a channel that answers with the body it was sent, once prepare has succeeded.
func echo(prepare func(context.Context) error) app.Service {
	return apptest.Stub(peer.Reservaciones, func(ready *app.Readiness, routes app.Routes) {
		ready.Prepare(prepare)
		routes.POST("/eco", httpx.Handle(func(c *gin.Context) (httpx.Reply[string], error) {
			return httpx.OK("", "Eco.", string(peer.From(c.Request.Context()).Body)), nil
		}))
		routes.GET("/falla", func(*gin.Context) { panic("a private detail") })
	})
}

func ready(context.Context) error { return nil }

var hello = peer.Request{Method: http.MethodPost, Path: "/eco", Body: []byte("hola")}

func get(t *testing.T, a *apptest.App, path string) (int, string) {
	t.Helper()
	reply, err := http.Get("http://" + a.Addr() + path)
	require.NoError(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return reply.StatusCode, string(body)
}

func TestAServiceAnswersTheSameInProcessAndOverTheNetwork(t *testing.T) {
	a := apptest.Start(t, nil, nil, echo(ready)).AwaitReady(t)
	remote := peer.NewDirectory(peer.Config{Secrets: []settings.Secret{apptest.Secret}, Reservaciones: "http://" + a.Addr()})
	for _, service := range []*peer.Peer{a.Peer(peer.Reservaciones), remote[peer.Reservaciones]} {
		reply, err := service.Do(t.Context(), hello)
		require.NoError(t, err)
		assert.JSONEq(t, `{"success":true,"code":200,"motivo":null,"message":"Eco.","data":"hola"}`, string(reply.Body))
	}
	status, _ := get(t, a, "/anything")
	assert.Equal(t, http.StatusUnauthorized, status)
}

func TestAPanicIsA500ThatRaisesE11AndShowsNothing(t *testing.T) {
	a := apptest.Start(t, nil, nil, echo(ready)).AwaitReady(t)
	reply, err := a.Peer(peer.Reservaciones).Do(t.Context(), peer.Request{Method: http.MethodGet, Path: "/falla"})
	require.NoError(t, err)
	assert.Equal(t, http.StatusInternalServerError, reply.Status)
	assert.NotContains(t, string(reply.Body), "private")
	assert.Equal(t, "/falla", a.AwaitReport(t, incident.Unexpected, peer.Reservaciones).Cause)
}

func TestAServiceThatCannotPrepareAnswers503UntilItCan(t *testing.T) {
	var up atomic.Bool
	a := apptest.Start(t, nil, nil, echo(func(context.Context) error {
		if up.Load() {
			return nil
		}
		return errors.New("down")
	}))
	status, _ := get(t, a, "/healthz")
	assert.Equal(t, http.StatusOK, status)
	status, body := get(t, a, "/readyz")
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.Contains(t, body, `"reservaciones":false`)
	reply, err := a.Peer(peer.Reservaciones).Do(t.Context(), hello)
	require.NoError(t, err)
	assert.Equal(t, http.StatusServiceUnavailable, reply.Status)

	up.Store(true)
	reply, err = a.AwaitReady(t).Peer(peer.Reservaciones).Do(t.Context(), hello)
	require.NoError(t, err)
	assert.Equal(t, http.StatusOK, reply.Status)
}

func TestAMissingTableStopsItsChannelByName(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		schema := portal.NewSchema(db.DB, needs)
		require.NoError(t, schema.Prepare(t.Context()))
		assert.Equal(t, 1000, schema.Limits().Column(portal.Marks, "replicacionMensaje").Width)
		db.Exec(t, "DROP TABLE rsv_replicacion")
		service := echo(schema.Prepare)

		alone, err := app.Start(t.Context(), app.Options{
			Services: []app.Service{service}, Log: app.NewLog(io.Discard),
			Settings: settings.Source{{"HTTP_ADDR": "127.0.0.1:0", "GATEWAY_SECRETO_INTERNO": apptest.Secret}},
		})
		require.NoError(t, err)
		require.ErrorContains(t, alone.Wait(t.Context()), "table rsv_replicacion")

		together := apptest.Start(t, nil, nil, service)
		require.Eventually(t, func() bool {
			_, err := together.Peer(peer.Reservaciones).Do(t.Context(), hello)
			return errors.Is(err, peer.ErrNotDelivered)
		}, apptest.Patience, apptest.Patience/1000)
		require.NoError(t, portal.CreateMissing(t.Context(), db.DB))
		together.AwaitReady(t)
	})
}
