package points

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const defaultPage, longestPage = 50, 200

// statement is a member's balance, and a page of the entries behind it.
type statement struct {
	Member    string     `json:"membresiaNo"`
	Balance   int64      `json:"saldo"`
	Movements []movement `json:"movimientos"`
	Next      *string    `json:"siguiente"`
}

type movement struct {
	Tx     int    `json:"tx"`
	Kind   kind   `json:"tipo"`
	Amount string `json:"importe"`
	Points int64  `json:"puntos"`
	Date   string `json:"fecha"`
}

type statementQuery struct {
	member string
	limit  int
	before int64
}

func parseStatementQuery(raw string) (q statementQuery, err error) {
	query, _ := url.ParseQuery(raw) // a pair that cannot be read counts as missing
	if q.member = strings.TrimSpace(query.Get("membresiaNo")); q.member == "" {
		return q, envelope.ErrBadQuery.Sayf("Falta membresiaNo.")
	}
	if q.limit, err = strconv.Atoi(cmp.Or(query.Get("limite"), strconv.Itoa(defaultPage))); err != nil || q.limit < 1 || q.limit > longestPage {
		return q, envelope.ErrBadQuery.Sayf("limite debe ser un número entero entre 1 y %d.", longestPage)
	}
	if q.before = math.MaxInt64; query.Get("despues") != "" {
		if q.before, err = strconv.ParseInt(query.Get("despues"), 10, 64); err != nil || q.before < 1 {
			return q, envelope.ErrBadQuery.Sayf("despues debe ser el valor de datos.siguiente de la página anterior.")
		}
	}
	return q, nil
}

// serveStatement answers GET puntos. It is for the club's site, so it has the envelope and not the tills' shape.
func (t Till) serveStatement(c *gin.Context) {
	ctx := c.Request.Context()
	found, err := t.statement(ctx, peer.From(ctx))
	if err != nil {
		envelope.Fail(c, err)
		return
	}
	envelope.Succeed(c, envelope.Progress{Main: envelope.Consulted}, false, found)
}

func (t Till) statement(ctx context.Context, request *peer.Request) (found statement, err error) {
	q, err := parseStatementQuery(request.Query)
	if err != nil {
		return found, err
	}
	err = t.Reads.Snapshot(ctx, func(tx *database.Tx) error {
		found, err = q.read(tx, t.Clock.Now().Location())
		return err
	})
	return found, err
}

// read serves an inactive member too.
func (q statementQuery) read(tx *database.Tx, zone *time.Location) (statement, error) {
	member, err := store.FindMember(tx, q.member)
	if errors.Is(err, store.ErrNotFound) {
		return statement{}, envelope.ErrNoMember
	} else if err != nil {
		return statement{}, err
	}
	// The ledger's dates are in the database's zone, which only the database knows.
	instant := "FLOOR(UNIX_TIMESTAMP(fecha))"
	if tx.SQLite() {
		instant = "unixepoch(fecha)"
	}
	var held balance
	var rows []struct {
		Entry   entry `gorm:"embedded"`
		Instant int64
	}
	if err = tx.Find(&held, "idMembresia = ?", member.ID).Error; err == nil {
		err = tx.Model(&entry{}).Select("*, "+instant+" AS instant").Where("idMembresia = ? AND tx < ?", member.ID, q.before).
			Order("tx DESC").Limit(q.limit + 1).Find(&rows).Error
	}
	if err != nil {
		return statement{}, fmt.Errorf("read the member's points: %w", err)
	}
	found := statement{Member: member.Number, Balance: held.Points}
	if len(rows) > q.limit {
		rows = rows[:q.limit]
		found.Next = new(strconv.Itoa(rows[q.limit-1].Entry.ID))
	}
	for _, row := range rows {
		e := row.Entry
		found.Movements = append(found.Movements, movement{e.ID, e.kind(), e.Amount.String(), e.Points, time.Unix(row.Instant, 0).In(zone).Format(time.RFC3339)})
	}
	return found, nil
}
