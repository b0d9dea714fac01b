package catalogos

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/espejo-replica/espejo/canonicalizer"
)

// Source reads the front desk's catalogues as they are now. It may leave out the prices of years
// before fromYear. Its FromYear and Counters may stay zero: a Sender takes them as lower bounds.
type Source func(ctx context.Context, fromYear int) (Snapshot, error)

// ParseSnapshot reads {"catalogos": {…}} with all six lists, and optionally "version" (2), "ventana"
// and "versiones"; other members are ignored. It refuses what PHP would silently turn into another
// value, such as the price "1,250.00".
func ParseSnapshot(data []byte) (Snapshot, error) {
	var (
		version = json.Number("2")
		from    struct {
			Year json.Number `json:"anioDesde"`
		}
		counters map[string]json.Number
		faults   []error
	)
	members := map[string]any{"version": &version, "ventana": &from, "versiones": &counters}
	catalogues, err := canonicalizer.Strict{Version: canonicalizer.V2, Member: func(name string, value []byte) {
		// PHP writes an empty object as [].
		if target := members[name]; target != nil && string(value) != "[]" && json.Unmarshal(value, target) != nil {
			faults = append(faults, fmt.Errorf("%q does not have the shape that docs/catalogues.md gives", name))
		}
	}}.Parse(data)
	whole := func(name string, number json.Number) int64 {
		n, err := cmp.Or(number, "0").Float64()
		if err != nil || n < 0 || n > 1<<53 || n != math.Trunc(n) {
			faults = append(faults, fmt.Errorf("%s is %s, not a whole number of 0 or more", name, number))
		}
		return int64(n)
	}
	if whole("version", version) != int64(canonicalizer.V2) {
		return Snapshot{}, fmt.Errorf("the snapshot is of contract %s, and only contract 2 can be sent", version)
	}
	snapshot := Snapshot{Catalogues: catalogues, FromYear: int(whole("ventana.anioDesde", from.Year)), Counters: Counters{
		RoomTypes: whole("versiones.tipohabitacion", counters["tipohabitacion"]),
		Packages:  whole("versiones.paquete", counters["paquete"]),
		Extras:    whole("versiones.extra", counters["extra"]),
	}}
	if err := errors.Join(append(faults, err)...); err != nil {
		return Snapshot{}, err
	}
	return snapshot, nil
}

var tables = map[string]string{
	"tipoHabitacion":        "rsv_tipohabitacion",
	"paquete":               "rsv_paquete",
	"extra":                 "rsv_extras",
	"tipoHabitacionPrecio":  "rsv_tipohabitacionprecio",
	"tipoHabitacionPaquete": "rsv_tipohabitacionpaquete",
	"extraPrecio":           "rsv_extraprecio",
}

// MySQL is a Source over the six catalogue tables of a MySQL or MariaDB database, or views of their
// names and columns. It reads them in one read-only REPEATABLE READ transaction, and needs only SELECT.
func MySQL(db *sql.DB) Source {
	return func(ctx context.Context, fromYear int) (Snapshot, error) {
		tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
		if err != nil {
			return Snapshot{}, fmt.Errorf("open the database: %w", err)
		}
		defer func() { _ = tx.Rollback() }()
		lists := map[string][]map[string]*string{}
		for _, catalogue := range canonicalizer.V2.Catalogues() {
			if lists[catalogue.Name], err = readTable(ctx, tx, catalogue, fromYear); err != nil {
				return Snapshot{}, fmt.Errorf("read %s: %w", tables[catalogue.Name], err)
			}
		}
		// Through JSON and not canonicalizer.FromSQL, which would make a view's NULL price 0.00.
		data, err := json.Marshal(map[string]any{"catalogos": lists})
		if err != nil {
			return Snapshot{}, err
		}
		return ParseSnapshot(data)
	}
}

func readTable(ctx context.Context, tx *sql.Tx, catalogue canonicalizer.Catalogue, fromYear int) ([]map[string]*string, error) {
	rows, err := tx.QueryContext(ctx, selectAll(catalogue, fromYear))
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	values := make([]*string, len(catalogue.Fields))
	targets := make([]any, len(values))
	for i := range values {
		targets[i] = &values[i]
	}
	list := []map[string]*string{}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		row := make(map[string]*string, len(values))
		for i, field := range catalogue.Fields {
			row[field.Name] = values[i]
		}
		list = append(list, row)
	}
	return list, rows.Err()
}

// selectAll asks for text, so that no driver option can turn 0000-00-00 into the year 1.
func selectAll(catalogue canonicalizer.Catalogue, fromYear int) string {
	columns, where := make([]string, len(catalogue.Fields)), ""
	for i, field := range catalogue.Fields {
		columns[i] = "CAST(" + field.Name + " AS CHAR)"
		if field.Kind == canonicalizer.Year {
			where = fmt.Sprintf(" WHERE %s >= %d", field.Name, fromYear)
		}
	}
	return "SELECT " + strings.Join(columns, ", ") + " FROM " + tables[catalogue.Name] + where
}
