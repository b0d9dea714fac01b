// Package portal knows the tables that Espejo shares with the PHP portal: it creates them on an
// empty database, never alters them, and reads the limits of their columns.
package portal

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"
)

// The portal's tables.
const (
	Members       = "wd_membresia"
	RoomTypes     = "rsv_tipohabitacion"
	Packages      = "rsv_paquete"
	Extras        = "rsv_extras"
	RoomPrices    = "rsv_tipohabitacionprecio"
	PackagePrices = "rsv_tipohabitacionpaquete"
	ExtraPrices   = "rsv_extraprecio"
	Seal          = "rsv_catalogoreplicacionestado"
	Reservations  = "rsv_reservacion"
	Rooms         = "rsv_reservacionhabitacion"
	RoomPackages  = "rsv_reservacionhabitacionpaquete"
	RoomExtras    = "rsv_reservacionhabitacionextra"
	Marks         = "rsv_replicacion"
)

var (
	//go:embed mysql.sql
	mysqlDDL string
	//go:embed sqlite.sql
	sqliteDDL string
)

var (
	tableDDL  = regexp.MustCompile(`(?s)CREATE TABLE IF NOT EXISTS (\w+) \((.*?)\n\)`)
	columnDDL = regexp.MustCompile(`(?m)^  ([a-z]\w+) +(\S+) +(.*?),?(?: -- (unused|optional))?$`)
)

// baselineColumn is a column that Espejo uses, as mysql.sql declares it.
type baselineColumn struct {
	name, sqlType, options string
	optional               bool
}

var baseline = sync.OnceValue(func() map[string][]baselineColumn {
	tables := map[string][]baselineColumn{}
	for _, table := range tableDDL.FindAllStringSubmatch(mysqlDDL, -1) {
		for _, column := range columnDDL.FindAllStringSubmatch(table[2], -1) {
			if column[4] != "unused" {
				tables[table[1]] = append(tables[table[1]], baselineColumn{column[1], column[2], column[3], column[4] == "optional"})
			}
		}
	}
	return tables
})

func (c baselineColumn) limits() Column {
	return parseColumn(c.sqlType, !strings.Contains(c.options, "NOT NULL"))
}
