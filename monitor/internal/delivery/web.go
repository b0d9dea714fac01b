package delivery

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/settings"
)

const webTimeout = 10 * time.Second

// Hook posts each parcel to a chat. Its URL is a secret: whoever knows it can post.
type Hook settings.Secret

// Send implements Transport.
func (h Hook) Send(ctx context.Context, parcel Parcel) error {
	body, err := postFor(string(h), parcel.Subject+"\n\n"+parcel.Text)
	if err != nil {
		return err
	}
	// A redirect would turn the POST into a GET, whose 200 would pass for delivery.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if err := call(ctx, &client, http.MethodPost, string(h), body); err != nil {
		return fmt.Errorf("call MONITOR_WEBHOOK_URL: %w", err)
	}
	return nil
}

// Beat calls the heartbeat's URL now and once an interval, until ctx ends.
func Beat(ctx context.Context, address settings.Secret, interval time.Duration, log *zap.Logger) {
	for ticks := time.Tick(interval); ctx.Err() == nil; {
		if err := call(ctx, http.DefaultClient, http.MethodGet, string(address), nil); err != nil && ctx.Err() == nil {
			log.Warn("cannot call MONITOR_LATIDO_URL", zap.Error(err))
		}
		select {
		case <-ticks:
		case <-ctx.Done():
		}
	}
}

func call(ctx context.Context, client *http.Client, method, address string, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, webTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	reply, err := client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, 4096) // only so that the connection can be used again
	err = statusError(reply.StatusCode)
	switch status := reply.StatusCode; {
	case status < http.StatusMultipleChoices:
		return nil
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return err
	}
	return RefusalError{Cause: err, Final: true}
}

// statusError is an HTTP status other than success.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("it answered %d %s", int(s), http.StatusText(int(s)))
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
