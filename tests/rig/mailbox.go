package rig

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"log"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"
)

// Who a Mailbox's settings send alerts to.
const (
	Operator  = "sistemas@example.com"
	FrontDesk = "recepcion@example.com"
)

// Mail is a received message, decoded.
type Mail struct {
	To      []string // as the envelope has them
	Subject string
	Body    string // the text and the HTML, one after the other
}

// Mailbox is an SMTP server that keeps what it receives.
type Mailbox struct {
	addr string
	stop func()

	mu       sync.Mutex
	received []Mail
}

// NewMailbox starts a mailbox.
func NewMailbox(t testing.TB) *Mailbox {
	t.Helper()
	m := &Mailbox{addr: FreeAddr(t)}
	m.Start(t)
	t.Cleanup(m.Stop)
	return m
}

// Settings make the monitor mail Operator and FrontDesk here.
func (m *Mailbox) Settings() Settings {
	host, port, _ := net.SplitHostPort(m.addr)
	return Settings{
		"MAIL_HOST": host, "MAIL_PORT": port, "MAIL_FROM_ADDRESS": "espejo@example.com",
		"REPLICACION_MONITOREO_CORREOS": Operator, "RECEPCION_CORREOS": FrontDesk,
	}
}

// Start listens again, after Stop, on the same address.
func (m *Mailbox) Start(t testing.TB) {
	t.Helper()
	listener, err := net.Listen("tcp", m.addr)
	require.NoError(t, err)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &delivery{box: m}, nil }))
	server.ErrorLog = log.New(io.Discard, "", 0)
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	m.stop = func() {
		server.Close()
		listener.Close() // in case Serve has not begun
	}
}

// Stop cuts the open connections and refuses new ones. What was received stays.
func (m *Mailbox) Stop() { m.stop() }

// Mails returns what has been received, oldest first.
func (m *Mailbox) Mails() []Mail {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.received)
}

// Await waits for a mail whose subject matches a regular expression, and whose body has each text.
func (m *Mailbox) Await(t testing.TB, subject string, texts ...string) (found Mail) {
	t.Helper()
	pattern := regexp.MustCompile(subject)
	Await(t, fmt.Sprintf("a mail about %s %q", subject, texts), func() bool {
		return slices.ContainsFunc(m.Mails(), func(mail Mail) bool {
			found = mail
			return pattern.MatchString(mail.Subject) && !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(mail.Body, text) })
		})
	})
	return found
}

// delivery is one SMTP session.
type delivery struct {
	box *Mailbox
	to  []string
}

func (d *delivery) Reset()                               { d.to = nil }
func (d *delivery) Logout() error                        { return nil }
func (d *delivery) Mail(string, *smtp.MailOptions) error { return nil }

func (d *delivery) Rcpt(to string, _ *smtp.RcptOptions) error {
	d.to = append(d.to, to)
	return nil
}

func (d *delivery) Data(r io.Reader) error {
	message, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	subject, subjectErr := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	body, bodyErr := decodeBody(message)
	if err := cmp.Or(subjectErr, bodyErr); err != nil {
		return err
	}
	d.box.mu.Lock()
	defer d.box.mu.Unlock()
	d.box.received = append(d.box.received, Mail{To: d.to, Subject: subject, Body: body})
	return nil
}

func decodeBody(message *mail.Message) (string, error) {
	var body bytes.Buffer
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil || parameters["boundary"] == "" {
		_, err = body.ReadFrom(quotedprintable.NewReader(message.Body))
		return body.String(), err
	}
	for parts := multipart.NewReader(message.Body, parameters["boundary"]); ; {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a message cut short
			return body.String(), nil
		}
		if err == nil {
			_, err = body.ReadFrom(part)
		}
		if err != nil {
			return "", err
		}
	}
}
