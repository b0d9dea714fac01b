package keys

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/settings"
)

// Denials is the state file that keeps revocations and suspensions, so that no restore of the database undoes one.
// Each line is an id, a count of changes, and whether it is denied. Lines are only appended, so processes can share it.
type Denials struct{ path string }

// DenialsIn returns the file in the state folder.
func DenialsIn(state settings.State) Denials {
	return Denials{filepath.Join(state.Folder(), "claves-denegadas")}
}

type denial struct {
	changes int
	denied  bool
}

// Enforce gives keys the denials that only the file has, and the file those that only keys have.
// It returns the keys that it changed, even with an error.
func (d Denials) Enforce(keys []Key) (mended []Key, err error) {
	text, err := os.ReadFile(d.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	known, news := map[string]denial{}, ""
	for line := range strings.Lines(string(text)) {
		var id string
		var kept denial
		if _, torn := fmt.Sscan(line, &id, &kept.changes, &kept.denied); torn == nil && kept.changes >= known[id].changes {
			known[id] = kept
		}
	}
	// settle tells whether the file's is the later word.
	settle := func(id string, stored denial) bool {
		if known[id].changes <= stored.changes && known[id] != stored {
			known[id], news = stored, news+fmt.Sprintln(id, stored.changes, stored.denied)
		}
		return known[id] != stored
	}
	for i := range keys {
		key, revocation := &keys[i], denial{}
		if key.Revoked {
			revocation = denial{1, true}
		}
		unrevoked, undone := settle(key.ID, revocation), settle(key.IntegrationID, denial{key.changes, key.Suspended})
		if owner := known[key.IntegrationID]; unrevoked || undone {
			key.Revoked, key.Suspended, key.changes = known[key.ID].denied, owner.denied, owner.changes
			mended = append(mended, *key)
		}
	}
	return mended, errors.Join(err, d.append(news))
}

// append opens the file even with nothing to add, so that one that cannot be written is known before it is needed.
func (d Denials) append(lines string) error {
	if err := os.MkdirAll(filepath.Dir(d.path), 0o750); err != nil {
		return err
	}
	file, err := os.OpenFile(d.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o640)
	if err != nil {
		return err
	}
	if lines != "" {
		if _, err = file.WriteString("\n" + lines); err == nil { // the last line may be torn
			err = file.Sync()
		}
	}
	return errors.Join(err, file.Close())
}

// Note is for a command, which may run while the gateway is stopped. It adds to the gateway's file if that is
// here, and never makes one, which the gateway's own user could not write.
func (d Denials) Note(ctx context.Context, db *database.DB) error {
	if _, err := os.Stat(d.path); err != nil {
		return nil //nolint:nilerr // the gateway notes it at its next reading
	}
	keys, err := List(ctx, db)
	if err == nil {
		_, err = d.Enforce(keys)
	}
	return err
}

// restore stores again what a restore took from keys.
func restore(ctx context.Context, db *database.DB, mended []Key, now time.Time) error {
	return db.Write(ctx, func(tx *database.Tx) (err error) {
		for _, key := range mended {
			if key.Revoked {
				err = tx.Model(&keyRow{ID: key.ID}).Where("revocada = ''").Update("revocada", stamp(now)).Error
			}
			if err == nil {
				err = tx.Exec("UPDATE espejo_integraciones SET suspendida = ?, cambios = ? WHERE id = ? AND cambios < ?", key.Suspended, key.changes, key.IntegrationID, key.changes).Error
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
