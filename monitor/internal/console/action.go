package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/database"
)

const (
	actionTimeout = 30 * time.Second
	twinPoll      = 100 * time.Millisecond
	// doneParameter names, in an address, the deed whose outcome the frame shows.
	doneParameter = "hecho"
)

// action does what a form asks. An error means that it did nothing, unless it wraps errUnknownFate.
type action func(*http.Request) (outcome, error)

// outcome is what the person is told, at the top of the page that comes next.
type outcome struct {
	Text string
	// Caution shows it in amber: the action ran, but not all came of it that was asked.
	Caution bool
	Next    string
}

var errUnknownFate = errors.New("the action may or may not have been done")

const unknownFate = "No se sabe si el cambio se hizo. Revise cómo quedó antes de repetirlo."

// deed is one submitted form, and its outcome.
type deed struct {
	Key string `gorm:"column:clave;primaryKey"`
	At  int64  `gorm:"column:hechaEn"`
	// Tone is the style's class. It is empty while the action runs.
	Tone string `gorm:"column:tono"`
	Text string `gorm:"column:resultado"`
	Next string `gorm:"column:destino"`
}

func (deed) TableName() string { return "espejo_consola_acciones" }

// act runs an action once for each form that holds {{template "once"}}, however often it is sent and to
// whichever copy of the monitor. Each sending is told the outcome of the first.
func (c *Console) act(do action) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if r.ParseForm() != nil {
			return errBadForm
		}
		// A second click cancels the first request, whose work must still end and be noted.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), actionTimeout)
		defer cancel()
		form := fmt.Appendf(nil, "%q %q %q %q", personOf(r).Session, r.URL.Path, r.Form.Encode(), cmp.Or(r.PostFormValue("envio"), rand.Text()))
		done, mine, err := c.claim(ctx, fmt.Sprintf("%x", sha256.Sum256(form))[:32])
		if err == nil && mine {
			err = c.perform(r.WithContext(ctx), do, &done)
		}
		if err != nil {
			return err
		}
		return redirect(w, r, withParameter(done.Next, doneParameter, done.Key))
	}
}

// claim makes a form this request's to perform, or waits for the outcome of the request that was first.
func (c *Console) claim(ctx context.Context, key string) (found deed, mine bool, err error) {
	for waited := false; ; waited = true {
		err := c.DB.Write(ctx, func(tx *database.Tx) error {
			found = deed{Key: key, At: c.Clock.Now().UnixMilli()}
			first := tx.Find(&found)
			if mine = first.RowsAffected == 0; first.Error != nil || !mine {
				return first.Error
			}
			return tx.Create(&found).Error
		})
		switch {
		case err != nil && waited:
			return found, false, refusal{http.StatusServiceUnavailable, unknownFate}
		case err != nil, mine, found.Tone != "":
			return found, mine, err
		}
		time.Sleep(twinPoll)
	}
}

func (c *Console) perform(r *http.Request, do action, done *deed) error {
	result, err := do(r)
	if errors.Is(err, errUnknownFate) || errors.Is(err, database.ErrCommitUnknown) {
		c.Log.Warn("console action lost", zap.String("route", r.Pattern), zap.Error(err))
		current, _ := sectionOf(r.URL.Path)
		result, err = outcome{Text: unknownFate, Caution: true, Next: backOf(r, current.Path)}, nil
	}
	done.Tone, done.Text, done.Next = "bien", result.Text, cmp.Or(result.Next, "/")
	if result.Caution {
		done.Tone = "ojo"
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), pageTimeout)
	defer cancel()
	noting := c.DB.Write(ctx, func(tx *database.Tx) error {
		if err != nil {
			return tx.Delete(done).Error // nothing was done, so the form may be sent again
		}
		return tx.Updates(done).Error
	})
	if err != nil {
		return err
	}
	c.Log.Info("console action", zap.String("by", personOf(r).Actor()), zap.String("page", r.URL.Path),
		zap.String("action", r.PostFormValue("accion")), zap.String("from", r.RemoteAddr), zap.Error(noting))
	if noting != nil { // the next page could not tell the outcome
		return refusal{http.StatusOK, result.Text}
	}
	return nil
}

// lastDeed is nil unless the address names an action that has ended.
func (c *Console) lastDeed(r *http.Request) *deed {
	var done deed
	key := r.URL.Query().Get(doneParameter)
	if key == "" || c.DB.Read(r.Context()).Find(&done, "clave = ?", key).Error != nil || done.Text == "" {
		return nil
	}
	return &done
}
