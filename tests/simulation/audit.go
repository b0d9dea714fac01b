package simulation

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

const (
	consolePassword = "the simulation's console"
	// sweepTime is ample for the sweep with which a copy starts. It is less than the 30 s after which a frozen agent turns Estado red too.
	sweepTime = 20 * time.Second
)

var verdictClass = regexp.MustCompile(`(?s)id="veredicto" class="(\w+)".*?</section>`)

// audit puts Estado through two lasting faults, one at a time. Among the others it would be red for their sake.
func (d *realDesk) audit(ctx context.Context, dice *rand.Rand, settle func() bool) bool {
	// A copy that the agent has not called since its faults would report its routes as failing for ten minutes.
	for _, n := range d.cluster.services() {
		n.Restart(d.t, nil)
	}
	look := d.signIn()
	d.spell(ctx, look, "a row had drifted and a sweep ran", sweepTime, func() (mend func()) {
		sweeper := d.cluster.node(rig.Reservaciones + "-1") // the monitor probes the other copy
		d.signalAgents(syscall.SIGSTOP)                     // or they might mend it unseen
		require.True(d.t, succeeds(ctx, d.cluster.sql, portalEdits[0]))
		sweeper.Restart(d.t, nil)
		return func() { d.signalAgents(syscall.SIGCONT) }
	})
	if !settle() {
		return false
	}
	cause, spoil := "no request of the desk's arrived", func(*http.Request) { panic(http.ErrAbortHandler) }
	if percent(dice, 30) {
		cause, spoil = "every request of the desk's was refused", func(r *http.Request) { r.Header.Set("X-Timestamp", "1") }
	}
	d.spell(ctx, look, cause, time.Minute, func() (mend func()) {
		d.sabotage.Store(&spoil)
		return func() { d.sabotage.Store(nil) }
	})
	return settle()
}

func (d *realDesk) signalAgents(signal syscall.Signal) {
	for _, agent := range d.agents {
		agent.Signal(signal)
	}
}

func (d *realDesk) spell(ctx context.Context, look func() string, cause string, grace time.Duration, begin func() (mend func())) {
	rig.Await(d.t, "Estado not to be red, since no fault is left", func() bool { return look() != check.Red })
	spell := check.Spell{Span: check.Span{Start: d.journal.now()}, Cause: cause, Grace: grace, Colours: map[time.Duration]string{}}
	mend := begin()
	for colour := ""; colour != check.Red && d.journal.now() < spell.Start+grace && sleep(ctx, time.Second); {
		colour = look()
		spell.Colours[d.journal.now()] = colour
	}
	mend()
	spell.End = d.journal.now() + callTimeout
	d.journal.with(func(h *check.History) { h.Spells = append(h.Spells, spell) })
}

// signIn returns what gives the class of Estado's verdict.
func (d *realDesk) signIn() (look func() string) {
	jar, err := cookiejar.New(nil)
	require.NoError(d.t, err)
	browser, console := &http.Client{Jar: jar, Timeout: rig.Patience}, "http://"+d.cluster.node(rig.Monitor).Settings["ADMIN_ADDR"]
	var last []byte
	d.t.Cleanup(func() {
		if d.t.Failed() {
			d.t.Logf("Estado last said: %s", last)
		}
	})
	read := func(response *http.Response, err error) string {
		require.NoError(d.t, err)
		defer response.Body.Close()
		page, err := io.ReadAll(response.Body)
		require.NoError(d.t, err)
		class := verdictClass.FindSubmatch(page)
		require.NotNil(d.t, class, "%s", page)
		last = class[0]
		return string(class[1])
	}
	read(browser.PostForm(console+"/entrar", url.Values{"clave": {consolePassword}})) //nolint:bodyclose // read closes it
	return func() string { return read(browser.Get(console)) }                        //nolint:bodyclose // likewise
}
