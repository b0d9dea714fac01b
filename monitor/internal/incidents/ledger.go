package incidents

import (
	"maps"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
)

// ledger plays a batch in memory over the rows that it touches, so that the batch costs a few statements.
type ledger struct {
	now      int64
	timing   Timing
	silences []silenceRow
	// open holds the unresolved rows, by subject and then by signature.
	open     map[string]map[string]*row
	added    []*row
	repeated map[int64]*row
	// cleared ends with a notice, and dismissed with none.
	cleared, dismissed []int64
}

func openLedger(tx *database.Tx, events []incident.Event, now int64, timing Timing) (*ledger, error) {
	l := &ledger{now: now, timing: timing, open: map[string]map[string]*row{}, repeated: map[int64]*row{}}
	var signatures []string
	for _, event := range events {
		if event.Report != nil {
			signatures = append(signatures, event.Report.Signature())
		}
	}
	rows, err := clearable(tx, events)
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(signatures, chunk) {
		var reported []*row
		if err := tx.Find(&reported, "firma IN ?", some).Error; err != nil {
			return nil, err
		}
		rows = append(rows, reported...) // last, so that whole rows replace partial ones
	}
	for _, r := range rows {
		l.keep(r)
	}
	return l, tx.Find(&l.silences, "hasta > ?", now).Error
}

func (l *ledger) keep(r *row) {
	if l.open[r.Subject] == nil {
		l.open[r.Subject] = map[string]*row{}
	}
	l.open[r.Subject][*r.Signature] = r
}

func (l *ledger) apply(event incident.Event) {
	switch {
	case event.Report != nil:
		l.report(event)
	case event.Clear != nil && event.Clear.Subject != "":
		l.clear(event.Clear, l.open[event.Clear.Subject])
	case event.Clear != nil:
		for _, ofSubject := range l.open {
			l.clear(event.Clear, ofSubject)
		}
	}
}

func (l *ledger) report(event incident.Event) {
	report, at := event.Report, l.now-event.AgeSeconds*1000
	key := report.Signature()
	r := l.open[report.Subject][key]
	if r == nil {
		r = &row{Signature: &key, Code: report.Code, Subject: report.Subject, Cause: report.Cause, OpenedAt: at}
		r.SilencedUntil = silencedUntil(l.silences, report)
		r.Owed, r.OwedFrom = Opening, l.now
		l.keep(r)
		l.added = append(l.added, r)
	}
	if r.ID != 0 {
		l.repeated[r.ID] = r
	}
	r.describe(report)
	times := event.Count(r.Times)
	if times == r.Times {
		return
	}
	if r.Owed == "" && r.AcknowledgedAt == 0 {
		r.Owed, r.OwedFrom = Reminder, max(l.now, r.ToldAt+l.timing.Remind.Milliseconds())
	}
	if event.Repeats > 0 {
		at = l.now // the age is that of the first
	}
	r.Times, r.LastAt = times, max(r.LastAt, at)
}

func (l *ledger) clear(clearance *incident.Clearance, rows map[string]*row) {
	for key, r := range rows {
		if !clearance.Matches(r.Code, r.Subject, r.Cause) {
			continue
		}
		delete(rows, key)
		switch {
		case r.ID == 0:
			r.Signature, r.ResolvedAt, r.Owed = nil, l.now, Resolution
			if clearance.Silent || r.SilencedUntil > l.now {
				r.Owed = ""
			}
		case clearance.Silent:
			l.dismissed = append(l.dismissed, r.ID)
		default:
			l.cleared = append(l.cleared, r.ID)
		}
	}
}

// save inserts last: a signature that was cleared and came back must be free by then.
func (l *ledger) save(tx *database.Tx) error {
	for _, id := range slices.Sorted(maps.Keys(l.repeated)) {
		err := tx.Select("mensaje", "contexto", "veces", "ultimaEn", "aviso", "avisarEn").Updates(l.repeated[id]).Error
		if err != nil {
			return err
		}
	}
	// Of an incident that lived and died under a silence, nobody hears.
	// MySQL assigns in order, and gorm orders a map by name: aviso still sees the old silence.
	if err := l.end(tx, l.cleared, gorm.Expr("CASE WHEN avisadaEn = 0 AND silenciadaHasta > ? THEN '' ELSE ? END", l.now, Resolution)); err != nil {
		return err
	}
	if err := l.end(tx, l.dismissed, gorm.Expr("''")); err != nil {
		return err
	}
	for rows := range slices.Chunk(l.added, 100) {
		if err := tx.Create(rows).Error; err != nil {
			return err
		}
	}
	return nil
}

func (l *ledger) end(tx *database.Tx, ended []int64, owed clause.Expr) error {
	for ids := range slices.Chunk(ended, chunk) {
		err := tx.Model(&row{}).Where("id IN ?", ids).Updates(map[string]any{
			"aviso": owed, "firma": nil, "resueltaEn": l.now, "avisarEn": l.now, "silenciadaHasta": 0,
		}).Error
		if err != nil {
			return err
		}
	}
	return nil
}
