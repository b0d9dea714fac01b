package mail

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"slices"
	"strings"
	"time"

	"github.com/wneessen/go-mail/smtp"

	"github.com/espejo-replica/espejo/monitor/internal/delivery"
)

const (
	greetingTimeout = 15 * time.Second
	sendTimeout     = time.Minute
	quitTimeout     = time.Second
	// serviceClosing is the one reply that speaks of the server, whichever command it answers.
	serviceClosing = 421
)

// session is a conversation with the server, step by step: go-mail's own client neither tells at
// which step it failed nor lets a context end a wait.
type session struct {
	*smtp.Client
	config Config
}

// converse connects, logs in and names the sender, and then runs work.
func (s Sender) converse(ctx context.Context, work func(session) error) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	secure, err := s.Config.tls()
	if err != nil {
		return fmt.Errorf("read MAIL_CA_FILE: %w", err)
	}
	host := s.Config.host()
	addr := net.JoinHostPort(host, s.Config.port())
	conn, err := (&net.Dialer{Timeout: greetingTimeout}).DialContext(ctx, "tcp", addr)
	if err != nil {
		return fmt.Errorf("cannot connect to the mail server at %s: %w; check MAIL_HOST, MAIL_PORT and the firewall", addr, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	server, err := s.greet(conn, secure)
	if err == nil {
		err = server.login(ctx, host)
	}
	if err == nil {
		err = server.begin()
	}
	if err == nil {
		err = work(server)
		_ = conn.SetDeadline(time.Now().Add(quitTimeout))
		_ = server.Quit() // the outcome is already known
	}
	if errors.Is(err, net.ErrClosed) && ctx.Err() != nil {
		return fmt.Errorf("the mail server at %s stopped answering: %w", addr, ctx.Err())
	}
	return err
}

func (s Sender) greet(conn net.Conn, secure *tls.Config) (server session, err error) {
	server.config = s.Config
	_ = conn.SetDeadline(time.Now().Add(greetingTimeout))
	defer conn.SetDeadline(time.Time{}) //nolint:errcheck // a broken connection fails at its next use
	if s.Config.implicitTLS() {
		encrypted := tls.Client(conn, secure)
		if err := encrypted.Handshake(); err != nil {
			return server, explainTLS(err)
		}
		conn = encrypted
	}
	if server.Client, err = smtp.NewClient(conn, secure.ServerName); err == nil {
		server.SkipSMTPUTF8(true) // or a relay may bounce what a later one cannot take
		err = server.Hello(s.Config.greeting())
	}
	if errors.As(err, new(*textproto.Error)) {
		return server, fmt.Errorf("the mail server turned the connection away: %w; it may want another MAIL_EHLO_DOMAIN", err)
	} else if err != nil {
		return server, fmt.Errorf("no SMTP greeting came: %w; check MAIL_PORT, and set MAIL_ENCRYPTION=ssl if that port starts with TLS", err)
	}
	switch offered, _ := server.Extension("STARTTLS"); {
	case s.Config.implicitTLS():
	case offered:
		if err := server.StartTLS(secure); err != nil {
			return server, explainTLS(err)
		}
	case s.Config.requiresSTARTTLS():
		return server, errors.New("the mail server does not offer STARTTLS, which MAIL_ENCRYPTION=tls or require_tls asks for; check MAIL_PORT")
	}
	return server, nil
}

func explainTLS(err error) error {
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)), errors.As(err, new(x509.HostnameError)):
		return fmt.Errorf("the mail server's certificate is not trusted: %w; MAIL_HOST must be a name on it, and MAIL_CA_FILE can name a private authority, or this very certificate", err)
	case errors.As(err, new(tls.RecordHeaderError)):
		return fmt.Errorf("the mail server does not start with TLS on this port: %w; check MAIL_PORT, or set MAIL_ENCRYPTION=tls for STARTTLS", err)
	}
	return fmt.Errorf("TLS with the mail server failed: %w; check MAIL_PORT and MAIL_ENCRYPTION", err)
}

// login does as Laravel does: none with a server that offers none. It sends a password in the clear only if told to.
func (s session) login(ctx context.Context, host string) error {
	if s.config.OAuth.wanted() {
		return s.loginByToken(ctx)
	}
	offered, list := s.Extension("AUTH")
	if s.config.Username == "" || !offered {
		return nil
	}
	if _, encrypted := s.TLSConnectionState(); !encrypted && word(s.config.Encryption) != "none" {
		return errors.New("the mail server does not offer STARTTLS, so the password would go in the clear; check MAIL_PORT, or set MAIL_ENCRYPTION=none to allow that")
	}
	var auth smtp.Auth
	user, password := s.config.Username, string(s.config.Password)
	switch methods := strings.Fields(strings.ToUpper(list)); {
	case slices.Contains(methods, "PLAIN"):
		auth = smtp.PlainAuth("", user, password, host, true)
	case slices.Contains(methods, "LOGIN"):
		auth = smtp.LoginAuth(user, password, host, true)
	case slices.Contains(methods, "CRAM-MD5"):
		auth = smtp.CRAMMD5Auth(user, password)
	default:
		return fmt.Errorf("the mail server offers no login by password, only %s; check MAIL_ENCRYPTION, or use the MAIL_OAUTH_* settings for XOAUTH2", list)
	}
	if err := s.Auth(auth); err != nil {
		return fmt.Errorf("the mail server refused the login (authentication): %w; check MAIL_USERNAME and MAIL_PASSWORD, or use the MAIL_OAUTH_* settings if it no longer takes passwords", err)
	}
	return nil
}

func (s session) begin() error {
	from := envelopeAddress(s.config.from())
	if err := s.Mail(from); err != nil {
		return fmt.Errorf("the mail server refused the sender %s: %w; check MAIL_FROM_ADDRESS, and MAIL_USERNAME if it wants a login", from, err)
	}
	return nil
}

func (s session) address(to string) error {
	if err := s.Rcpt("<" + to + ">"); err != nil {
		return ofThisParcel(fmt.Errorf("the mail server refused the recipient %s: %w", to, err))
	}
	return nil
}

func (s session) transfer(message []byte) error {
	body, err := s.Data()
	if err == nil {
		_, err = body.Write(message)
	}
	if err == nil {
		err = body.Close()
	}
	if err != nil {
		return ofThisParcel(fmt.Errorf("the mail server did not take the message: %w", err))
	}
	return nil
}

// ofThisParcel tells the server's answer, which concerns one parcel, from a broken conversation.
func ofThisParcel(err error) error {
	if answer, ok := errors.AsType[*textproto.Error](err); ok && answer.Code != serviceClosing {
		return delivery.RefusalError{Cause: err, Final: answer.Code >= 500}
	}
	return err
}
