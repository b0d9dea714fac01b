package outbox

// Outbox serves the private system's polls and verdicts.
type Outbox struct {
	woken chan struct{}
}

// New returns an outbox.
func New() *Outbox { return &Outbox{woken: make(chan struct{}, 1)} }

// Wake tells the waiting polls of this process that a mark was committed. It never blocks.
func (o *Outbox) Wake() {
	select {
	case o.woken <- struct{}{}:
	default:
	}
}
