package outbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/status"
)

// witness keeps the highest ids in a file, which a restore of the database does not take back.
// While the file cannot be written, it still remembers them for as long as the process lives.
type witness struct {
	log *zap.Logger

	mutex   sync.Mutex
	path    string // empty until it is opened
	known   highest
	written bool
	failure error // of the last write
}

// witnessName leaves out the server's address, which a failover may change.
func witnessName(tx *database.Tx) (string, error) {
	query := "SELECT DATABASE()"
	if tx.SQLite() {
		query = "SELECT file FROM pragma_database_list WHERE name = 'main'"
	}
	var name string
	if err := tx.Raw(query).Scan(&name).Error; err != nil {
		return "", fmt.Errorf("read the database's name: %w", err)
	}
	if tx.SQLite() {
		digest := sha256.Sum256([]byte(name))
		name = fmt.Sprintf("%s-%x", filepath.Base(name), digest[:4])
	}
	return url.PathEscape(name) + ".json", nil
}

// open tells whether the file was there, and whole.
func (w *witness) open(path string) (found bool) {
	var stored highest
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &stored)
	}
	if err == nil && stored != (highest{}) {
		_, err = time.Parse(time.DateTime, stored.At)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.path = path
	if err == nil {
		w.known = w.known.raisedTo(stored)
	} else if !errors.Is(err, fs.ErrNotExist) {
		w.log.Warn("cannot read the state file", zap.String("file", path), zap.Error(err))
	}
	return err == nil
}

func (w *witness) highest() highest {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.known
}

// raise takes ids that the database has certainly committed. After a failure, each call tries the file again.
func (w *witness) raise(committed highest) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.written && !w.known.behind(committed) {
		return
	}
	if w.known = w.known.raisedTo(committed); w.path == "" {
		return
	}
	w.failure = w.write()
	w.written = w.failure == nil
}

// Faults tells whether the state file cannot be written.
func (w *RestoreWatch) Faults() []status.Fault {
	w.witness.mutex.Lock()
	defer w.witness.mutex.Unlock()
	return status.OfStateFile(w.witness.failure)
}

// write overwrites part of one sector in place, which is never half done, needs no free space, and costs one flush.
func (w *witness) write() error {
	text, err := json.Marshal(w.known)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(w.path), 0o750); err != nil {
		return err
	}
	file, err := os.OpenFile(w.path, os.O_WRONLY|os.O_CREATE, 0o640)
	if err != nil {
		return err
	}
	const width = 127
	if _, err = fmt.Fprintf(file, "%-*s\n", width, text); err == nil {
		err = file.Truncate(int64(max(width, len(text))) + 1)
	}
	return errors.Join(err, file.Sync(), file.Close())
}
