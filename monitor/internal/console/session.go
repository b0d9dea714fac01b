package console

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/settings"
)

const (
	sessionLife = 12 * time.Hour
	// exitTimeout leaves the first screen its time while the database hangs.
	exitTimeout = 3 * time.Second
)

// role is what a password opens. Each opens all that those before it do.
type role int

const (
	nobody role = iota
	reception
	admin
)

// Passwords open the console. With neither it stays shut.
type Passwords struct{ Admin, Reception settings.Secret }

func (p Passwords) of(r role) settings.Secret {
	return map[role]settings.Secret{reception: p.Reception, admin: p.Admin}[r]
}

// person is who is signed in. The cookie carries it, signed with the role's password: so every copy of
// the monitor honours it, signing in needs no database, and a new password ends it.
type person struct {
	Session string `json:"sesion"`
	Role    role   `json:"rol"`
	// Name is what they typed when they signed in, if anything.
	Name  string `json:"nombre"`
	Until int64  `json:"hasta"`
}

type personKey struct{}

func personOf(r *http.Request) person {
	signedIn, _ := r.Context().Value(personKey{}).(person)
	return signedIn
}

// Admin tells whether the person may repair, silence and discard.
func (p person) Admin() bool { return p.Role == admin }

// Actor names the person in a reservation's history and in the log.
func (p person) Actor() string {
	desk := "recepción"
	if p.Admin() {
		desk = "sistemas"
	}
	if p.Name == "" {
		return desk
	}
	return p.Name + " (" + desk + ")"
}

func (p Passwords) seal(signedIn person) (string, error) {
	claims, err := json.Marshal(signedIn)
	return p.sign(signedIn.Role, claims), err
}

func (p Passwords) sign(r role, claims []byte) string {
	mac := hmac.New(sha256.New, []byte(p.of(r)))
	mac.Write([]byte(cookieName))
	mac.Write(claims)
	return base64.RawURLEncoding.EncodeToString(claims) + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// open returns the person of a cookie that is genuine and has not expired.
func (p Passwords) open(cookie string, now time.Time) (signedIn person, genuine bool) {
	encoded, _, _ := strings.Cut(cookie, ".")
	claims, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || json.Unmarshal(claims, &signedIn) != nil || p.of(signedIn.Role) == "" {
		return person{}, false
	}
	return signedIn, now.UnixMilli() < signedIn.Until && hmac.Equal([]byte(cookie), []byte(p.sign(signedIn.Role, claims)))
}

// exit is a session that was ended before its time.
type exit struct {
	Session string `gorm:"column:sesion;primaryKey"`
	Until   int64  `gorm:"column:hasta"`
}

func (exit) TableName() string { return "espejo_consola_salidas" }

// exits are those that this process has seen, by session. They hold here even while the database is down.
type exits struct{ seen, unsaved sync.Map }

func (c *Console) endSession(ctx context.Context, leaving person) error {
	c.exits.seen.Store(leaving.Session, true)
	time.AfterFunc(sessionLife, func() { c.exits.seen.Delete(leaving.Session) })
	c.exits.unsaved.Store(exit{leaving.Session, leaving.Until}, true)
	return c.SaveExits(ctx)
}

// SaveExits tells the other copies of the sessions that ended here. With none to tell, it costs nothing.
func (c *Console) SaveExits(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, exitTimeout)
	defer cancel()
	for key := range c.exits.unsaved.Range {
		ended := key.(exit)
		err := c.DB.Write(ctx, func(tx *database.Tx) error {
			return tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&ended).Error
		})
		if err != nil {
			return fmt.Errorf("store the end of a session: %w", err)
		}
		c.exits.unsaved.Delete(key)
	}
	return nil
}

func (c *Console) sessionEnded(ctx context.Context, session string) (bool, error) {
	if _, seen := c.exits.seen.Load(session); seen {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, exitTimeout)
	defer cancel()
	found := c.DB.Read(ctx).Find(&exit{}, "sesion = ?", session)
	return found.RowsAffected > 0, found.Error
}
