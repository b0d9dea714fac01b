package outbox

import (
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/status"
)

// Entry is a mark as an operator sees it.
type Entry struct {
	ID            int    `json:"idReplicacion"`
	ReservationID int    `json:"idReservacion"`
	State         string `json:"replicacionEstado"`
	Attempts      int    `json:"replicacionIntentos"`
	AgeSeconds    int    `json:"antiguedadSegundos"`
	MemberNumber  string `json:"membresiaNo"`
	Message       string `json:"replicacionMensaje"`
}

// Unsettled lists the marks that are open or in Error, oldest first.
func Unsettled(tx *database.Tx) ([]Entry, error) {
	return list(tx, gorm.Expr("replicacionEstado IN ?", []string{Pending, Leased, Failed}))
}

// MarksOf lists a reservation's marks, oldest first.
func MarksOf(tx *database.Tx, reservationID int) ([]Entry, error) {
	return list(tx, gorm.Expr("idReservacion = ?", reservationID))
}

func list(tx *database.Tx, which clause.Expression) (entries []Entry, err error) {
	err = tx.Model(&Mark{}).
		Select("idReplicacion AS id, idReservacion AS reservation_id, replicacionEstado AS state, replicacionIntentos AS attempts, " +
			tx.SecondsSince("replicacionFechaAlta") + " AS age_seconds, membresiaNo AS member_number, replicacionMensaje AS message").
		Joins("LEFT JOIN rsv_reservacion USING (idReservacion) LEFT JOIN wd_membresia USING (idMembresia)").
		Where(which).Order("idReplicacion").Scan(&entries).Error
	if err != nil {
		return nil, fmt.Errorf("list marks: %w", err)
	}
	return entries, nil
}

// Mark is the entry's own.
func (e Entry) Mark() Mark {
	return Mark{ID: e.ID, ReservationID: e.ReservationID, State: e.State, Attempts: e.Attempts}
}

// Stuck tells whether the mark is in Error, or open and has waited too long.
func (e Entry) Stuck() bool {
	return e.State == Failed || e.Mark().Open() && time.Duration(e.AgeSeconds)*time.Second >= status.Patience
}

// Owners gives the reservation of each of some marks.
func Owners(tx *database.Tx, ids ...int) (map[int]int, error) {
	var marks []Mark
	if err := markModel.Query(tx.DB).Where("idReplicacion IN " + database.List(ids)).Find(&marks).Error; err != nil {
		return nil, fmt.Errorf("read marks: %w", err)
	}
	owners := make(map[int]int, len(marks))
	for _, mark := range marks {
		owners[mark.ID] = mark.ReservationID
	}
	return owners, nil
}

// Aged is a mark with the seconds since it was added, and those that it waited to be closed.
type Aged struct {
	ReservationID int
	State         string
	Age, Wait     int
}

// Recent gives the marks of the last seconds, newest first. It goes by age, because the zone of the database's clock is unknown.
func Recent(tx *database.Tx, seconds int) (marks []Aged, err error) {
	age := tx.SecondsSince("replicacionFechaAlta")
	recent, err := database.Since(tx, portal.Marks, "idReplicacion", fmt.Sprint(age, " <= ", seconds))
	if err == nil {
		err = recent.Select("idReservacion AS reservation_id, replicacionEstado AS state, "+age+" AS age, "+age+" - "+tx.SecondsSince("replicacionFechaCierre")+" AS wait").
			Where(age+" <= ?", seconds).Order("idReplicacion DESC").Scan(&marks).Error
	}
	return marks, err
}
