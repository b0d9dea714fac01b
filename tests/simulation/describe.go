package simulation

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/espejo-replica/espejo/tests/rig"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

type labelKey struct{}

// labelled tells the wire the Kind and Subject of the calls made with the result, and what a Bad one deserves.
// The desk's loops cannot be labelled, so their calls are known by route and body.
func labelled(ctx context.Context, label check.Call) context.Context {
	return context.WithValue(ctx, labelKey{}, label)
}

var kindByRoute = map[string]check.Kind{
	rig.Entrante: check.Push, rig.Veredicto: check.Verdict, rig.Pendientes: check.Poll, rig.Estado: check.Read,
	rig.Aplicar: check.Apply, rig.Comparar: check.Read, rig.CatalogueEstado: check.Status,
	"/reservaciones/replicacion/agente": check.CheckIn, "/reservaciones/replicacion/inventario": check.Read,
	"/reservaciones/replicacion/membresias": check.Members, "/reservaciones/monitor/incidencias": check.Report,
}

type header struct {
	Subject string      `json:"reservacionNotas"`
	State   string      `json:"reservacionEstado"`
	Total   check.Cents `json:"reservacionImporte"`
}

func describeRequest(request *http.Request, body []byte) check.Call {
	call, _ := request.Context().Value(labelKey{}).(check.Call)
	kind, replicates := kindByRoute[request.URL.Path]
	if !replicates {
		return call
	}
	var sent struct {
		PrivateID   int64  `json:"idReservacionPrivado"`
		Version     int64  `json:"replicaVersion"`
		Reservation header `json:"reservacion"`
		Mark        int64  `json:"idReplicacion"`
		Outcome     string `json:"estado"`
		Hash        string `json:"hash"`
	}
	_ = json.Unmarshal(body, &sent) // a GET has none
	call.Kind, call.Subject = cmp.Or(call.Kind, kind), cmp.Or(call.Subject, sent.Reservation.Subject)
	if strings.HasPrefix(request.URL.Path, "/reservaciones/catalogo/") {
		call.Subject = check.CatalogueSubject
	}
	call.State, call.Total = sent.Reservation.State, sent.Reservation.Total
	call.PrivateID, call.Version, call.Mark, call.Outcome, call.Hash = sent.PrivateID, sent.Version, sent.Mark, sent.Outcome, sent.Hash
	return call
}

// reply has the fields of every route's reply that the simulation reads.
type reply struct {
	Motivo   string `json:"motivo"`
	Hash     string `json:"hash"`
	LiveHash string `json:"hashVivo"`
	Data     struct {
		PortalID  int64 `json:"idReservacionPortal"`
		Tx        int64 `json:"tx"`
		Points    int64 `json:"puntos_otorgados"`
		Duplicate bool  `json:"duplicado"`
		Items     []struct {
			Mark        int64  `json:"idReplicacion"`
			Attempt     int    `json:"intento"`
			Reservation header `json:"reservacion"`
			Payment     struct {
				Amount check.Cents `json:"importe"`
			} `json:"pago"`
		} `json:"items"`
	} `json:"data"`

	Progress struct {
		Main string `json:"principal"`
	} `json:"progreso"`
	Error struct {
		Code      string `json:"codigo"`
		Retryable bool   `json:"reintentable"`
	} `json:"error"`
	Booking struct {
		ID        int64       `json:"idReservacion"`
		Amount    check.Cents `json:"importe"`
		Duplicate bool        `json:"duplicado"`
	} `json:"datos"`
}

func describeReply(call *check.Call, body []byte) (handOuts []check.HandOut) {
	if call.OK() && !call.Kind.Writes() && call.Kind != check.Poll && call.Kind != check.Status && json.Valid(body) {
		return nil // whoever asked reads it
	}
	var r reply
	if err := json.Unmarshal(body, &r); err != nil {
		call.Code = "that cannot be read: " + err.Error()
		return nil
	}
	call.Code, call.NotSaved = cmp.Or(r.Motivo, r.Error.Code), r.Progress.Main == "NO_GUARDADO"
	call.ID, call.Duplicate = cmp.Or(r.Data.PortalID, r.Data.Tx, r.Booking.ID), r.Data.Duplicate || r.Booking.Duplicate
	call.Amount = cmp.Or(r.Booking.Amount, check.Cents(r.Data.Points*100))
	switch call.Kind {
	case check.Status:
		call.Hash, call.LiveHash = r.Hash, r.LiveHash
	case check.Poll:
		for _, item := range r.Data.Items {
			handOuts = append(handOuts, check.HandOut{
				Subject: item.Reservation.Subject, Copy: call.Copy, Mark: item.Mark, Attempt: item.Attempt, Paid: item.Payment.Amount > 0,
				Total: item.Reservation.Total, Start: call.Start, End: call.End,
			})
		}
	}
	return handOuts
}
