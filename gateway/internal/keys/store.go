package keys

import (
	"context"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/settings"
)

// Create stores key, and its integration if that is new. It returns the secret, which is kept nowhere.
func Create(ctx context.Context, db *database.DB, key *Key, now time.Time) (secret string, err error) {
	if secret = "sk_"; key.Public {
		secret = "pk_"
	}
	secret += randomHex(24)
	key.ID, key.Created, key.hash = "key_"+randomHex(6), stamp(now), hashOf(secret)

	err = db.Write(ctx, func(tx *database.Tx) error {
		if err := joinIntegration(tx, key); err != nil {
			return err
		}
		return tx.Exec(`INSERT INTO espejo_claves (id, integracion, hash, publica, scopes, origenes, creada)
			VALUES (?, ?, ?, ?, ?, ?, ?)`,
			key.ID, key.IntegrationID, key.hash, key.Public, join(key.Scopes), join(key.Origins), key.Created).Error
	})
	if err != nil {
		return "", fmt.Errorf("store the key: %w", err)
	}
	return secret, nil
}

// joinIntegration finds the key's integration or makes it. Of two that make it at once, one is run again.
func joinIntegration(tx *database.Tx, key *Key) error {
	var found struct {
		ID         string
		Suspendida bool
	}
	if err := tx.Raw("SELECT id, suspendida FROM espejo_integraciones WHERE nombre = ?", key.Integration).Scan(&found).Error; err != nil {
		return err
	}
	if key.IntegrationID, key.Suspended = found.ID, found.Suspendida; found.ID != "" {
		return nil
	}
	key.IntegrationID = randomHex(16)
	return tx.Exec("INSERT INTO espejo_integraciones (id, nombre) VALUES (?, ?)", key.IntegrationID, key.Integration).Error
}

// List gives every key, revoked ones too, by integration and age.
func List(ctx context.Context, db *database.DB) ([]Key, error) {
	var rows []struct {
		ID, Integracion, Nombre, Hash, Scopes, Origenes, Creada, Revocada string
		Publica, Suspendida                                               bool
	}
	err := db.Read(ctx).Raw(`SELECT c.id, c.integracion, i.nombre, c.hash, c.scopes, c.origenes, c.creada, c.revocada,
			c.publica, i.suspendida
		FROM espejo_claves c JOIN espejo_integraciones i ON i.id = c.integracion ORDER BY i.nombre, c.creada, c.id`).Scan(&rows).Error
	if err != nil {
		return nil, fmt.Errorf("read the keys: %w", err)
	}
	keys := make([]Key, len(rows))
	for i, row := range rows {
		keys[i] = Key{
			ID: row.ID, Integration: row.Nombre, IntegrationID: row.Integracion, Public: row.Publica,
			Origins: settings.Split(row.Origenes), Created: row.Creada,
			Revoked: row.Revocada != "", Suspended: row.Suspendida, hash: row.Hash,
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
		if err := tx.Exec("UPDATE espejo_claves SET revocada = ? WHERE id = ? AND revocada = ''", stamp(now), id).Error; err != nil {
			return err
		}
		return tx.Raw("SELECT COUNT(*) FROM espejo_claves WHERE id = ?", id).Scan(&found).Error
	})
	return found, err
}

// Suspend stops or resumes all the keys of an integration, and tells whether there is one of that name.
func Suspend(ctx context.Context, db *database.DB, name string, suspended bool) (found bool, err error) {
	err = db.Write(ctx, func(tx *database.Tx) error {
		if err := tx.Exec("UPDATE espejo_integraciones SET suspendida = ? WHERE nombre = ?", suspended, name).Error; err != nil {
			return err
		}
		return tx.Raw("SELECT COUNT(*) FROM espejo_integraciones WHERE nombre = ?", name).Scan(&found).Error
	})
	return found, err
}

func stamp(now time.Time) string { return now.UTC().Format(time.RFC3339) }
