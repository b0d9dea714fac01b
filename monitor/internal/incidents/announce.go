package incidents

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
)

const (
	// maxNamed is how many incidents a digest names. It counts the rest.
	maxNamed = 100
	// A code floods when it overflows a digest, or has opened as many incidents within floodSpan.
	// It is then gathered for up to floodWait, while it keeps coming.
	floodSpan = time.Minute
	floodWait = 30 * time.Second
)

// Digest is the incidents that one notice tells of.
type Digest struct {
	Notice Notice
	// Groups has the rarest code first, so that a flood hides nothing else.
	Groups []Group
}

// Group is a digest's incidents of one code: how many, and the oldest of them while there is room.
type Group struct {
	Code  incident.Code
	Count int
	Named []Incident
}

// UndoneChanges stands for those E13 wherever notices are sorted by code, because they have an audience of their own.
const UndoneChanges = incident.VersionsWentBack + "/" + incident.Undone

const topic = "CASE WHEN codigo = '" + string(incident.VersionsWentBack) + "' AND causa = '" + incident.Undone + "' THEN '" + string(UndoneChanges) + "' ELSE codigo END"

// debt sums up the notices of one kind that are owed for one code.
type debt struct {
	Notice         Notice
	Code           incident.Code
	Count          int
	Oldest, Newest int64
}

// Due is the notices that go out together.
type Due struct {
	store *Store
	// Tx also records them as told, so what is queued in it is queued exactly once.
	Tx    *database.Tx
	now   int64
	debts []debt
}

// Recorded signals, at least once, after this process has stored something.
func (s *Store) Recorded() <-chan struct{} { return s.recorded }

// Announce hands tell the owed notices, once the oldest has waited for others to join it.
// It returns whether any is left waiting. With only, the notices of other codes stay owed.
func (s *Store) Announce(ctx context.Context, tell func(Due) error, only ...incident.Code) (waiting bool, err error) {
	due, waiting, err := s.due(s.db.Read(ctx), only)
	if err != nil || len(due.debts) == 0 {
		return waiting, err
	}
	err = s.write(ctx, func(tx *database.Tx) error {
		if due, waiting, err = s.due(tx, only); err != nil || len(due.debts) == 0 {
			return err
		}
		if err := tell(due); err != nil {
			return err
		}
		return due.settle()
	})
	return waiting, err
}

func (s *Store) due(tx *database.Tx, only []incident.Code) (due Due, waiting bool, err error) {
	due = Due{store: s, Tx: tx, now: s.clock.Now().UnixMilli()}
	var all []debt
	err = tx.Model(&row{}).Select("aviso AS notice, "+topic+" AS code, COUNT(*) AS count, MIN(avisarEn) AS oldest, MAX(avisarEn) AS newest").
		Where("aviso > '' AND avisarEn <= ? AND silenciadaHasta <= ?", due.now, due.now).Group("notice, code").Scan(&all).Error
	if err != nil {
		return due, false, fmt.Errorf("find owed notices: %w", err)
	}
	if all = slices.DeleteFunc(all, func(d debt) bool { return only != nil && !slices.Contains(only, d.Code) }); len(all) == 0 {
		return due, false, nil
	}
	var frequent []incident.Code
	err = tx.Model(&row{}).Where("abiertaEn > ?", due.now-floodSpan.Milliseconds()).
		Select(topic+" AS code").Group("code").Having("COUNT(*) > ?", maxNamed).Scan(&frequent).Error
	if err != nil {
		return due, false, fmt.Errorf("look for floods: %w", err)
	}
	gathered, quiet := due.now-s.timing.Gather.Milliseconds(), due.now-max(s.timing.Gather, time.Second).Milliseconds()
	calm := slices.DeleteFunc(slices.Clone(all), func(d debt) bool {
		floods := d.Count > maxNamed || slices.Contains(frequent, d.Code)
		return floods && d.Newest > quiet && d.Oldest > due.now-floodWait.Milliseconds()
	})
	if slices.ContainsFunc(calm, func(d debt) bool { return d.Oldest <= gathered }) {
		slices.SortStableFunc(calm, func(a, b debt) int { return cmp.Compare(a.Count, b.Count) })
		due.debts = calm
	}
	return due, len(due.debts) < len(all), nil
}

// Digests gives one digest for each kind of notice that is due, of the given codes or, with none, of all.
// Resolutions come first: if a condition ended and came back, the last word is that it is open.
func (d Due) Digests(only ...incident.Code) ([]Digest, error) {
	var digests []Digest
	for _, notice := range []Notice{Resolution, Opening, Reminder} {
		digest, room := Digest{Notice: notice}, maxNamed
		for _, owed := range d.debts {
			if owed.Notice != notice || len(only) > 0 && !slices.Contains(only, owed.Code) {
				continue
			}
			group := Group{Code: owed.Code, Count: owed.Count}
			if group.Code == UndoneChanges {
				group.Code = incident.VersionsWentBack
			}
			if room > 0 {
				var err error
				if group.Named, err = d.store.find(d.rowsOf(notice, owed.Code).Order("id").Limit(room)); err != nil {
					return nil, err
				}
				room -= len(group.Named)
			}
			digest.Groups = append(digest.Groups, group)
		}
		if len(digest.Groups) > 0 {
			digests = append(digests, digest)
		}
	}
	return digests, nil
}

func (d Due) rowsOf(notice Notice, codes ...incident.Code) *gorm.DB {
	return d.Tx.Model(&row{}).Where("aviso = ? AND "+topic+" IN ? AND avisarEn <= ? AND silenciadaHasta <= ?", notice, codes, d.now, d.now)
}

// settle takes many codes a statement: the front desk may make up one for each report.
func (d Due) settle() error {
	codes := map[Notice][]incident.Code{}
	for _, owed := range d.debts {
		codes[owed.Notice] = append(codes[owed.Notice], owed.Code)
	}
	for notice, all := range codes {
		for some := range slices.Chunk(all, chunk) {
			if err := d.rowsOf(notice, some...).Select("aviso", "avisadaEn").Updates(row{ToldAt: d.now}).Error; err != nil {
				return fmt.Errorf("note what was told: %w", err)
			}
		}
	}
	return nil
}
