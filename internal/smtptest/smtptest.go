// Package smtptest runs an SMTP server for a test, with TLS and login if it asks.
package smtptest

import (
	"bytes"
	"crypto/tls"
	"io"
	"log"
	"mime"
	"mime/multipart"
	"net"
	"net/mail"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/certtest"
	"github.com/espejo-replica/espejo/internal/dbtest"
)

// The only account.
const (
	Username = "avisos@example.com"
	Password = "pa$$ wörd"
)

// Options say what the server offers.
type Options struct {
	STARTTLS, ImplicitTLS bool
	// Logins are the mechanisms. If there are any, a login is required.
	Logins []string
	// Issuer's tokens are those that XOAUTH2 admits.
	Issuer *Issuer
	// Refused gives the reply code for some recipients.
	Refused map[string]int
}

// Mail is a received message, decoded, and how it came.
type Mail struct {
	From, To            string // as the envelope has them; commas part several recipients
	Header              mail.Header
	Subject, Text, HTML string
	Encrypted           bool
	Login, Greeting     string
}

// Server keeps what it receives.
type Server struct {
	Host, Port string
	// Files hold its certificate, which names only 127.0.0.1.
	certtest.Files

	options Options
	secure  *tls.Config
	stop    func()

	mu       sync.Mutex
	received []Mail
}

// Start serves until the test ends.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	s := &Server{options: options, Files: certtest.Issue(t)}
	pair, err := tls.LoadX509KeyPair(s.Certificate, s.Key)
	require.NoError(t, err)
	s.secure = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	addr, err := dbtest.FreeAddr()
	require.NoError(t, err)
	s.Host, s.Port, _ = net.SplitHostPort(addr)
	s.Start(t)
	t.Cleanup(s.Stop)
	return s
}

// Start listens again, after Stop, on the same address.
func (s *Server) Start(t testing.TB) {
	t.Helper()
	listener, err := net.Listen("tcp", net.JoinHostPort(s.Host, s.Port))
	require.NoError(t, err)
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		_, encrypted := conn.TLSConnectionState()
		return &session{server: s, mail: Mail{Encrypted: encrypted, Greeting: conn.Hostname()}}, nil
	}))
	server.ErrorLog, server.AllowInsecureAuth, server.MaxLineLength = log.New(io.Discard, "", 0), true, 1000
	if s.options.STARTTLS {
		server.TLSConfig = s.secure
	}
	if s.options.ImplicitTLS {
		listener = tls.NewListener(listener, s.secure)
	}
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	s.stop = func() {
		server.Close()
		listener.Close() // in case Serve has not begun
	}
}

// Stop cuts the open connections and refuses new ones. What was received stays.
func (s *Server) Stop() { s.stop() }

// Mails returns what has been received, oldest first.
func (s *Server) Mails() []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.received)
}

type session struct {
	server *Server
	mail   Mail
}

func (s *session) Reset()                   { s.mail.To = "" }
func (s *session) Logout() error            { return nil }
func (s *session) AuthMechanisms() []string { return s.server.options.Logins }

func (s *session) Auth(mechanism string) (sasl.Server, error) {
	check := func(_, username, password string) error {
		if username != Username || password != Password {
			return smtp.ErrAuthFailed
		}
		s.mail.Login = mechanism
		return nil
	}
	switch mechanism {
	case sasl.Login:
		return &loginServer{check: check}, nil
	case xoauth2:
		return tokenServer{s}, nil
	}
	return sasl.NewPlainServer(check), nil
}

// loginServer is the LOGIN mechanism, of which go-sasl has only the client.
type loginServer struct {
	check    sasl.PlainAuthenticator
	username []byte
}

func (l *loginServer) Next(response []byte) (challenge []byte, done bool, err error) {
	switch {
	case response == nil:
		return []byte("Username:"), false, nil
	case l.username == nil:
		l.username = response
		return []byte("Password:"), false, nil
	}
	return nil, true, l.check("", string(l.username), string(response))
}

func (s *session) Mail(from string, _ *smtp.MailOptions) error {
	if s.mail.From = from; s.mail.Login == "" && len(s.server.options.Logins) > 0 {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if code := s.server.options.Refused[to]; code != 0 {
		return &smtp.SMTPError{Code: code, Message: "not for that mailbox"}
	}
	s.mail.To = strings.TrimPrefix(s.mail.To+","+to, ",")
	return nil
}

func (s *session) Data(r io.Reader) error {
	raw, err := io.ReadAll(r)
	if err == nil {
		err = s.mail.Decode(raw)
	}
	if err == nil {
		s.server.mu.Lock()
		defer s.server.mu.Unlock()
		s.server.received = append(s.server.received, s.mail)
	}
	return err
}

// Decode reads a message that has a text part and then an HTML one.
func (m *Mail) Decode(raw []byte) error {
	message, err := mail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		return err
	}
	m.Header = message.Header
	if m.Subject, err = new(mime.WordDecoder).DecodeHeader(m.Header.Get("Subject")); err != nil {
		return err
	}
	_, parameters, err := mime.ParseMediaType(m.Header.Get("Content-Type"))
	if err != nil {
		return err
	}
	parts := multipart.NewReader(message.Body, parameters["boundary"])
	for _, into := range []*string{&m.Text, &m.HTML} {
		part, err := parts.NextPart()
		if err != nil {
			return err
		}
		body, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		*into = strings.ReplaceAll(string(body), "\r\n", "\n")
	}
	return nil
}
