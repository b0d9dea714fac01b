package inbound

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/reservaciones/internal/drift"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
)

const maxStateIDs = 200

// state is what was applied of one reservation. An empty hash or date is none.
type state struct {
	Pointer, ID, Version           int
	State, Master, AppliedAt, Hash string
}

// tellStates answers estado.
func (ch *Channel) tellStates(ctx context.Context, query string) (httpx.Reply[httpx.Rendered], error) {
	pointers, err := parseIDs(query)
	if err != nil {
		return httpx.Reply[httpx.Rendered]{}, err
	}
	states, err := readStates(ch.DB.Read(ctx), drift.HashSQL, pointers)
	slices.SortFunc(states, func(a, b state) int { return a.Pointer - b.Pointer }) // cheaper than the server's filesort
	message := fmt.Sprintf("Reservaciones encontradas: %d de %d.", len(states), len(pointers))
	return httpx.OK[httpx.Rendered]("", message, func(body []byte) []byte { return appendStates(body, states) }), err
}

// readStates takes the SQL of the hash. Each row comes as one text, because scanning seven columns costs a
// quarter of the request. Only the last, the hash, is free text.
func readStates(tx *database.Tx, hash string, pointers []int) ([]state, error) {
	var row string
	states := make([]state, 0, len(pointers))
	table, argument := tx.Integers(pointers)
	err := database.Each(tx, `SELECT CONCAT_WS('|', idReservacionPrivado, idReservacion, COALESCE(reservacionVersionReplica, 0),
		COALESCE(reservacionEstado, ''), COALESCE(reservacionMaestro, ''), COALESCE(reservacionFechaReplica, ''), `+hash+`)
		FROM `+table+` asked JOIN rsv_reservacion ON idReservacionPrivado = asked.value`, []any{argument}, []any{&row},
		func() { states = append(states, stateOf(row)) })
	if err != nil {
		return nil, fmt.Errorf("read the states: %w", err)
	}
	return states, nil
}

func stateOf(row string) state {
	text := func() (column string) {
		column, row, _ = strings.Cut(row, "|")
		return column
	}
	integer := func() int {
		n, _ := strconv.Atoi(text()) // the column is one
		return n
	}
	s := state{Pointer: integer(), ID: integer(), Version: integer(), State: text(), Master: text(), AppliedAt: text()}
	s.Hash = row
	return s
}

// appendStates spells the data out: marshalling 200 items by reflection is a third of the request's work.
func appendStates(body []byte, states []state) []byte {
	const itemBytes = 300
	body = append(slices.Grow(body, itemBytes*(len(states)+1)), `{"items":[`...)
	for _, s := range states {
		body = strconv.AppendInt(append(body, `{"idReservacionPrivado":`...), int64(s.Pointer), 10)
		body = strconv.AppendInt(append(body, `,"idReservacionPortal":`...), int64(s.ID), 10)
		body = appendText(append(body, `,"reservacionEstado":`...), s.State)
		body = appendText(append(body, `,"reservacionMaestro":`...), s.Master)
		body = strconv.AppendInt(append(body, `,"reservacionVersionReplica":`...), int64(s.Version), 10)
		body = appendTextOrNull(append(body, `,"reservacionHashReplica":`...), s.Hash)
		body = appendTextOrNull(append(body, `,"reservacionFechaReplica":`...), s.AppliedAt)
		body = append(body, "},"...)
	}
	return append(bytes.TrimSuffix(body, []byte(",")), "]}"...)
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
