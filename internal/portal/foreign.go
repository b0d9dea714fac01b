package portal

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
)

// FilledForeign names the columns that Espejo does not write, and that hold something other than
// their default in a row that meets a condition.
func FilledForeign(tx *database.Tx, table, condition string, args ...any) (filled []string, err error) {
	query := "SELECT COLUMN_NAME AS name, COLUMN_DEFAULT AS preset FROM information_schema.COLUMNS" +
		" WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ? AND EXTRA = '' ORDER BY ORDINAL_POSITION" // no generated or self-updating column
	if tx.SQLite() {
		query = "SELECT name, dflt_value AS preset FROM pragma_table_info(?)"
	}
	var columns []struct {
		Name   string
		Preset sql.NullString
	}
	if err := tx.Raw(query, table).Scan(&columns).Error; err != nil {
		return nil, fmt.Errorf("read the columns of %s: %w", table, err)
	}
	written := append(Baseline(table).Names(table), CreatedAt, UpdatedAt)
	for _, column := range columns {
		preset := column.Preset.String // MariaDB and SQLite give it as SQL, and MySQL as a value
		if slices.ContainsFunc(written, func(name string) bool { return strings.EqualFold(name, column.Name) }) ||
			strings.HasSuffix(preset, ")") || strings.HasPrefix(strings.ToUpper(preset), "CURRENT_") {
			continue
		}
		name := "`" + strings.ReplaceAll(column.Name, "`", "``") + "`"
		differs, values := name+" IS NOT NULL", args
		if column.Preset.Valid && preset != "NULL" {
			differs, values = "("+name+" IS NULL OR "+name+" <> ?)", append(slices.Clone(args), strings.Trim(preset, "'"))
		}
		found, err := database.Ints(tx, "SELECT 1 FROM "+table+" WHERE ("+condition+") AND "+differs+" LIMIT 1", values...)
		if err != nil {
			return nil, fmt.Errorf("read %s.%s: %w", table, column.Name, err)
		}
		if len(found) > 0 {
			filled = append(filled, table+"."+column.Name)
		}
	}
	return filled, nil
}

// FilledIn is FilledForeign for all the rows of the reservations whose ids a list or a subquery gives.
func FilledIn(tx *database.Tx, ids string) (filled []string, err error) {
	own := "idReservacion IN " + ids
	ofRooms := "idReservacionHabitacion IN (SELECT idReservacionHabitacion FROM " + Rooms + " WHERE " + own + ")"
	for _, each := range [][2]string{{Reservations, own}, {Rooms, own}, {RoomPackages, ofRooms}, {RoomExtras, ofRooms}, {Marks, own}} {
		more, err := FilledForeign(tx, each[0], each[1])
		if err != nil {
			return nil, err
		}
		filled = append(filled, more...)
	}
	return filled, nil
}
