package console

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/settings"
)

const (
	sessionLife = 12 * time.Hour
	exitTimeout = 3 * time.Second
)

// role is what a password opens. Each opens all that those before it do.
type role int

const (
	nobody role = iota
	reception
	cashier
	admin
)

var roleNames = map[role]string{reception: "recepción", cashier: "caja", admin: "sistemas"}

// logins names the passwords that open what needs the role.
func (r role) logins() string {
	if r == cashier {
		return "la contraseña de caja o la de sistemas"
	}
	return "la contraseña de " + roleNames[r]
}

// Passwords open the console. With none it stays shut.
type Passwords struct{ Admin, Cashier, Reception settings.Secret }

func (p Passwords) of(r role) settings.Secret {
	return map[role]settings.Secret{reception: p.Reception, cashier: p.Cashier, admin: p.Admin}[r]
}

// person is who is signed in. The cookie carries it, signed with a random key and the role's password: so a guess
// at a cookie tests no password, and a new password ends it.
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
	desk := roleNames[p.Role]
	if p.Name == "" {
		return desk
	}
	return p.Name + " (" + desk + ")"
}

// cookieKeys sign cookies. Every copy of the monitor honours the shared one. This process's own serves until
// that has been read, so that signing in needs no database.
type cookieKeys struct {
	once   sync.Once
	own    string
	shared atomic.Pointer[string]
}

// all gives the key to sign with first.
func (k *cookieKeys) all() []string {
	k.once.Do(func() { k.own = rand.Text() })
	if shared := k.shared.Load(); shared != nil {
		return []string{*shared, k.own}
	}
	return []string{k.own}
}

type sharedKey struct {
	ID  int    `gorm:"column:id;primaryKey;autoIncrement:false"`
	Key string `gorm:"column:clave"`
}

func (sharedKey) TableName() string { return "espejo_consola_clave" }

// ShareKey reads the cookies' key, which the first copy to start makes.
func (c *Console) ShareKey(ctx context.Context) error {
	var stored sharedKey
	err := c.DB.Read(ctx).Find(&stored, 1).Error
	if err == nil && stored.Key == "" {
		err = c.DB.Write(ctx, func(tx *database.Tx) error {
			return tx.Attrs(sharedKey{Key: rand.Text()}).FirstOrCreate(&stored, sharedKey{ID: 1}).Error
		})
	}
	if err != nil {
		return fmt.Errorf("read the console's key: %w", err)
	}
	c.keys.shared.Store(&stored.Key)
	return nil
}

func (c *Console) seal(signedIn person) (string, error) {
	claims, err := json.Marshal(signedIn)
	return c.sign(c.keys.all()[0], signedIn.Role, claims), err
}

func (c *Console) sign(key string, r role, claims []byte) string {
	mac := hmac.New(sha256.New, []byte(key))
	fmt.Fprintf(mac, "%q", string(c.Passwords.of(r)))
	mac.Write(claims)
	return base64.RawURLEncoding.EncodeToString(claims) + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// unseal returns the person of a cookie that is genuine and has not expired.
func (c *Console) unseal(cookie string, now time.Time) (signedIn person, genuine bool) {
	encoded, _, _ := strings.Cut(cookie, ".")
	claims, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || json.Unmarshal(claims, &signedIn) != nil || c.Passwords.of(signedIn.Role) == "" {
		return person{}, false
	}
	return signedIn, now.UnixMilli() < signedIn.Until && slices.ContainsFunc(c.keys.all(), func(key string) bool {
		return hmac.Equal([]byte(cookie), []byte(c.sign(key, signedIn.Role, claims)))
	})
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
