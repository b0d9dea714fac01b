package delivery

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

const (
	// lease is short, and renewed while a send lasts, so that a killed copy's parcel is soon taken up.
	lease    = 12 * time.Second
	idlePoll = 5 * time.Second

	minPause = 2 * time.Second
	maxPause = 5 * time.Minute
	// A final refusal is often the server's set-up, which someone may mend: it is tried for a day.
	finalPause    = 15 * time.Minute
	finalPatience = 24 * time.Hour
	flushTime     = 2 * time.Second
)

// row is a parcel as stored. Its times are the database's, so they are written as SQL, and only its age is read.
type row struct {
	ID         int64       `gorm:"column:id"`
	Channel    string      `gorm:"column:canal"`
	To         string      `gorm:"column:destino"`
	Subject    string      `gorm:"column:asunto"`
	Text       string      `gorm:"column:texto"`
	HTML       string      `gorm:"column:html"`
	Key        string      `gorm:"column:identificador"`
	AddedAt    clause.Expr `gorm:"column:creadoEn;type:datetime;->:false;<-"`
	DueAt      clause.Expr `gorm:"column:intentarEn;type:datetime;->:false;<-"`
	LeaseUntil clause.Expr `gorm:"column:leaseHasta;type:datetime;->:false;<-"`
	Refused    bool        `gorm:"column:rechazado"`
	Failure    string      `gorm:"column:fallo"`
	AgeSeconds int64       `gorm:"column:edad;->"`
}

func (row) TableName() string { return "espejo_avisos" }

// Queue is the parcels of one channel.
type Queue struct {
	db        *database.DB
	channel   string
	transport Transport
	log       *zap.Logger
	added     chan struct{}
}

func NewQueue(db *database.DB, channel string, transport Transport, log *zap.Logger) *Queue {
	return &Queue{db: db, channel: channel, transport: transport, log: log.With(zap.String("channel", channel)), added: make(chan struct{}, 1)}
}

// Channel is Mail or a chat.
func (q *Queue) Channel() string { return q.channel }

// Add stores a parcel in the caller's transaction, whose commit makes Run look at once.
func (q *Queue) Add(tx *database.Tx, parcel Parcel) error {
	// What waits for the server is tried first, so that "resolved" never overtakes the alarm.
	if err := q.parcels(tx).Where("rechazado = 0 AND intentarEn > " + tx.Now()).Updates(row{DueAt: gorm.Expr(tx.Now())}).Error; err != nil {
		return err
	}
	tx.AfterCommit(func() {
		select {
		case q.added <- struct{}{}:
		default:
		}
	})
	now := gorm.Expr(tx.Now())
	return tx.Create(&row{
		Channel: q.channel, To: parcel.To, Subject: parcel.Subject, Text: parcel.Text, HTML: parcel.HTML, Key: parcel.Key,
		AddedAt: now, DueAt: now, LeaseUntil: now,
	}).Error
}

// SendNow passes the queue by, for when the database is what has failed.
func (q *Queue) SendNow(ctx context.Context, parcel Parcel) error {
	return q.transport.Send(ctx, parcel)
}

func (q *Queue) parcels(tx *database.Tx) *gorm.DB {
	return tx.Model(&row{}).Where("canal = ?", q.channel)
}

// Run sends until ctx ends. It begins by trying everything again: a restart often brings mended settings.
func (q *Queue) Run(ctx context.Context) {
	err := q.db.Write(ctx, func(tx *database.Tx) error {
		return q.parcels(tx).Where("intentarEn > " + tx.Now()).Updates(row{DueAt: gorm.Expr(tx.Now())}).Error
	})
	for ctx.Err() == nil {
		if err != nil && !database.Transient(err) {
			q.log.Warn("cannot read the queue of notices", zap.Error(err))
		}
		var troubled bool
		troubled, err = q.Flush(ctx)
		pause := idlePoll
		if troubled {
			pause = minPause + minPause/20
		}
		select {
		case <-q.added:
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// Flush tries each parcel that is due, oldest first, and tells whether any attempt failed.
func (q *Queue) Flush(ctx context.Context) (troubled bool, err error) {
	for {
		parcel, found, err := q.claim(ctx)
		if err != nil || !found {
			return troubled, err
		}
		failure := q.send(ctx, parcel)
		troubled = troubled || failure != nil
		if err := q.settle(ctx, parcel, failure); err != nil {
			return troubled, fmt.Errorf("note an attempt: %w", err)
		}
	}
}

func (q *Queue) claim(ctx context.Context) (parcel row, found bool, err error) {
	due := func(tx *database.Tx) *gorm.DB {
		return q.parcels(tx).Where("intentarEn <= " + tx.Now() + " AND leaseHasta <= " + tx.Now())
	}
	for !found {
		var ids []int64
		if err := due(q.db.Read(ctx)).Order("id").Limit(1).Pluck("id", &ids).Error; err != nil || len(ids) == 0 {
			return parcel, false, err
		}
		err := q.db.Write(ctx, func(tx *database.Tx) error {
			taken := due(tx).Where("id = ?", ids[0]).Updates(row{LeaseUntil: gorm.Expr(tx.NowPlus(lease))})
			if found = taken.RowsAffected == 1; !found {
				return taken.Error // another copy was first
			}
			return tx.Select("*, "+tx.SecondsSince("creadoEn")+" AS edad").Take(&parcel, ids[0]).Error
		})
		if err != nil {
			return parcel, false, err
		}
	}
	return parcel, true, nil
}

// send holds the parcel's lease for as long as the server takes. When the process stops, it still
// allows a moment: a send that is cut after the server took it would be repeated at the next start.
func (q *Queue) send(ctx context.Context, parcel row) error {
	sending, done := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { time.AfterFunc(flushTime, done) })()
	var renewing sync.WaitGroup
	defer renewing.Wait()
	defer done()
	renewing.Go(func() {
		for ticks := time.Tick(lease / 3); ; {
			select {
			case <-ticks:
				_ = q.db.Write(sending, func(tx *database.Tx) error { // at worst, the parcel is sent twice
					return tx.Updates(&row{ID: parcel.ID, LeaseUntil: gorm.Expr(tx.NowPlus(lease))}).Error
				})
			case <-sending.Done():
				return
			}
		}
	})
	message := notice.Message{Subject: parcel.Subject, Text: parcel.Text, HTML: parcel.HTML}
	return q.transport.Send(sending, Parcel{Key: parcel.Key, To: parcel.To, Message: message})
}

// settle deletes a parcel that was taken, and puts off one that was not: the older it is, the longer.
func (q *Queue) settle(ctx context.Context, parcel row, failure error) error {
	refusal, refused := errors.AsType[RefusalError](failure)
	log := q.log.With(zap.String("to", parcel.To), zap.String("subject", parcel.Subject), zap.Error(failure))
	age := time.Duration(parcel.AgeSeconds) * time.Second
	over, pause := failure == nil, min(max(age/4, minPause), maxPause)
	switch {
	case over:
		log.Info("notice sent")
	case refusal.Final && age >= finalPatience:
		over = true
		log.Error("notice given up: it was refused for a day")
	case refusal.Final:
		pause = finalPause
		fallthrough
	default:
		log.Warn("notice not sent", zap.Duration("retry_in", pause))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lease/2)
	defer cancel()
	return q.db.Write(ctx, func(tx *database.Tx) error {
		if over {
			return tx.Delete(&parcel).Error
		}
		later := gorm.Expr(tx.NowPlus(pause))
		err := tx.Select("intentarEn", "leaseHasta", "rechazado", "fallo").Updates(&row{
			ID: parcel.ID, DueAt: later, LeaseUntil: gorm.Expr(tx.Now()), Refused: refused, Failure: incident.Cut(reason(parcel.To, failure), 1000),
		}).Error
		if err != nil || refused {
			return err
		}
		// The server is away: one failed attempt speaks for all that wait.
		return q.parcels(tx).Where("intentarEn <= " + tx.Now()).Updates(row{DueAt: later}).Error
	})
}

// Backlog is what a channel has not sent.
type Backlog struct {
	Count int64
	// Failure is why the newest failed attempt did, in Spanish.
	Failure string
}

// Backlog counts the parcels that wait.
func (q *Queue) Backlog(ctx context.Context) (backlog Backlog, err error) {
	if err := q.parcels(q.db.Read(ctx)).Count(&backlog.Count).Error; err != nil || backlog.Count == 0 {
		return backlog, err
	}
	err = q.parcels(q.db.Read(ctx)).Where("fallo <> ''").Order("id DESC").Limit(1).Select("fallo").Scan(&backlog.Failure).Error
	return backlog, err
}
