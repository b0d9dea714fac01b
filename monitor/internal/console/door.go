package console

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"go.uber.org/zap"
	"golang.org/x/time/rate"
)

const (
	cookieName = "espejo_consola"
	maxName    = 40
	// After maxGuesses wrong passwords, from anyone, there is one try a guessPause. Open sessions go on.
	maxGuesses = 10
	guessPause = 5 * time.Second
	quickCheck = 600 * time.Millisecond
)

var (
	errShut = refusal{http.StatusForbidden, "La consola está cerrada. Para abrirla, defina ADMIN_PASSWORD y reinicie el monitor."}
)

// door lets in those who know a password.
type door struct {
	*Console
	mu      sync.Mutex
	guesses *rate.Limiter
}

func newDoor(console *Console) *door {
	return &door{Console: console, guesses: rate.NewLimiter(rate.Every(guessPause), maxGuesses)}
}

type loginView struct{ Next, Name, Problem string }

func showLogin(w http.ResponseWriter, r *http.Request, status int, view loginView) error {
	return render(w, r, status, frame{Title: "Entrar"}, "login.html", view)
}

func (d *door) guard(wanted route) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if d.Passwords == (Passwords{}) {
			return errShut
		}
		signedIn, genuine := d.bearer(r)
		if !genuine {
			return askToEnter(w, r)
		}
		checking := r.Context()
		if wanted.pattern == firstScreen { // it must open while the database hangs
			var cancel context.CancelFunc
			checking, cancel = context.WithTimeout(checking, quickCheck)
			defer cancel()
		}
		ended, err := d.sessionEnded(checking, signedIn.Session)
		if ended {
			return askToEnter(w, r)
		}
		r = r.WithContext(context.WithValue(r.Context(), personKey{}, signedIn))
		switch {
		case signedIn.Role < wanted.needs:
			err = refusal{http.StatusForbidden, "Esta parte de la consola se abre con " + wanted.needs.logins() + ", y no se hizo nada."}
		case err == nil, wanted.pattern == firstScreen: // which names no member
			err = wanted.serve(w, r)
		default:
			err = errDatabase
		}
		if err != nil {
			d.refuse(w, r, err)
		}
		return nil
	}
}

func askToEnter(w http.ResponseWriter, r *http.Request) error {
	if r.Method == http.MethodPost {
		return showLogin(w, r, http.StatusUnauthorized, loginView{Next: backOf(r, here(r)), Problem: "La sesión terminó, y no se hizo el cambio."})
	}
	return showLogin(w, r, http.StatusUnauthorized, loginView{Next: here(r)})
}

func (d *door) bearer(r *http.Request) (signedIn person, genuine bool) {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return person{}, false
	}
	return d.unseal(cookie.Value, d.Clock.Now())
}

func (d *door) enter(w http.ResponseWriter, r *http.Request) error {
	if d.Passwords == (Passwords{}) {
		return errShut
	}
	words := strings.FieldsFunc(r.PostFormValue("nombre"), func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsPrint(c) })
	view := loginView{Next: cmp.Or(ownPage(r.PostFormValue("destino")), "/"), Name: strings.Join(words, " ")}
	if utf8.RuneCountInString(view.Name) > maxName {
		view.Problem = fmt.Sprintf("El nombre puede tener hasta %d caracteres.", maxName)
		return showLogin(w, r, http.StatusBadRequest, view)
	}
	opened, refused := d.try(r.PostFormValue("clave"))
	if opened == nobody {
		d.Log.Warn("console login refused", zap.String("from", r.RemoteAddr))
		view.Problem = refused.Text
		return showLogin(w, r, refused.status, view)
	}
	cookie, err := d.seal(person{Session: rand.Text(), Role: opened, Name: view.Name, Until: d.Clock.Now().Add(sessionLife).UnixMilli()})
	if err != nil {
		return err
	}
	setSession(w, r, cookie, int(sessionLife.Seconds()))
	return redirect(w, r, view.Next)
}

// try holds a lock, so that guesses made at once are counted too.
func (d *door) try(password string) (role, refusal) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.Clock.Now()
	if d.guesses.TokensAt(now) < 1 {
		return nobody, refusal{http.StatusTooManyRequests, "Hubo demasiados intentos. Espere unos segundos."}
	}
	given := sha256.Sum256([]byte(password))
	for _, each := range []role{reception, cashier, admin} {
		if wanted := sha256.Sum256([]byte(d.Passwords.of(each))); password != "" && hmac.Equal(given[:], wanted[:]) {
			return each, refusal{}
		}
	}
	d.guesses.AllowN(now, 1)
	return nobody, refusal{http.StatusUnauthorized, "La contraseña no es correcta."}
}

func (d *door) leave(w http.ResponseWriter, r *http.Request) error {
	setSession(w, r, "", -1)
	if leaving, genuine := d.bearer(r); genuine {
		if err := d.endSession(context.WithoutCancel(r.Context()), leaving); err != nil {
			d.Log.Warn("console exit not stored yet", zap.Error(err))
			return showLogin(w, r, http.StatusUnauthorized, loginView{
				Problem: "La sesión terminó aquí, pero el monitor no puede escribir en su base de datos. Lo anotará en cuanto pueda.",
			})
		}
	}
	return goHome(w, r)
}

func setSession(w http.ResponseWriter, r *http.Request, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// Behind a proxy that ends TLS. Believing either header wrongly only makes the cookie stricter.
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https:") || strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https"),
	})
}
