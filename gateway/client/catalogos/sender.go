package catalogos

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/espejo-replica/espejo/gateway/client"
)

// Sender keeps the portal's catalogues equal to a Source. It makes one attempt at a time and reads
// the source afresh for each, so a retry never carries stale prices.
//
// Its counters are kept in the portal's seal: a changed snapshot goes out one above the sealed counter
// of each list that changed. So they keep rising across runs and machines, with no file to lose.
type Sender struct {
	Client  *client.Client
	Source  Source
	Options Options

	// AllowRetire lets a snapshot switch off or delete more than half of a list; without it that is a
	// [*RetireError]. Options.Force does not imply it.
	AllowRetire bool
	// Now gives the time in the portal's zone, whose year opens the window. The default is time.Now.
	Now func() time.Time

	mu sync.Mutex
}

// Result tells of a snapshot that the portal now holds.
type Result struct {
	Receipt
	FromYear int      `json:"anioDesde"`
	Counters Counters `json:"versiones"`
	// Drifted is set when the portal has this snapshot sealed but its rows differ. Options.Repair mends them.
	Drifted bool `json:"deriva"`
}

// Send sends the source once, with the client's retries.
func (s *Sender) Send(ctx context.Context) (Result, error) {
	var result Result
	err := s.persist(ctx, func(snapshot Snapshot) error {
		status, err := ReadStatus(ctx, s.Client)
		if err == nil {
			result, err = s.apply(ctx, snapshot, status)
		}
		return err
	})
	return result, err
}

// Verify lists the rows in which the portal differs from the source, with the client's retries.
func (s *Sender) Verify(ctx context.Context) (Comparison, error) {
	var comparison Comparison
	err := s.persist(ctx, func(snapshot Snapshot) (err error) {
		comparison, err = Compare(ctx, s.Client, snapshot)
		return err
	})
	return comparison, err
}

// Preview lists the rows that Send would write, and gives the [*RetireError] that Send would give.
func (s *Sender) Preview(ctx context.Context) (Comparison, error) {
	var comparison Comparison
	err := s.persist(ctx, func(snapshot Snapshot) error {
		status, err := ReadStatus(ctx, s.Client)
		if err == nil {
			comparison, err = s.preview(ctx, snapshot, status)
		}
		return err
	})
	return comparison, err
}

// Watch looks at the source and the portal every interval until ctx ends. It sends at first, at New
// Year, and whenever the sealed hash is not the source's: the source changed, or a late snapshot got
// in. With Options.Repair it also mends drift. Each send, each fault and each new drift goes to
// report; no fault ends the watch.
func (s *Sender) Watch(ctx context.Context, interval time.Duration, report func(Result, error)) {
	pauses := s.Client.NewBackoff()
	var last Result
	for ctx.Err() == nil {
		result, news, err := s.look(ctx, last)
		pause := interval
		if err == nil {
			pauses.Reset()
		} else {
			pause = max(pause, pauses.Next(err))
		}
		if news || (err != nil && ctx.Err() == nil) {
			last = result // zero after a fault, so that the recovery is reported too
			report(result, err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

func (s *Sender) look(ctx context.Context, last Result) (result Result, news bool, err error) {
	err = s.persist(ctx, func(snapshot Snapshot) error {
		status, err := ReadStatus(ctx, s.Client)
		if err != nil {
			return err
		}
		sourceAsLast := snapshot.Catalogues.Hash() == last.Hash && snapshot.FromYear == last.FromYear
		portalAsLast := status.Hash == last.Hash && status.Drifted() == last.Drifted
		if sourceAsLast && portalAsLast {
			return nil
		}
		result, err = s.apply(ctx, snapshot, status)
		news = err == nil
		return err
	})
	return result, news, err
}

// persist retries attempt on fresh reads of the source. It rebuilds once on ventana_invalida: the year
// may have turned while the request was on its way.
func (s *Sender) persist(ctx context.Context, attempt func(Snapshot) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	fresh := func() error {
		snapshot, err := s.read(ctx)
		if err != nil {
			return fmt.Errorf("read the source: %w", err)
		}
		return attempt(snapshot)
	}
	err := s.Client.Retry(ctx, fresh)
	if refusal := (*client.ReplyError)(nil); errors.As(err, &refusal) && refusal.Motivo == "ventana_invalida" {
		return s.Client.Retry(ctx, fresh)
	}
	return err
}

func (s *Sender) read(ctx context.Context) (Snapshot, error) {
	now := time.Now
	if s.Now != nil {
		now = s.Now
	}
	year := now().Year()
	snapshot, err := s.Source(ctx, year)
	if err != nil {
		return Snapshot{}, err
	}
	if snapshot.Catalogues == nil {
		return Snapshot{}, errors.New("it gave no catalogues")
	}
	snapshot.FromYear = max(snapshot.FromYear, year)
	snapshot.Catalogues = snapshot.Catalogues.Since(snapshot.FromYear)
	return snapshot, nil
}

func (s *Sender) apply(ctx context.Context, snapshot Snapshot, status Status) (Result, error) {
	if err := s.guard(ctx, snapshot, status); err != nil {
		return Result{}, err
	}
	snapshot.Counters = nextCounters(snapshot, status)
	receipt, err := Apply(ctx, s.Client, snapshot, s.Options)
	if err != nil {
		return Result{}, err
	}
	result := Result{Receipt: receipt, FromYear: snapshot.FromYear, Counters: snapshot.Counters}
	if !receipt.Applied {
		result.Hash, result.Counters = snapshot.Catalogues.Hash(), status.Counters
		result.Drifted = result.Hash == status.Hash && status.Drifted()
	}
	return result, nil
}

func (s *Sender) guard(ctx context.Context, snapshot Snapshot, status Status) error {
	if s.AllowRetire {
		return nil
	}
	_, err := s.preview(ctx, snapshot, status)
	if refusal := (*client.ReplyError)(nil); errors.As(err, &refusal) && refusal.Status == http.StatusUnprocessableEntity {
		return nil // aplicar makes the same checks, and only its refusal tells the portal's operators
	}
	return err
}

func (s *Sender) preview(ctx context.Context, snapshot Snapshot, status Status) (Comparison, error) {
	if snapshot.Catalogues.Hash() == status.Hash && !s.Options.Repair {
		return Comparison{}, nil
	}
	comparison, err := Compare(ctx, s.Client, snapshot)
	if err == nil && !s.AllowRetire {
		err = checkRetired(snapshot, status, comparison)
	}
	return comparison, err
}

func nextCounters(snapshot Snapshot, status Status) Counters {
	next, hashes := status.Counters, snapshot.Catalogues.Hashes()
	changed := snapshot.Catalogues.Hash() != status.Hash
	// The hashes by list are of the live rows, so under drift they do not say which sealed list changed.
	unsure := status.Hash == "" || status.Drifted()
	for _, f := range families {
		counter := f.counter(&next)
		if changed && (unsure || hashes[f.headers] != status.LiveHashes[f.headers] || hashes[f.prices] != status.LiveHashes[f.prices]) {
			*counter++
		}
		*counter = max(*counter, *f.counter(&snapshot.Counters))
	}
	return next
}
