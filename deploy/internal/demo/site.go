package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/espejo-replica/espejo/gateway"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/settings"
)

// site is the portal's web site, which books for members through the member API.
type site struct{ base, key string }

// booking is the part of the API's replies that the story looks at.
type booking struct {
	ID        int    `json:"idReservacion"`
	State     string `json:"estado"`
	Amount    string `json:"importe"`
	Number    int    `json:"reservacionNo"`
	Departure string `json:"salida"`
	Duplicate bool   `json:"duplicado"`
}

// apiError is the member API's refusal.
type apiError struct{ Codigo, Mensaje string }

func (e apiError) Error() string { return e.Codigo + ": " + e.Mensaje }

// enrol gets the site its key, as an operator would.
func (s *site) enrol(ctx context.Context, source settings.Source) error {
	var output strings.Builder
	program := app.NewProgram("espejo", "", &cli.Env{Source: source}, gateway.Service())
	program.SetOut(&output)
	program.SetErr(io.Discard)
	program.SetArgs(strings.Fields("keys create --integration sitio --scopes catalogo,reservaciones,pagos --json"))
	if err := program.ExecuteContext(ctx); err != nil {
		return fmt.Errorf("create a key: %w", err)
	}
	var created struct{ Key string }
	err := json.Unmarshal([]byte(output.String()), &created)
	s.key = created.Key
	return err
}

func (s *site) call(ctx context.Context, method, route, idempotencyKey, body string) (booking, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.base+"/api/v1/"+route, strings.NewReader(body))
	if err != nil {
		return booking{}, err
	}
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+s.key)
	request.Header.Set("Idempotency-Key", idempotencyKey)
	reply, err := new(http.Transport).RoundTrip(request) // never through a proxy of the environment
	if err != nil {
		return booking{}, err
	}
	defer reply.Body.Close()
	var envelope struct {
		Datos booking
		Error apiError
	}
	if err := json.NewDecoder(reply.Body).Decode(&envelope); err != nil {
		return booking{}, err
	}
	if reply.StatusCode != http.StatusOK {
		return booking{}, fmt.Errorf("%s %s: %w", method, route, envelope.Error)
	}
	return envelope.Datos, nil
}
