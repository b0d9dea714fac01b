package console

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"
)

const (
	cookieName  = "espejo_consola"
	sessionLife = 12 * time.Hour
	// After maxGuesses wrong passwords, from anyone, there is one try a guessPause. Open sessions go on.
	maxGuesses = 10
	guessPause = 5 * time.Second
)

var errShut = refusal{http.StatusForbidden, "La consola está cerrada. Para abrirla, defina ADMIN_PASSWORD y reinicie el monitor."}

// door lets in those who know the password. A session is its own expiry, signed with the password:
// every copy of the monitor honours it, it needs no database, and a new password ends it.
type door struct {
	*Console
	mu      sync.Mutex
	guesses *rate.Limiter
}

func newDoor(console *Console) *door {
	return &door{Console: console, guesses: rate.NewLimiter(rate.Every(guessPause), maxGuesses)}
}

type loginView struct{ Next, Problem string }

func (d *door) guard(serve handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		switch {
		case d.Password == "":
			return errShut
		case d.admits(r):
			return serve(w, r)
		case r.Method == http.MethodPost:
			return render(w, http.StatusUnauthorized, "login.html", loginView{r.URL.RequestURI(), "La sesión terminó, y no se hizo el cambio."})
		}
		return render(w, http.StatusUnauthorized, "login.html", loginView{Next: r.URL.RequestURI()})
	}
}

func (d *door) admits(r *http.Request) bool {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return false
	}
	expiry, _, _ := strings.Cut(cookie.Value, ".")
	until, err := strconv.ParseInt(expiry, 10, 64)
	return err == nil && d.Clock.Now().Unix() < until && hmac.Equal([]byte(cookie.Value), []byte(d.session(until)))
}

func (d *door) session(until int64) string {
	expiry := strconv.FormatInt(until, 10)
	mac := hmac.New(sha256.New, []byte(d.Password))
	mac.Write([]byte(cookieName + expiry))
	return expiry + "." + hex.EncodeToString(mac.Sum(nil))
}

func (d *door) enter(w http.ResponseWriter, r *http.Request) error {
	if d.Password == "" {
		return errShut
	}
	next := ownPage(r.PostFormValue("destino"))
	if refused, right := d.try(r.PostFormValue("clave")); !right {
		d.Log.Warn("console login refused", zap.String("from", r.RemoteAddr))
		return render(w, refused.status, "login.html", loginView{next, refused.Text})
	}
	setSession(w, r, d.session(d.Clock.Now().Add(sessionLife).Unix()), int(sessionLife.Seconds()))
	http.Redirect(w, r, next, http.StatusSeeOther)
	return nil
}

// try holds a lock, so that guesses made at once are counted too.
func (d *door) try(password string) (refused refusal, right bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.Clock.Now()
	if d.guesses.TokensAt(now) < 1 {
		return refusal{http.StatusTooManyRequests, "Hubo demasiados intentos. Espere unos segundos."}, false
	}
	given, wanted := sha256.Sum256([]byte(password)), sha256.Sum256([]byte(d.Password))
	if hmac.Equal(given[:], wanted[:]) {
		return refusal{}, true
	}
	d.guesses.AllowN(now, 1)
	return refusal{http.StatusUnauthorized, "La contraseña no es correcta."}, false
}

func (d *door) leave(w http.ResponseWriter, r *http.Request) error {
	setSession(w, r, "", -1)
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

func setSession(w http.ResponseWriter, r *http.Request, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https:"), // behind a proxy that ends TLS
	})
}

// ownPage keeps a login from leading anywhere but the console.
func ownPage(target string) string {
	page, err := url.Parse(target)
	if err != nil || !strings.HasPrefix(page.Path, "/incidencias") || strings.Contains(page.Path, "..") {
		return "/"
	}
	return (&url.URL{Path: page.Path, RawQuery: page.RawQuery}).String()
}
