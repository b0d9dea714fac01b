package members

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
)

const insertBatch = 500

// Summary counts what an import does.
type Summary struct {
	Added     int `json:"added"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
}

type row struct {
	ID     int     `gorm:"column:idMembresia;->"`
	Number string  `gorm:"column:membresiaNo"`
	Name   *string `gorm:"column:membresiaNombre"`
	Email  *string `gorm:"column:membresiaCorreo"`
	State  string  `gorm:"column:membresiaEstado"`
}

func (row) TableName() string { return portal.Members }

// Import adds and updates members, all or nothing. It removes nobody, and what the file leaves empty stays as it is.
func Import(ctx context.Context, db *database.DB, entries []Entry, dryRun bool) (summary Summary, err error) {
	transact := db.Write
	if dryRun {
		transact = db.Snapshot
	}
	err = transact(ctx, func(tx *database.Tx) error {
		added, updated, err := compare(tx, entries)
		summary = Summary{len(added), len(updated), len(entries) - len(added) - len(updated)}
		if err != nil || dryRun {
			return err
		}
		return write(tx, added, updated)
	})
	return summary, err
}

func compare(tx *database.Tx, entries []Entry) (added, updated []row, err error) {
	var rows []row
	if err := tx.Find(&rows).Error; err != nil {
		return nil, nil, fmt.Errorf("read members: %w", err)
	}
	stored := make(map[string]row, len(rows))
	for _, member := range rows {
		stored[collationKey(member.Number)] = member
	}
	var problems RowsError
	padded := unlistedWithZeros(stored, entries)
	for _, entry := range entries {
		before, known := stored[collationKey(entry.Number)]
		switch after := before.with(entry); {
		case !known && !entry.Exact && padded[entry.Number] != "":
			problems.addf(entry.Line, "membresiaNo %q looks like member %q without its zeros: format the column as Text and type it again, "+
				"or list both if they are two members", entry.Number, padded[entry.Number])
		case !known:
			added = append(added, after)
		case !strings.EqualFold(strings.TrimRight(before.Number, " "), entry.Number):
			problems.addf(entry.Line, "membresiaNo %q differs from member %q only in its accents: write it as the portal has it", entry.Number, before.Number)
		case after != before:
			updated = append(updated, after)
		}
	}
	if problems != nil {
		return nil, nil, problems
	}
	return added, updated, nil
}

// unlistedWithZeros gives the stored numbers that the file lacks, by what a spreadsheet makes of them: 7 for 007.
func unlistedWithZeros(stored map[string]row, entries []Entry) map[string]string {
	listed := make(map[string]bool, len(entries))
	for _, entry := range entries {
		listed[entry.Number] = true
	}
	padded := map[string]string{}
	for number := range stored {
		if bare := strings.TrimLeft(number, "0"); bare != number && !listed[number] && strings.Trim(number, "0123456789") == "" {
			padded[bare] = number
		}
	}
	return padded
}

func (r row) with(entry Entry) row {
	r.Number, r.State = cmp.Or(r.Number, entry.Number), cmp.Or(entry.State, r.State, active)
	r.Name, r.Email = replace(r.Name, entry.Name), replace(r.Email, entry.Email)
	return r
}

// replace keeps the stored pointer unless the value changes, so that rows compare with ==.
func replace(stored *string, given string) *string {
	if given == "" || stored != nil && *stored == given {
		return stored
	}
	return &given
}

func write(tx *database.Tx, added, updated []row) error {
	for _, member := range updated {
		err := tx.Select("Name", "Email", "State").Where("idMembresia = ?", member.ID).Updates(&member).Error
		if err != nil {
			return fmt.Errorf("update member %q: %w", member.Number, err)
		}
	}
	if err := tx.CreateInBatches(added, insertBatch).Error; err != nil {
		return fmt.Errorf("add members: %w", err)
	}
	return nil
}
