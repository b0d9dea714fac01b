package points

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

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

func parseStatementQuery(raw string) (statementQuery, error) {
	member, asked, err := fields.ParseMembersPage(raw)
	before, unread := strconv.ParseInt(cmp.Or(asked.After, strconv.FormatInt(math.MaxInt64, 10)), 10, 64)
	switch {
	case err != nil:
	case asked.Limit > fields.LongestPage:
		err = envelope.ErrBadQuery.Sayf("limite admite hasta %d.", fields.LongestPage)
	case unread != nil || before < 1:
		err = fields.ErrBadCursor
	}
	return statementQuery{member, asked.Limit, before}, err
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
		found.Movements = append(found.Movements, movement{e.ID, e.Kind, e.Amount.String(), e.Points, time.Unix(row.Instant, 0).In(zone).Format(time.RFC3339)})
	}
	return found, nil
}
