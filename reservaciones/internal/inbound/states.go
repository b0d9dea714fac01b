package inbound

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
)

const maxStateIDs = 200

type states struct {
	Items []state `json:"items"`
}

type state struct {
	Pointer   int     `json:"idReservacionPrivado"`
	ID        int     `json:"idReservacionPortal"`
	State     string  `json:"reservacionEstado"`
	Master    string  `json:"reservacionMaestro"`
	Version   int     `json:"reservacionVersionReplica"`
	Hash      *string `json:"reservacionHashReplica"`
	AppliedAt *string `json:"reservacionFechaReplica"`
}

// states answers estado.
func (ch *Channel) states(ctx context.Context, query string) (httpx.Reply[states], error) {
	ids, err := parseIDs(query)
	if err != nil {
		return httpx.Reply[states]{}, err
	}
	var (
		row             state
		hash, appliedAt string
	)
	items := make([]state, 0, len(ids))
	params, args := database.Params(ids)
	err = database.Each(ch.DB.Read(ctx), `SELECT idReservacionPrivado, idReservacion, reservacionEstado, reservacionMaestro,
		reservacionVersionReplica, reservacionHashReplica, reservacionFechaReplica
		FROM rsv_reservacion WHERE idReservacionPrivado IN `+params,
		args, []any{&row.Pointer, &row.ID, &row.State, &row.Master, &row.Version, &hash, &appliedAt}, func() {
			row.Hash, row.AppliedAt = orNull(hash), orNull(appliedAt)
			items = append(items, row)
		})
	if err != nil {
		return httpx.Reply[states]{}, fmt.Errorf("read the states: %w", err)
	}
	slices.SortFunc(items, func(a, b state) int { return a.Pointer - b.Pointer }) // cheaper than the server's filesort
	return httpx.OK("", fmt.Sprintf("Reservaciones encontradas: %d de %d.", len(items), len(ids)), states{items}), nil
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// parseIDs returns the distinct ids. An integer that no id can be is only an unknown one.
func parseIDs(query string) ([]int, error) {
	values, err := payload.Query(query)
	if err != nil {
		return nil, err
	}
	if !values.Has("ids") {
		return nil, payload.Refuse("ids", "Es obligatorio: enteros separados por comas.")
	}
	ids := make([]int, 0, maxStateIDs)
	for text := range strings.SplitSeq(strings.Join(values["ids"], ","), ",") {
		id, ok := payload.Integer(text)
		if !ok {
			return nil, payload.Refuse("ids", fmt.Sprintf("Debe tener solo enteros separados por comas, y tiene %.40q.", text))
		}
		ids = append(ids, id)
	}
	slices.Sort(ids)
	if ids = slices.Compact(ids); len(ids) > maxStateIDs {
		return nil, payload.Refuse("ids", fmt.Sprintf("Tiene %d ids distintos, y se admiten %d.", len(ids), maxStateIDs))
	}
	return ids, nil
}
