package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/settings"
)

const databaseCheck = "database"

func (e *exam) checkDatabase(ctx context.Context) {
	config, err := settings.Parse[database.Config](e.source)
	if err != nil {
		e.warn(databaseCheck, "not checked, until its settings are mended")
		return
	}
	if config.Connection == "sqlite" && (e.fileIsNew(config) || e.fileIsBarred(config)) {
		return
	}
	db, err := database.Open(config, database.Pool{Connections: 1})
	if err == nil {
		defer db.Close()
		err = db.Ping(ctx)
	}
	if err == nil {
		err = e.checkConnected(ctx, db, config)
	}
	if err != nil {
		e.fail(databaseCheck, err.Error(), "check that the database is up, and the DB_* settings")
	}
}

// fileIsNew reports on a SQLite file that does not exist yet, which opening it would create.
func (e *exam) fileIsNew(config database.Config) bool {
	if _, err := os.Stat(config.Database); !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	if _, err := os.Stat(filepath.Dir(config.Database)); err != nil {
		e.fail(databaseCheck, "the folder of DB_DATABASE cannot be used: "+err.Error(), "create it, or mend DB_DATABASE")
	} else {
		e.add(unlessMigrated(config.Migrate), databaseCheck, config.Database+" does not exist yet", "espejo migrate --portal")
	}
	return true
}

// fileIsBarred reports on a SQLite file that this user may not write.
func (e *exam) fileIsBarred(config database.Config) bool {
	file, err := os.OpenFile(config.Database, os.O_RDWR, 0)
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		e.fail(databaseCheck, "DB_DATABASE cannot be written: "+err.Error(), "run doctor as Espejo's user, and give that user the file and its folder")
	}
	return err != nil
}

// unlessMigrated is the level of something missing that Espejo creates at start, if it may.
func unlessMigrated(mayMigrate bool) level {
	if mayMigrate {
		return warning
	}
	return failed
}

func (e *exam) checkConnected(ctx context.Context, db *database.DB, config database.Config) (err error) {
	s := schemaExam{report: &e.report, db: db, name: config.Database, now: time.Now()}
	if zone := usable[settings.Zone](e.source).Location; zone != nil {
		s.now = s.now.In(zone)
	}
	if db.SQLite() {
		e.pass(databaseCheck, "SQLite, in "+config.Database)
		e.pass("time", "the portal's time is "+describeTime(s.now))
	} else {
		if s.server, err = readServer(ctx, db); err != nil {
			return err
		}
		e.judgeServer(s.server)
		e.judgeConnections(s.server, e.connections())
		e.judgeTime(s.server, s.now)
	}
	s.choose(e.source, e.services)
	return s.run(ctx)
}
