package console_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

var screenshots = flag.String("screenshots", "", "save pictures of each page in this `folder`")

const (
	wide, phone = 1200, 360
	maxTabs     = 200
)

// browser is a headless Chromium with one tab. Its methods take CSS selectors.
type browser struct {
	t    *testing.T
	ctx  context.Context
	site *site
}

// browse starts a browser that has not signed in.
func (s *site) browse(t *testing.T) browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		dbtest.Lacking(t, "chromium")
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 8*time.Minute)
	t.Cleanup(cancel)
	// Chromium's sandbox does not start as root, nor in most containers. The proxy's certificate is its own.
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.NoSandbox, chromedp.IgnoreCertErrors, chromedp.WSURLReadTimeout(rig.Patience))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(wide, 700)))
	return browser{t, ctx, s}
}

// in gives the same browser to a subtest.
func (b browser) in(t *testing.T) browser { return browser{t, b.ctx, b.site} }

// signIn starts a new session, by keyboard.
func (b browser) signIn(password, name string) browser {
	b.t.Helper()
	if b.visit("/"); b.count("header") > 0 {
		b.follow("header button")
	}
	b.fill("[name=nombre]", name)
	b.fill("[name=clave]", password)
	require.Equal(b.t, http.StatusOK, b.load(chromedp.KeyEvent(kb.Enter)))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, rig.Patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

// load does steps that lead to another page, and returns its status.
func (b browser) load(steps ...chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, rig.Patience)
	defer cancel()
	response, err := chromedp.RunResponse(ctx, steps...)
	require.NoError(b.t, err)
	return int(response.Status)
}

func (b browser) visit(path string) int {
	b.t.Helper()
	return b.load(chromedp.Navigate(b.site.url + path))
}

// follow clicks a link or a button.
func (b browser) follow(css string) int {
	b.t.Helper()
	return b.load(chromedp.Click(b.find(css)))
}

// press is follow by keyboard.
func (b browser) press(css string) int {
	b.t.Helper()
	b.tabTo(css)
	return b.load(chromedp.KeyEvent(kb.Enter))
}

func (b browser) tabTo(css string) {
	b.t.Helper()
	b.find(css)
	for tabs := 0; !evaluate[bool](b, "document.activeElement == document.querySelector(%q)", css); tabs++ {
		require.Less(b.t, tabs, maxTabs, "Tab never reaches %s", css)
		b.do(chromedp.KeyEvent(kb.Tab))
	}
}

// followTwice is a double click at its worst: the server has had the form, and the browser sends it again.
func (b browser) followTwice(css string) int {
	b.t.Helper()
	const sendForm = `{ const button = document.querySelector(%q), form = button.form;
		[form.action, new URLSearchParams(new FormData(form, button)).toString()] }`
	b.find(css)
	form := evaluate[[]string](b, sendForm, css)
	b.aside(http.MethodPost, strings.TrimPrefix(form[0], b.site.url), form[1], b.cookie())
	return b.follow(css)
}

// cookie is the session's.
func (b browser) cookie() *network.Cookie {
	b.t.Helper()
	cookies := call(b, network.GetCookies, network.GetCookiesParams{}).Cookies
	require.Len(b.t, cookies, 1)
	return cookies[0]
}

// aside makes a request outside the browser, and returns its status.
func (b browser) aside(method, path, form string, session *network.Cookie) int {
	b.t.Helper()
	return b.asideReply(method, path, form, session).Status
}

func (b browser) asideReply(method, path, form string, session *network.Cookie) rig.Reply {
	b.t.Helper()
	request := rig.Client{URL: b.site.direct}.Request(b.t, method, path, form)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.AddCookie(&http.Cookie{Name: session.Name, Value: session.Value})
	return rig.Send(b.t, request)
}

// fill replaces a field's text, or picks a list's value, and leaves the focus there.
func (b browser) fill(css, value string) {
	b.t.Helper()
	b.do(chromedp.Focus(b.find(css)))
	require.Equal(b.t, value, evaluate[string](b, "document.activeElement.value = %q; document.activeElement.value", value))
}

// find fails at once if the page lacks an element: chromedp would wait for it.
func (b browser) find(css string) chromedp.CSS {
	b.t.Helper()
	if b.count(css) == 0 {
		require.Fail(b.t, "no "+css, evaluate[string](b, "location.href + '\\n' + document.body.innerText"))
	}
	return chromedp.CSS(css)
}

func evaluate[T any](b browser, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	require.NoError(b.t, err)
	return value
}

// text is what a person reads in the first such element, on one line.
func (b browser) text(css string) string {
	b.t.Helper()
	b.find(css)
	return b.texts(css)[0]
}

func (b browser) texts(css string) []string {
	b.t.Helper()
	all := evaluate[[]string](b, "[...document.querySelectorAll(%q)].map(e => e.innerText ?? e.textContent)", css)
	for i, each := range all {
		all[i] = strings.Join(strings.Fields(each), " ")
	}
	return all
}

func (b browser) count(css string) int {
	b.t.Helper()
	return evaluate[int](b, "document.querySelectorAll(%q).length", css)
}

// address is the page's path and query.
func (b browser) address() string {
	b.t.Helper()
	return evaluate[string](b, "location.pathname + location.search")
}

// await visits a page until it says a text.
func (b browser) await(path, text string) {
	b.t.Helper()
	rig.Await(b.t, path+" to say "+text, func() bool {
		b.visit(path)
		return strings.Contains(b.text("body"), text)
	})
}

// resize sets the window's width, for the pages that follow too.
func (b browser) resize(width int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 700))
}

// fits requires that the page needs no sideways scrolling, on a phone or on a desk, and takes its pictures.
func (b browser) fits(name string) {
	b.t.Helper()
	defer b.resize(evaluate[int64](b, "innerWidth"))
	for _, width := range []int64{phone, wide} {
		b.resize(width)
		if *screenshots != "" {
			b.photograph(fmt.Sprintf("%s-%d", name, width), "dark")
			b.photograph(fmt.Sprintf("%s-%d", name, width), "light")
		}
		require.LessOrEqual(b.t, evaluate[int64](b, "document.documentElement.scrollWidth"), width, name)
	}
}

func (b browser) photograph(name, scheme string) {
	b.t.Helper()
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	require.NoError(b.t, err)
	require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), picture, 0o644))
}

func call[Params, Result any](b browser, command cdp.Command[Params, Result], params Params) (result Result) {
	b.t.Helper()
	b.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) (err error) {
		result, err = cdp.Call(ctx, target, command, params)
		return err
	}))
	return result
}
