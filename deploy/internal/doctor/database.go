package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/settings"
)

// clockSlack is how far the database's clock may be from this host's without remark.
const clockSlack = time.Minute

func (e *exam) checkDatabase(ctx context.Context) {
	const check = "database"
	config, err := settings.Parse[database.Config](e.source)
	if err != nil {
		e.warn(check, "not checked, until its settings are mended")
		return
	}
	if config.Connection == "sqlite" && e.fileIsNew(config) {
		return
	}
	db, err := database.Open(config, database.Pool{Connections: 1})
	if err == nil {
		defer db.Close()
		err = db.Ping(ctx)
	}
	if err == nil {
		err = e.checkServer(ctx, db, config)
	}
	if err == nil {
		err = e.checkSchema(ctx, db)
	}
	if err != nil {
		e.fail(check, err.Error(), "check that the database is up, and the DB_* settings")
	}
}

// fileIsNew reports on a SQLite file that does not exist yet, which opening it would create.
func (e *exam) fileIsNew(config database.Config) bool {
	const check = "database"
	if _, err := os.Stat(config.Database); !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	if _, err := os.Stat(filepath.Dir(config.Database)); err != nil {
		e.fail(check, "the folder of DB_DATABASE cannot be used: "+err.Error(), "create it, or mend DB_DATABASE")
	} else {
		e.add(unlessMigrated(config.Migrate), check, config.Database+" does not exist yet", "espejo migrate --portal")
	}
	return true
}

// unlessMigrated is the level of something missing that Espejo creates at start, if it may.
func unlessMigrated(mayMigrate bool) level {
	if mayMigrate {
		return warning
	}
	return failed
}

// server is what MySQL or MariaDB says of itself.
type server struct {
	Version, BinlogFormat, Zone string
	ReadOnly, LogBin            bool
	OffsetSeconds               int
	UnixTime                    int64
}

func (e *exam) checkServer(ctx context.Context, db *database.DB, config database.Config) error {
	now := time.Now()
	if zone := usable[settings.Zone](e.source).Location; zone != nil {
		now = now.In(zone)
	}
	if db.SQLite() {
		e.pass("database", "SQLite, in "+config.Database)
		e.pass("time", "the portal's time is "+describeTime(now))
		return nil
	}
	var s server
	err := db.Read(ctx).Raw(`SELECT VERSION() AS version, @@binlog_format AS binlog_format, @@log_bin AS log_bin,
		@@read_only AS read_only, IF(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone) AS zone,
		TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), NOW()) AS offset_seconds, UNIX_TIMESTAMP() AS unix_time`).Scan(&s).Error
	if err != nil {
		return fmt.Errorf("read the server's variables: %w", err)
	}
	e.judgeServer(s)
	e.judgeTime(s, now)
	return nil
}

func (r *report) judgeServer(s server) {
	const check = "database"
	var major, minor int
	_, _ = fmt.Sscanf(s.Version, "%d.%d", &major, &minor) // a version that cannot be read counts as old
	if mariaDB := strings.Contains(s.Version, "MariaDB"); major < 8 || mariaDB && (major < 10 || major == 10 && minor < 11) {
		r.fail(check, "the server is version "+s.Version, "upgrade to MySQL 8 or MariaDB 10.11, or later")
	} else {
		r.pass(check, "the server answers, and is version "+s.Version)
	}
	if s.ReadOnly {
		r.fail(check, "the server is read_only, as a replica is", "point DB_HOST at the primary")
	}
	if s.BinlogFormat != "STATEMENT" {
		r.pass(check, "binlog_format is "+s.BinlogFormat)
		return
	}
	message := "binlog_format is STATEMENT, with which the server refuses every write of Espejo's (error 1665)"
	if !s.LogBin {
		message += " as soon as the binary log is turned on"
	}
	r.fail(check, message, "SET GLOBAL binlog_format = 'ROW';", "and put binlog_format=ROW in the server's option file")
}

func (r *report) judgeTime(s server, now time.Time) {
	const check = "time"
	theirs := time.Unix(s.UnixTime, 0).In(time.FixedZone(s.Zone, s.OffsetSeconds))
	if _, offset := now.Zone(); offset == s.OffsetSeconds {
		r.pass(check, "APP_TIMEZONE and the database's time zone agree: "+describeTime(now))
	} else {
		r.warn(check, fmt.Sprintf("APP_TIMEZONE says %s, and the database's time zone says %s", describeTime(now), describeTime(theirs)),
			"marks are timed in the database's zone: the PHP portal must leave replicacionFechaAlta to its default, and set no session zone")
	}
	if skew := theirs.Sub(now).Abs(); skew > clockSlack {
		r.warn(check, fmt.Sprintf("the database's clock is %s from this host's", skew.Round(time.Second)), "run NTP on both hosts")
	}
}

func describeTime(t time.Time) string {
	return t.Format("2006-01-02 15:04 -07:00") + " (" + t.Location().String() + ")"
}
