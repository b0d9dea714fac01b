package rig

import (
	"net"
	"strconv"

	"github.com/go-sql-driver/mysql"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

// AsPrivate gives the setting that makes db the front desk's database, for `espejo catalog send mysql`.
func AsPrivate(db *dbtest.Database) Settings {
	dsn := mysql.NewConfig()
	dsn.User, dsn.Passwd, dsn.DBName = db.Config.Username, string(db.Config.Password), db.Config.Database
	dsn.ParseTime = true // as DSNs often have it; the source must read dates as text all the same
	dsn.Net, dsn.Addr = "tcp", net.JoinHostPort(db.Config.Host, strconv.Itoa(db.Config.Port))
	if db.Config.Socket != "" {
		dsn.Net, dsn.Addr = "unix", db.Config.Socket
	}
	return Settings{"PRIVADO_DSN": dsn.FormatDSN()}
}
