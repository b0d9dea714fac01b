package inbound

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
)

const maxStateIDs = 200

// state is what was applied of one reservation. An empty hash or date is none.
type state struct {
	pointer, id, version            int
	status, master, hash, appliedAt string
}

func (ch *Channel) serveStates(c *gin.Context) {
	ids, err := parseIDs(peer.From(c.Request.Context()).Query)
	if err != nil {
		httpx.Fail(c, err)
		return
	}
	states, err := ch.readStates(c.Request.Context(), ids)
	if err != nil {
		httpx.Fail(c, err)
		return
	}
	httpx.WriteRaw(c, http.StatusOK, "", statesReply(states, len(ids)))
}

func (ch *Channel) readStates(ctx context.Context, pointers []int) ([]state, error) {
	var row state
	states := make([]state, 0, len(pointers))
	params, args := database.Params(pointers)
	err := database.Each(ch.DB.Read(ctx), `SELECT idReservacionPrivado, idReservacion, reservacionEstado, reservacionMaestro,
		reservacionVersionReplica, reservacionHashReplica, reservacionFechaReplica
		FROM rsv_reservacion WHERE idReservacionPrivado IN `+params,
		args, []any{&row.pointer, &row.id, &row.status, &row.master, &row.version, &row.hash, &row.appliedAt},
		func() { states = append(states, row) })
	if err != nil {
		return nil, fmt.Errorf("read the states: %w", err)
	}
	slices.SortFunc(states, func(a, b state) int { return a.pointer - b.pointer }) // cheaper than the server's filesort
	return states, nil
}

// statesReply is an httpx.Reply, spelled out: marshalling 200 items by reflection is a third of the request's work.
func statesReply(states []state, asked int) []byte {
	const itemBytes = 300
	body := fmt.Appendf(make([]byte, 0, itemBytes*(len(states)+1)),
		`{"success":true,"code":200,"motivo":null,"message":"Reservaciones encontradas: %d de %d.","data":{"items":[`, len(states), asked)
	for _, s := range states {
		body = strconv.AppendInt(append(body, `{"idReservacionPrivado":`...), int64(s.pointer), 10)
		body = strconv.AppendInt(append(body, `,"idReservacionPortal":`...), int64(s.id), 10)
		body = appendText(append(body, `,"reservacionEstado":`...), s.status)
		body = appendText(append(body, `,"reservacionMaestro":`...), s.master)
		body = strconv.AppendInt(append(body, `,"reservacionVersionReplica":`...), int64(s.version), 10)
		body = appendTextOrNull(append(body, `,"reservacionHashReplica":`...), s.hash)
		body = appendTextOrNull(append(body, `,"reservacionFechaReplica":`...), s.appliedAt)
		body = append(body, "},"...)
	}
	return append(bytes.TrimSuffix(body, []byte(",")), "]}}"...)
}

func appendText(body []byte, text string) []byte {
	body, _ = jsontext.AppendQuote(body, text) // it fails on bytes that are not UTF-8, and still writes U+FFFD for them
	return body
}

func appendTextOrNull(body []byte, text string) []byte {
	if text == "" {
		return append(body, "null"...)
	}
	return appendText(body, text)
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
