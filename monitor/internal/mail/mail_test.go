package mail_test

import (
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/certtest"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/smtptest"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/mail"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

type values = map[string]string

var parcel = delivery.NewParcel("ops@example.com", notice.Message{Subject: "R4 · año", Text: "línea\n.\n" + strings.Repeat("x", 2000), HTML: "<p>ñ</p>"})

func sender(t *testing.T, server *smtptest.Server, changes values) mail.Sender {
	t.Helper()
	config, err := settings.Parse[mail.Config](settings.Source{changes, {
		"MAIL_HOST": server.Host, "MAIL_PORT": server.Port, "MAIL_USERNAME": smtptest.Username, "MAIL_PASSWORD": smtptest.Password,
		"REPLICACION_MONITOREO_CORREOS": "ops@example.com", "MAIL_CA_FILE": server.Authority,
	}})
	require.NoError(t, err)
	return mail.Sender{Config: config, Clock: clock.System(time.UTC)}
}

func TestEachKindOfConnectionWithEachLogin(t *testing.T) {
	for name, each := range map[string]struct {
		server   smtptest.Options
		settings values
	}{
		"plain":                {settings: values{"MAIL_ENCRYPTION": "none"}},
		"STARTTLS if offered":  {smtptest.Options{STARTTLS: true}, nil},
		"STARTTLS required":    {smtptest.Options{STARTTLS: true}, values{"MAIL_ENCRYPTION": "TLS"}},
		"implicit TLS":         {smtptest.Options{ImplicitTLS: true}, values{"MAIL_ENCRYPTION": "ssl"}},
		"implicit by a scheme": {smtptest.Options{ImplicitTLS: true}, values{"MAIL_SCHEME": "smtps", "MAIL_ENCRYPTION": "tls"}},
	} {
		for _, login := range []string{"", "PLAIN", "LOGIN"} {
			t.Run(name+" "+login, func(t *testing.T) {
				each.server.Logins = strings.Fields(login)
				server := smtptest.Start(t, each.server)
				require.NoError(t, sender(t, server, each.settings).Send(t.Context(), parcel))
				got := server.Mails()[0]
				received := notice.Message{Subject: got.Subject, Text: got.Text, HTML: got.HTML}
				require.Equal(t, parcel.Message, received)
				require.Equal(t, []string{smtptest.Username, parcel.To, login}, []string{got.From, got.To, got.Login})
				require.Equal(t, name != "plain", got.Encrypted)
			})
		}
	}
}

func TestAFailureNamesItsSetting(t *testing.T) {
	plain, login := smtptest.Options{}, smtptest.Options{STARTTLS: true, Logins: []string{"LOGIN"}}
	for want, each := range map[string]struct {
		server   smtptest.Options
		settings values
	}{
		"does not offer STARTTLS, which MAIL_ENCRYPTION=tls or require_tls": {plain, values{"MAIL_ENCRYPTION": "tls"}},
		"does not start with TLS on this port":                              {plain, values{"MAIL_ENCRYPTION": "ssl"}},
		"MAIL_HOST must be a name on it":                                    {login, values{"MAIL_HOST": "localhost"}},
		"MAIL_CA_FILE can name a private authority":                         {login, values{"MAIL_CA_FILE": ""}},
		"unknown authority":                                                 {login, values{"MAIL_CA_FILE": certtest.Issue(t).Certificate}},
		"check MAIL_USERNAME and MAIL_PASSWORD":                             {login, values{"MAIL_PASSWORD": "s3creto"}},
		"MAIL_USERNAME if it wants a login":                                 {login, values{"MAIL_USERNAME": ""}},
		"no login by password, only XOAUTH2":                                {smtptest.Options{STARTTLS: true, Logins: []string{"XOAUTH2"}}, nil},
	} {
		server := smtptest.Start(t, each.server)
		err := sender(t, server, each.settings).Send(t.Context(), parcel)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "s3creto")
		require.NotErrorAs(t, err, new(delivery.RefusalError), "a fault of the set-up must never make the queue give up")
		require.Empty(t, server.Mails())
	}
}

func TestALocalRelaysOwnCertificateIsTrustedUnderAnyName(t *testing.T) {
	server := smtptest.Start(t, smtptest.Options{STARTTLS: true})
	for _, changes := range []values{
		{"MAIL_HOST": "localhost", "MAIL_CA_FILE": server.Certificate},
		{"MAIL_URL": "smtp://localhost?verify_peer=0", "MAIL_CA_FILE": ""},
	} {
		require.NoError(t, sender(t, server, changes).Send(t.Context(), parcel))
	}
	require.True(t, server.Mails()[0].Encrypted && server.Mails()[1].Encrypted)
}

func TestAMailURLWinsOverLeftoverSettings(t *testing.T) {
	server := smtptest.Start(t, smtptest.Options{ImplicitTLS: true, Logins: []string{"PLAIN"}})
	address := url.URL{
		Scheme: "smtps", User: url.UserPassword(smtptest.Username, smtptest.Password), Host: net.JoinHostPort(server.Host, server.Port),
		RawQuery: "local_domain=club.example.com",
	}
	leftovers := values{"MAIL_URL": address.String(), "MAIL_PORT": "none", "MAIL_USERNAME": "null", "MAIL_PASSWORD": "old", "MAIL_EHLO_DOMAIN": "old"}
	require.NoError(t, sender(t, server, leftovers).Send(t.Context(), parcel))
	require.Equal(t, "club.example.com", server.Mails()[0].Greeting)

	_, err := settings.Parse[mail.Config](settings.Source{{"MAIL_URL": "smtp://a:s3/creto@relay", "RECEPCION_CORREOS": "a@example.com"}})
	require.ErrorContains(t, err, "MAIL_URL must look like")
	require.NotContains(t, err.Error(), "creto")
}

func TestAServerThatHangsIsLeftWhenAsked(t *testing.T) {
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer mute.Close()
	host, port, _ := net.SplitHostPort(mute.Addr().String())
	ctx, cancel := context.WithCancel(t.Context())
	failure := make(chan error)
	toMute := sender(t, &smtptest.Server{Host: host, Port: port}, nil)
	go func() { failure <- toMute.Send(ctx, parcel) }()
	conn, err := mute.Accept()
	require.NoError(t, err)
	defer conn.Close()
	cancel()
	require.ErrorIs(t, <-failure, context.Canceled)
}

func TestARefusedRecipientConcernsOneParcel(t *testing.T) {
	server := smtptest.Start(t, smtptest.Options{Refused: map[string]int{"gone@example.com": 550, "full@example.com": 452, "bye@example.com": 421}})
	for to, want := range map[string][2]bool{"gone@example.com": {true, true}, "full@example.com": {true, false}, "bye@example.com": {}} {
		err := sender(t, server, nil).Send(t.Context(), delivery.NewParcel(to, parcel.Message))
		require.ErrorContains(t, err, to)
		refusal, refused := errors.AsType[delivery.RefusalError](err)
		require.Equal(t, want, [2]bool{refused, refusal.Final}, to)
	}
}

func TestACheckTriesEveryRecipientAndSendsNothing(t *testing.T) {
	server := smtptest.Start(t, smtptest.Options{Refused: map[string]int{"a@example.com": 550, "c@example.com": 550}})
	require.NoError(t, sender(t, server, nil).Check(t.Context()))
	err := sender(t, server, values{"REPLICACION_MONITOREO_CORREOS": "a@example.com,b@example.com", "RECEPCION_CORREOS": "c@example.com"}).Check(t.Context())
	require.Regexp(t, `^.* a@example.com.*\n.* c@example.com.*$`, err.Error())
	require.Empty(t, server.Mails())
}

func TestAPayloadsTextStaysTextInHeaders(t *testing.T) {
	server := smtptest.Start(t, smtptest.Options{})
	for subject, want := range map[string]string{
		"7\r\nBcc: otro@example.com": "7 Bcc: otro@example.com", "=?utf-8?q?otro?=": "=?utf-8?q?otro?=", "a\x00\u2028b": "a b",
	} {
		group := incidents.Group{Code: "R1", Count: 1, Named: []incidents.Incident{{Report: incident.Report{Code: "R1", Subject: subject}}}}
		message, err := notice.Compose(incidents.Digest{Notice: incidents.Opening, Groups: []incidents.Group{group}})
		require.NoError(t, err)
		sent := delivery.NewParcel("ops@example.com", message)
		require.NoError(t, sender(t, server, values{"MAIL_FROM_ADDRESS": "espejo@example.org", "MAIL_FROM_NAME": `Club "Añil", S.A.`}).Send(t.Context(), sent))

		got := server.Mails()[len(server.Mails())-1]
		require.Equal(t, "[Espejo] R1 · Aviso del sistema privado ("+want+")", got.Subject)
		require.Empty(t, got.Header.Get("Bcc"))
		require.Equal(t, "<"+sent.Key+"@example.org>", got.Header.Get("Message-ID"))
		from, err := got.Header.AddressList("From")
		require.NoError(t, err)
		require.Equal(t, `Club "Añil", S.A.`, from[0].Name)
	}
}

func TestAFolderKeepsMailAsFiles(t *testing.T) {
	server, folder := smtptest.Start(t, smtptest.Options{}), filepath.Join(t.TempDir(), "nueva")
	require.NoError(t, sender(t, server, values{"MONITOR_CORREO_CARPETA": folder}).Send(t.Context(), parcel))
	files, err := filepath.Glob(filepath.Join(folder, "*"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	require.Equal(t, ".eml", filepath.Ext(files[0]))
	raw, err := os.ReadFile(files[0])
	require.NoError(t, err)
	var kept smtptest.Mail
	require.NoError(t, kept.Decode(raw))
	require.Equal(t, parcel.Text, kept.Text)
	require.Empty(t, server.Mails())
}

func TestEachAddressGetsOneCopy(t *testing.T) {
	staff, reception := mail.Config{
		Staff: []string{"Ana <ana@example.com>", "ANA@example.com"}, Reception: []string{"ana@example.com", "mostrador@example.com"},
	}.Recipients()
	require.Equal(t, []string{"ana@example.com"}, staff)
	require.Equal(t, []string{"mostrador@example.com"}, reception)
}

func TestOnlySettingsInUseAreJudged(t *testing.T) {
	bad := values{
		"MAIL_HOST": "smtp.example.com", "MAIL_PORT": "smtp", "MAIL_ENCRYPTION": "sí", "MAIL_FROM_ADDRESS": "club",
		"MAIL_EHLO_DOMAIN": "mi club", "MAIL_CA_FILE": filepath.Join(t.TempDir(), "absent"),
	}
	_, err := settings.Parse[mail.Config](settings.Source{bad})
	require.NoError(t, err)
	_, err = settings.Parse[mail.Config](settings.Source{bad, {"RECEPCION_CORREOS": "a@example.com; b@example.com"}})
	for _, name := range []string{"MAIL_PORT", "MAIL_ENCRYPTION", "MAIL_FROM_ADDRESS", "MAIL_EHLO_DOMAIN", "MAIL_CA_FILE", "RECEPCION_CORREOS"} {
		require.ErrorContains(t, err, name)
	}
}

func TestNoPasswordGoesInTheClearUnlessThatIsAllowed(t *testing.T) {
	server := smtptest.Start(t, smtptest.Options{Logins: []string{"PLAIN"}})
	parcel := delivery.Parcel{To: "ops@example.com"}
	require.ErrorContains(t, sender(t, server, nil).Send(t.Context(), parcel), "MAIL_ENCRYPTION=none")
	required := values{"MAIL_ENCRYPTION": "none", "MAIL_URL": "smtp://" + server.Host + "?require_tls=true"}
	require.ErrorContains(t, sender(t, server, required).Send(t.Context(), parcel), "require_tls")
	require.Empty(t, server.Mails())
}
