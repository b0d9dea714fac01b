package delivery_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

func TestTheWebhookGetsTextThatMentionsNobody(t *testing.T) {
	posts := make(chan [2]string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- [2]string{r.Method + " " + r.Header.Get("Content-Type"), string(body)}
	}))
	defer server.Close()
	require.NoError(t, delivery.Hook(server.URL).Send(t.Context(), delivery.Parcel{Message: notice.Message{Subject: "R1", Text: `<!channel> & "ñ"`}}))
	require.Equal(t, [2]string{"POST application/json", `{"text":"R1\n\n&lt;!channel&gt; &amp; \"ñ\"","mrkdwn":false}`}, <-posts)
}

func TestTheWebhooksFailuresAreSortedAndHideItsURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Query().Get("status"))
		w.Header().Set("Location", "/?status=200")
		w.WriteHeader(status)
	}))
	hook := func(status int) error {
		return delivery.Hook(server.URL+"/t0ken?status="+strconv.Itoa(status)).Send(t.Context(), delivery.Parcel{})
	}
	require.NoError(t, hook(204))
	for status, final := range map[int]bool{302: true, 404: true, 408: false, 429: false, 503: false} {
		err := hook(status)
		require.ErrorContains(t, err, strconv.Itoa(status))
		require.Equal(t, final, errors.As(err, new(delivery.RefusalError)), status)
	}
	server.Close()
	require.ErrorContains(t, hook(200), "MONITOR_WEBHOOK_URL")
	require.NotContains(t, hook(200).Error(), "t0ken")
}

func TestTheHeartbeatGoesOnAfterAFailure(t *testing.T) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		switch calls.Add(1) {
		case 1:
			w.WriteHeader(http.StatusBadGateway)
		case 3:
			stop()
		}
	}))
	defer server.Close()
	core, logs := observer.New(zap.InfoLevel)
	delivery.Beat(ctx, settings.Secret(server.URL+"/t0ken"), time.Millisecond, zap.New(core))
	require.EqualValues(t, 3, calls.Load())
	require.Len(t, logs.All(), 1)
	require.Equal(t, map[string]any{"error": "it answered 502 Bad Gateway"}, logs.All()[0].ContextMap())
}
