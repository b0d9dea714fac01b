// Package delivery keeps each message in the database until its server has taken it.
package delivery

import (
	"context"
	"crypto/rand"

	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

// The channels. Each has a queue of its own, so that one that hangs does not hold up the other.
const (
	Mail    = "correo"
	Webhook = "webhook"
)

// Parcel is one message for one destination.
type Parcel struct {
	// Key stays the same from one attempt to the next, so that a receiver can tell a repeat.
	Key string
	To  string
	notice.Message
}

// NewParcel addresses a message.
func NewParcel(to string, message notice.Message) Parcel {
	return Parcel{Key: rand.Text(), To: to, Message: message}
}

// Transport hands a parcel to its server. Any error but a RefusalError means that the server takes nothing for now.
type Transport interface {
	Send(context.Context, Parcel) error
}

// RefusalError is a working server's "no" to one parcel. Others may still pass.
type RefusalError struct {
	Cause error
	// Final is whether the server said that trying again is of no use.
	Final bool
}

func (r RefusalError) Error() string { return r.Cause.Error() }
func (r RefusalError) Unwrap() error { return r.Cause }
