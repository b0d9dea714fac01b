package keys

import (
	"context"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/settings"
)

type integration struct {
	ID        string `gorm:"column:id"`
	Name      string `gorm:"column:nombre"`
	Suspended bool   `gorm:"column:suspendida"`
	Changes   int    `gorm:"column:cambios"`
}

func (integration) TableName() string { return "espejo_integraciones" }

// keyRow is a Key as stored. Its lists are separated by commas, and Revoked is a time or empty.
type keyRow struct {
	ID            string `gorm:"column:id"`
	IntegrationID string `gorm:"column:integracion"`
	Hash          string `gorm:"column:hash"`
	Public        bool   `gorm:"column:publica"`
	Scopes        string `gorm:"column:scopes"`
	Origins       string `gorm:"column:origenes"`
	Created       string `gorm:"column:creada"`
	Revoked       string `gorm:"column:revocada"`
	Integration   *integration
}

func (keyRow) TableName() string { return "espejo_claves" }

// Create stores key, and its integration if that is new. It returns the secret, which is kept nowhere.
func Create(ctx context.Context, db *database.DB, key *Key, now time.Time) (secret string, err error) {
	if secret = "sk_"; key.Public {
		secret = "pk_"
	}
	secret += randomHex(24)
	key.ID, key.Created, key.hash = "key_"+randomHex(6), stamp(now), hashOf(secret)

	err = db.Write(ctx, func(tx *database.Tx) error {
		// Of two that make an integration at once, one is run again.
		var owner integration
		if err := tx.Where("nombre = ?", key.Integration).Attrs(integration{ID: randomHex(16), Name: key.Integration}).FirstOrCreate(&owner).Error; err != nil {
			return err
		}
		key.IntegrationID, key.Suspended = owner.ID, owner.Suspended
		return tx.Create(&keyRow{
			ID: key.ID, IntegrationID: owner.ID, Hash: key.hash, Public: key.Public,
			Scopes: join(key.Scopes), Origins: join(key.Origins), Created: key.Created,
		}).Error
	})
	if err != nil {
		return "", fmt.Errorf("store the key: %w", err)
	}
	return secret, nil
}

// List gives every key, revoked ones too, by integration and age.
func List(ctx context.Context, db *database.DB) ([]Key, error) {
	var rows []keyRow
	if err := db.Read(ctx).InnerJoins("Integration").Order("nombre, creada, espejo_claves.id").Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("read the keys: %w", err)
	}
	keys := make([]Key, len(rows))
	for i, row := range rows {
		keys[i] = Key{
			ID: row.ID, Integration: row.Integration.Name, IntegrationID: row.IntegrationID, Public: row.Public, hash: row.Hash,
			Origins: settings.Split(row.Origins), Created: row.Created, Revoked: row.Revoked != "", Suspended: row.Integration.Suspended,
			changes: row.Integration.Changes,
		}
		for _, scope := range settings.Split(row.Scopes) {
			keys[i].Scopes = append(keys[i].Scopes, Scope(scope))
		}
	}
	return keys, nil
}

// Revoke ends a key for good, and tells whether there is such a key. It may be repeated.
func Revoke(ctx context.Context, db *database.DB, id string, now time.Time) (found bool, err error) {
	err = db.Write(ctx, func(tx *database.Tx) error {
		var key keyRow
		read := tx.Find(&key, "id = ?", id)
		if found = read.RowsAffected > 0; !found {
			return read.Error
		}
		return tx.Model(&key).Where("revocada = ''").Update("revocada", stamp(now)).Error
	})
	return found, err
}

// Suspend stops or resumes all the keys of an integration, and gives its id, which is empty if there is none of that name.
func Suspend(ctx context.Context, db *database.DB, name string, suspended bool) (id string, err error) {
	err = db.Write(ctx, func(tx *database.Tx) error {
		var named integration
		read := tx.Find(&named, "nombre = ?", name)
		if id = named.ID; id == "" {
			return read.Error
		}
		return tx.Exec("UPDATE espejo_integraciones SET suspendida = ?, cambios = cambios + 1 WHERE id = ?", suspended, named.ID).Error
	})
	return id, err
}

func stamp(now time.Time) string { return now.UTC().Format(time.RFC3339) }
