package e2e

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// phpStores writes a reservation of one room as the PHP portal would. With no pointer it is a sale, and has a mark.
func phpStores(t *testing.T, db *dbtest.Database, pointer int, entry deskEntry) {
	t.Helper()
	replica, mark := fmt.Sprintf("'Reservado', %d, 'Privado', %d, '%s', NOW()", pointer, entry.version, entry.hash()), ""
	if pointer == 0 {
		replica, mark = "'Pendiente', NULL, 'Portal', 0, NULL, NULL", "; INSERT INTO rsv_replicacion (idReservacion) VALUES (@id)"
	}
	db.Script(t, fmt.Sprintf(`
		INSERT INTO rsv_reservacion (idMembresia, reservacionTipo, reservacionFechaLlegada, reservacionFechaSalida, reservacionImporte,
			reservacionNoHabitaciones, reservacionEstado, idReservacionPrivado, reservacionMaestro, reservacionVersionReplica,
			reservacionHashReplica, reservacionFechaReplica)
		SELECT idMembresia, 'Socio', '%[1]s', '%[2]s', %[3]s, 1, %[4]s FROM wd_membresia WHERE membresiaNo = '%[5]s';
		SET @id = LAST_INSERT_ID();
		INSERT INTO rsv_reservacionhabitacion VALUES (NULL, @id, NULLIF(600000 + %[6]d, 600000), 1, 'Activo', 'Socio',
			'%[1]s 15:00:00', '%[2]s 12:00:00', 2, 0, 1, %[3]s, NULL)%[7]s`,
		rig.Day("06-01"), rig.Day("06-03"), entry.amount, replica, entry.member, pointer, mark))
}

// phpRequest is an entrante from a sender with its own header and signed text.
func phpRequest(t *testing.T, d *rig.Deployment, snapshot rig.Doc) *http.Request {
	t.Helper()
	body, now := rig.Encode(t, snapshot), strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, []byte(rig.Secret))
	mac.Write([]byte(now + "." + string(body)))
	request := d.Request(t, http.MethodPost, rig.Entrante, body)
	request.Header.Set("X-Firma", fmt.Sprintf("%x", mac.Sum(nil)))
	request.Header.Set("X-Timestamp", now)
	return request
}

// The next id is the only part of a table's definition that traffic may change.
var nextID = regexp.MustCompile(` AUTO_INCREMENT=\d+`)

func tableDefinitions(t *testing.T, db *dbtest.Database, tables []string) (definitions []string) {
	t.Helper()
	for _, table := range tables {
		definitions = append(definitions, nextID.ReplaceAllString(db.Row(t, "SHOW CREATE TABLE "+table), ""))
	}
	return append(definitions, db.Rows(t, "SHOW TRIGGERS")...)
}

func TestCutOverAndRollback(t *testing.T) {
	t.Parallel()
	rig.Each(t, func(t *testing.T, layout rig.Layout) {
		portal, book := dbtest.MySQL(t).WithPortal(t), deskBook{}
		portal.Script(t, deskRates())
		book.write(1, "1001", "100.00")
		phpStores(t, portal, 1, book[1])
		phpStores(t, portal, 0, deskEntry{member: "1002", amount: "6200.20"})
		tables := portal.Rows(t, "SHOW TABLES")
		definitions, rows := tableDefinitions(t, portal, tables), portal.Dump(t, tables...)
		d := rig.New(t, layout, portal, rig.NewMailbox(t).Settings())

		t.Log("doctor reads a recorded request, and changes nothing")
		var recorded bytes.Buffer
		require.NoError(t, phpRequest(t, d, book.snapshot(t, 1)).Write(&recorded))
		recording := filepath.Join(t.TempDir(), "entrante.http")
		require.NoError(t, os.WriteFile(recording, recorded.Bytes(), 0o600))
		diagnosis := d.Run(t, "doctor", "--request", recording)
		require.Equal(t, 1, diagnosis.Code, diagnosis.Stderr)
		advice := rig.Settings{}
		for _, line := range regexp.MustCompile(`(?m)^ +(REPLICACION_\w+)=(.*)$`).FindAllStringSubmatch(diagnosis.Stdout, -1) {
			advice[line[1]] = line[2]
		}
		require.Equal(t, rig.Settings{"REPLICACION_FIRMA_CABECERA": "X-Firma", "REPLICACION_FIRMA_PLANTILLA_CUERPO": "{timestamp}.{body}"}, advice)
		require.Equal(t, tables, portal.Rows(t, "SHOW TABLES"))

		t.Log("Espejo starts with its advice, and finds both sides equal")
		d.Restart(t, advice)
		d.Run(t, "doctor", "--request", recording).OK(t)
		book.requireMirrored(t, d)
		rates := rig.Command{Settings: d.Settings, Stdin: string(rig.Encode(t, rig.Catalogue(t)))}
		rates.Run(t, "catalog", "verify", "-").OK(t)
		require.Equal(t, rows, portal.Dump(t, tables...))

		t.Log("the sender resumes, and collects what PHP sold")
		call := func(method, target string, body rig.Doc) rig.Doc {
			args := []string{"call", method, target}
			if body != nil {
				args = append(args, "-")
			}
			reply, err := rig.ParseDoc([]byte(rig.Command{Settings: d.Settings, Stdin: string(rig.Encode(t, body))}.Run(t, args...).OK(t)))
			require.NoError(t, err)
			return reply
		}
		pending := rig.Reply{Doc: call(http.MethodGet, rig.Pendientes, nil)}
		require.Equal(t, 1, pending.Len("data.items"))
		call(http.MethodPost, rig.Veredicto, rig.Verdict(pending, 0, 2))
		book.write(1, "1001", "150.00")
		book.write(2, "1002", "6200.20")
		book.write(3, "1003", "300.00")
		for _, id := range book.ids() {
			rig.Send(t, phpRequest(t, d, book.snapshot(t, id))).Require(t, http.StatusOK)
		}
		rates.Run(t, "catalog", "send", "-").OK(t)
		sale := d.Book(t, d.Key(t, "sitio"), "antes-de-volver", rig.Booking(t)).Require(t, http.StatusOK).Text("datos.idReservacion")
		book.requireMirrored(t, d)

		t.Log("rollback: PHP finds its own tables, with the last sale waiting in the outbox")
		d.Stop(t)
		assert.Equal(t, definitions, tableDefinitions(t, portal, tables))
		for _, table := range portal.Rows(t, "SHOW TABLES") {
			assert.True(t, slices.Contains(tables, table) || strings.HasPrefix(table, "espejo_"), table)
		}
		assert.Empty(t, portal.Rows(t, `SELECT TABLE_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS
			WHERE CONSTRAINT_SCHEMA = DATABASE() AND TABLE_NAME LIKE 'espejo%' AND REFERENCED_TABLE_NAME IN ?`, tables),
			"a foreign key of Espejo's would get in PHP's way")
		assert.Equal(t, sale, portal.Row(t, "SELECT idReservacion FROM rsv_replicacion WHERE replicacionEstado = 'Pendiente'"))
		portal.Exec(t, "UPDATE rsv_replicacion SET replicacionEstado = 'Replicado', replicacionFechaCierre = NOW(6) WHERE idReservacion = ?", sale)
		book.write(4, "1004", "400.00")
		phpStores(t, portal, 4, book[4])

		t.Log("a second cut-over takes up what PHP did meanwhile")
		d.Start(t)
		assert.Zero(t, call(http.MethodGet, rig.Pendientes, nil).Len("data.items"))
		book.write(4, "1004", "450.00")
		rig.Send(t, phpRequest(t, d, book.snapshot(t, 4))).Require(t, http.StatusOK)
		book.requireMirrored(t, d)
	})
}
