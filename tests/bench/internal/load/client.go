package load

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"time"
)

// A client sends signed requests over one keep-alive connection. It writes them by hand, because
// it shares the processor with the server and http.Client costs several times more.
type client struct {
	Target
	conn    net.Conn
	reader  *bufio.Reader
	request []byte
	body    bytes.Buffer
}

// A response's body is valid until the client's next request.
type response struct {
	status int
	body   []byte
	took   time.Duration
}

// send makes a POST or, with no body, a GET, signed in the route's own mode. A query starts with "?".
func (c *client) send(path, query string, body []byte) (response, error) {
	now := time.Now().Unix()
	mac := hmac.New(sha256.New, []byte(c.Secret))
	switch {
	case body == nil:
		fmt.Fprintf(mac, "%d\nGET\n%s", now, path)
	case path == verdictPath:
		fmt.Fprintf(mac, "%d\nPOST\n%s", now, path)
	default:
		fmt.Fprintf(mac, "%d\nPOST\n%s\n%x", now, path, sha256.Sum256(body))
	}
	return c.roundTrip(path+query, fmt.Sprintf("X-Timestamp: %d\r\nX-Signature: %x", now, mac.Sum(nil)), body)
}

// call asks the member API, and decodes a 200 into reply.
func (c *client) call(route, idempotencyKey string, body []byte, reply any) (response, error) {
	headers := "Authorization: Bearer " + c.Key
	if idempotencyKey != "" {
		headers += "\r\nIdempotency-Key: " + idempotencyKey
	}
	r, err := c.roundTrip("/api/v1/"+route, headers, body)
	if err == nil && (r.status != http.StatusOK || json.Unmarshal(r.body, reply) != nil) {
		err = r.wrong("200")
	}
	return r, err
}

func (c *client) roundTrip(uri, headers string, body []byte) (response, error) {
	if c.conn == nil {
		conn, err := net.DialTimeout("tcp", c.Addr, 5*time.Second)
		if err != nil {
			return response{}, err
		}
		c.conn, c.reader = conn, bufio.NewReaderSize(conn, 64<<10)
	}
	if body == nil {
		c.request = fmt.Appendf(c.request[:0], "GET %s HTTP/1.1\r\n", uri)
	} else {
		c.request = fmt.Appendf(c.request[:0], "POST %s HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: %d\r\n", uri, len(body))
	}
	c.request = fmt.Appendf(c.request, "Host: %s\r\nAccept: application/json\r\n%s\r\n\r\n%s", c.Addr, headers, body)

	start := time.Now()
	if err := c.conn.SetDeadline(start.Add(30 * time.Second)); err != nil {
		return response{}, err
	}
	if _, err := c.conn.Write(c.request); err != nil {
		return response{}, err
	}
	reply, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return response{}, err
	}
	defer reply.Body.Close()
	c.body.Reset()
	if _, err := c.body.ReadFrom(reply.Body); err != nil {
		return response{}, err
	}
	took := time.Since(start)
	if reply.Close {
		c.close()
	}
	return response{reply.StatusCode, c.body.Bytes(), took}, nil
}

func (c *client) close() {
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}

// envelope is the reply of docs/gateway.md, with the data of every route.
type envelope struct {
	Success  bool
	Code     int
	Motivo   string
	Aplicado bool
	Data     struct {
		IDReservacionPortal int
		Items               []item
		Hash                string
		Resumen             summary
	}
}

// expect decodes a reply that must have this status and motivo ("" for null).
func (r response) expect(status int, motivo string) (e envelope, err error) {
	if r.status != status || json.Unmarshal(r.body, &e) != nil || e.Code != status || e.Success != (status < 300) || e.Motivo != motivo {
		err = r.wrong(fmt.Sprintf("%d with motivo %q", status, motivo))
	}
	return e, err
}

func (r response) wrong(want string) error {
	return fmt.Errorf("wrong reply: want %s, got %d %.600s", want, r.status, r.body)
}
