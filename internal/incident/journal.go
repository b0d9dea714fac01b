package incident

import (
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/database"
)

// Journal is the table in which a service's events wait for its Courier.
type Journal struct {
	table string
	log   *zap.Logger
}

// JournalOf returns the journal of a service, whose migrations make its table.
func JournalOf(service string) Journal {
	return Journal{"espejo_" + service + "_reportes", zap.NewNop()}
}

// Logging returns a journal that also logs each report, once it is committed.
func (j Journal) Logging(log *zap.Logger) Journal { return Journal{j.table, log} }

// Record stores events in the transaction that caused them. If that rolls back, nobody is told.
func (j Journal) Record(tx *database.Tx, reports ...Report) error {
	events := make([]Event, len(reports))
	for i, report := range reports {
		events[i].Report = new(report.Bounded())
		tx.AfterCommit(func() { Log(j.log, *events[i].Report) })
	}
	return j.add(tx, events)
}

// Resolve stores the end of incidents that events opened.
func (j Journal) Resolve(tx *database.Tx, clearance Clearance) error {
	return j.add(tx, []Event{{Clear: new(clearance.bounded())}})
}

func (j Journal) add(tx *database.Tx, events []Event) error {
	for some := range slices.Chunk(events, batchSize) {
		// The sender is random and not the row's id, which a restored database would use again.
		if err := j.keep(tx, Batch{Sender: rand.Text(), Number: 1, Events: some}); err != nil {
			return err
		}
	}
	return nil
}

func (j Journal) keep(tx *database.Tx, batch Batch) error {
	text, err := json.Marshal(batch)
	if err == nil {
		err = tx.Exec("INSERT INTO "+j.table+" (creadoEn, lote) VALUES ("+tx.Now()+", ?)", string(text)).Error
	}
	if err != nil {
		return fmt.Errorf("store the incident: %w", err)
	}
	return nil
}

// page is what one row holds.
type page struct {
	id int64
	Batch
}

// oldest reads the first rows, and adds to each event how long it has waited there.
func (j Journal) oldest(tx *database.Tx, limit int) ([]page, error) {
	var rows []struct {
		ID, Age int64
		Lote    string
	}
	err := tx.Table(j.table).Select("id, lote, " + tx.SecondsSince("creadoEn") + " AS age").Order("id").Limit(limit).Scan(&rows).Error
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", j.table, err)
	}
	pages := make([]page, len(rows))
	for i, row := range rows {
		pages[i].id = row.ID
		if err := json.Unmarshal([]byte(row.Lote), &pages[i].Batch); err != nil {
			return nil, fmt.Errorf("read row %d of %s: %w", row.ID, j.table, err)
		}
		for e := range pages[i].Events {
			pages[i].Events[e].AgeSeconds += max(0, row.Age)
		}
	}
	return pages, nil
}

func (j Journal) remove(tx *database.Tx, ids []int64) error {
	return tx.Exec("DELETE FROM "+j.table+" WHERE id IN ?", ids).Error
}
