// Package catalogos is the front desk's end of the catalogue channel: one function for each route,
// which makes one attempt, and a [Sender] that keeps the portal equal to a [Source].
package catalogos

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/gateway/client"
)

const routes = "/reservaciones/catalogo/"

// Counters let the portal tell a late snapshot from a new one. Each covers a header list and its prices.
type Counters struct {
	RoomTypes int64 `json:"tipohabitacion"`
	Packages  int64 `json:"paquete"`
	Extras    int64 `json:"extra"`
}

// Snapshot is the whole of the front desk's catalogues.
type Snapshot struct {
	Catalogues *canonicalizer.Snapshot // contract 2
	FromYear   int                     // the window: the portal's prices of earlier years are left alone
	Counters   Counters
}

// Options change how the portal takes a Snapshot.
type Options struct {
	Origin string // names the sender
	Force  bool   // apply it even if its counters are below the sealed ones
	Repair bool   // apply it even if it is the sealed one, to mend rows changed behind the channel
}

// Summary counts the rows that an apply wrote, or would write.
type Summary struct {
	Inserted int `json:"insertados"`
	Updated  int `json:"actualizados"`
	Retired  int `json:"apagados"` // headers switched off
	Deleted  int `json:"borrados"` // prices
}

// Total is the number of rows of all four kinds.
func (s Summary) Total() int { return s.Inserted + s.Updated + s.Retired + s.Deleted }

// Receipt is the portal's answer to a Snapshot that it now holds.
type Receipt struct {
	Applied bool    `json:"aplicado"` // false: it was the sealed one already
	Hash    string  `json:"hash"`
	Summary Summary `json:"resumen"`
}

type window struct {
	FromYear int `json:"anioDesde"`
}

func (s Snapshot) request(route string, options Options) (client.Request, error) {
	if s.Catalogues == nil || s.Catalogues.Version() != canonicalizer.V2 {
		return client.Request{}, errors.New("the snapshot must hold catalogues of contract 2")
	}
	body, err := json.Marshal(struct {
		Version     canonicalizer.Version `json:"version"`
		GeneratedAt string                `json:"generadoEn"`
		Origin      string                `json:"origen,omitempty"`
		Window      window                `json:"ventana"`
		Counters    Counters              `json:"versiones"`
		Hash        string                `json:"hash"`
		Force       bool                  `json:"forzar,omitempty"`
		Repair      bool                  `json:"reparar,omitempty"`
		Catalogues  json.RawMessage       `json:"catalogos"`
	}{
		canonicalizer.V2, time.Now().Format(time.RFC3339), options.Origin, window{s.FromYear}, s.Counters,
		s.Catalogues.Hash(), options.Force, options.Repair, s.Catalogues.JSON(),
	})
	if err != nil {
		return client.Request{}, fmt.Errorf("encode snapshot: %w", err)
	}
	return client.Request{Method: http.MethodPost, Path: routes + route, Body: body}, nil
}

// Apply sends a snapshot as it is (POST aplicar), with none of a [Sender]'s safeguards.
// The reply version_anterior is an error whose action is [client.Hold].
func Apply(ctx context.Context, c *client.Client, snapshot Snapshot, options Options) (Receipt, error) {
	request, err := snapshot.request("aplicar", options)
	if err != nil {
		return Receipt{}, err
	}
	var receipt Receipt
	reply, err := c.Call(ctx, request, &receipt)
	if err != nil {
		return Receipt{}, err
	}
	receipt.Applied = reply.Motivo != "sin_cambios"
	return receipt, nil
}

// Comparison is what a repair would write.
type Comparison struct {
	Summary     Summary      `json:"resumen"`
	Differences []Difference `json:"diferencias"` // the first 1,000
}

// Difference is one row in which the portal departs from a Snapshot.
type Difference struct {
	Catalogue string          `json:"catalogo"`
	Key       json.RawMessage `json:"llave"`
	Action    string          `json:"accion"`  // insertar, actualizar, apagar or borrar
	Before    json.RawMessage `json:"antes"`   // the portal's canonical row, or null
	After     json.RawMessage `json:"despues"` // the row after a repair, or null
}

// Compare asks how the portal's rows differ from a snapshot (POST comparar). It changes nothing.
func Compare(ctx context.Context, c *client.Client, snapshot Snapshot) (Comparison, error) {
	request, err := snapshot.request("comparar", Options{})
	if err != nil {
		return Comparison{}, err
	}
	request.Isolated = true // see ReadStatus
	var comparison Comparison
	_, err = c.Call(ctx, request, &comparison)
	return comparison, err
}

// Status is the portal's seal, and what its rows hash to now.
type Status struct {
	// From the seal; empty before the first apply.
	Hash        string    `json:"hash"`
	Counters    Counters  `json:"versiones"`
	AppliedAt   time.Time `json:"aplicadoEn"`
	FromYear    int       `json:"-"`
	LastSummary Summary   `json:"ultimoResumen"`

	// From the rows; the maps are by catalogue.
	LiveHash    string             `json:"hashVivo"`
	LiveHashes  map[string]string  `json:"hashesPorCatalogo"`
	Counts      map[string]int     `json:"conteos"`
	OutOfWindow map[string]int     `json:"fueraDeVentana"`
	Absent      map[string][]int64 `json:"ausentes"`
}

// Drifted reports whether someone changed the portal's rows behind the channel.
func (s Status) Drifted() bool { return s.Hash != "" && s.Hash != s.LiveHash }

// ReadStatus asks for the portal's seal (GET estado). Its failures do not feed the breaker: it answers
// 503 while the catalogue channel alone is down, and that must not stop reservations.
func ReadStatus(ctx context.Context, c *client.Client) (Status, error) {
	reply, err := c.Do(ctx, client.Request{Method: http.MethodGet, Path: routes + "estado", Isolated: true})
	if err != nil {
		return Status{}, err
	}
	var wire struct {
		Status
		Window window `json:"ventana"`
	}
	if reply.Status != http.StatusOK || json.Unmarshal(reply.Body, &wire) != nil || wire.LiveHash == "" {
		return Status{}, &client.ReplyError{Reply: *reply}
	}
	wire.FromYear = wire.Window.FromYear
	return wire.Status, nil
}
