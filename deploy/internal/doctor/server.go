package doctor

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
)

const (
	// clockSlack is how far the database's clock may be from this host's without remark.
	clockSlack = time.Minute
	// spareConnections is the least that a server should have left for PHP and its administrator.
	spareConnections = 10
)

// server is what MySQL or MariaDB says of itself.
type server struct {
	Version, Zone, Account string
	OffsetSeconds          int
	UnixTime               int64
	variables              variables
}

// variables are the session's, as text: servers differ in which they have, and in their types.
type variables map[string]string

// on also takes the further ways in which MariaDB 12 can be read_only, such as NO_LOCK.
func (v variables) on(name string) bool { return v[name] != "" && v[name] != "OFF" && v[name] != "0" }

func (v variables) number(name string) int {
	n, _ := strconv.Atoi(v[name]) // absent: 0
	return n
}

func readServer(ctx context.Context, db *database.DB) (server, error) {
	var s server
	err := db.Read(ctx).Raw(`SELECT VERSION() AS version, CURRENT_USER() AS account, IF(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone) AS zone,
		TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), NOW()) AS offset_seconds, UNIX_TIMESTAMP() AS unix_time`).Scan(&s).Error
	if err == nil {
		var name, value string
		s.variables = variables{}
		err = database.Each(db.Read(ctx), "SHOW VARIABLES", nil, []any{&name, &value}, func() { s.variables[name] = value })
	}
	if err != nil {
		return s, fmt.Errorf("read the server's variables: %w", err)
	}
	return s, nil
}

func (s server) isMariaDB() bool { return strings.Contains(s.Version, "MariaDB") }

// grantee spells the account as GRANT takes it.
func (s server) grantee() string {
	at := strings.LastIndex(s.Account, "@")
	return quoteName(s.Account[:max(at, 0)]) + "@" + quoteName(s.Account[at+1:])
}

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (r *report) judgeServer(s server) {
	var major, minor int
	_, _ = fmt.Sscanf(s.Version, "%d.%d", &major, &minor) // a version that cannot be read counts as old
	if major < 8 || s.isMariaDB() && (major < 10 || major == 10 && minor < 11) {
		r.fail(databaseCheck, "the server is version "+s.Version, "upgrade to MySQL 8 or MariaDB 10.11, or later")
	} else {
		r.pass(databaseCheck, "the server answers, and is version "+s.Version)
	}
	if s.variables.on("read_only") {
		r.fail(databaseCheck, "the server is read_only, as a replica is", "point DB_HOST at the primary")
	}
	if s.variables.on("innodb_read_only") {
		r.fail(databaseCheck, "the server runs with innodb_read_only, so it takes no write",
			"point DB_HOST at the primary, or take innodb_read_only out of the server's option file and restart it")
	}
	r.judgeBinlog(s.variables)
	r.judgeCluster(s.variables)
}

func (r *report) judgeBinlog(v variables) {
	if v["binlog_format"] != "STATEMENT" {
		r.pass(databaseCheck, "binlog_format is "+v["binlog_format"])
		return
	}
	message := "binlog_format is STATEMENT, with which the server refuses every write of Espejo's (error 1665)"
	if !v.on("log_bin") {
		message += " as soon as the binary log is turned on"
	}
	r.fail(databaseCheck, message, "SET GLOBAL binlog_format = 'ROW';", "and put binlog_format=ROW in the server's option file")
}

func (r *report) judgeCluster(v variables) {
	var what string
	switch {
	case v.on("wsrep_on") && v["wsrep_provider"] != "" && v["wsrep_provider"] != "none":
		what = "the server is a node of a Galera cluster, which is multi-primary"
	case v["group_replication_group_name"] != "" && !v.on("group_replication_single_primary_mode"):
		what = "the server is a node of a multi-primary replication group"
	case v.number("auto_increment_increment") > 1 && v["group_replication_group_name"] == "":
		what = "auto_increment_increment is " + v["auto_increment_increment"] + ", as on a node of a multi-primary cluster"
	default:
		return
	}
	r.warn(databaseCheck, what+": a row's lock holds on one node only, so PHP's sales must go to the same node as Espejo's, or a room can be sold twice",
		"give PHP and every copy of Espejo the same DB_HOST: one node, or a proxy that sends all writes to one")
}

// connections is the most that one copy of each service opens, in one process or apart.
func (e *exam) connections() int {
	byDefault, processes := 0, 1
	for _, service := range app.Enabled(e.source, e.services) {
		for _, size := range service.Pools {
			byDefault += size
		}
		if e.source.Get(strings.ToUpper(service.Name)+"_URL") != "" {
			processes++
		}
	}
	if each := usable[app.Config](e.source).Connections; each > 0 {
		return each * processes
	}
	return byDefault
}

func (r *report) judgeConnections(s server, needed int) {
	const lower = "or lower DB_CONEXIONES, which each process of each copy of Espejo may open"
	before := len(r.findings)
	if limit := s.variables.number("max_connections"); limit < needed+spareConnections {
		r.warn(databaseCheck, fmt.Sprintf("max_connections is %d, and Espejo may open %d connections, which leaves too few for PHP", limit, needed),
			fmt.Sprintf("raise max_connections to %d plus what PHP needs, in the server's option file", needed), lower)
	}
	// A session's max_user_connections is its account's own limit, if it has one.
	if limit := s.variables.number("max_user_connections"); limit > 0 && limit < needed {
		r.warn(databaseCheck, fmt.Sprintf("the account's max_user_connections is %d, and Espejo may open %d connections, so requests will wait", limit, needed),
			fmt.Sprintf("ALTER USER %s WITH MAX_USER_CONNECTIONS %d;", s.grantee(), needed+spareConnections), lower)
	}
	if len(r.findings) == before {
		r.pass(databaseCheck, fmt.Sprintf("the server and the account allow the %d connections that Espejo may open", needed))
	}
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
