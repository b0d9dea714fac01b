package database_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
)

func TestARefusalNamesItsRuleAndNoValue(t *testing.T) {
	each(t, func(t *testing.T, db *dbtest.Database) {
		db.Script(t, `CREATE TABLE guest (id int PRIMARY KEY, name varchar(20) NOT NULL, age int, room int,
			CONSTRAINT uk_name UNIQUE (name), CONSTRAINT ck_age CHECK (age < 150), CONSTRAINT fk_room FOREIGN KEY (room) REFERENCES counter (id));
			INSERT INTO guest VALUES (1, 'O''Peña', 30, 1)`)
		for values, names := range map[string][2]string{
			"2, 'O''Peña', 30, 1": {"el índice único (guest.)?uk_name", "el índice único guest.name"},
			"2, 'Ruiz', 200, 1":   {"la regla CHECK ck_age", "la regla CHECK ck_age"},
			"2, 'Ruiz', 30, 9":    {"la llave foránea fk_room", "la llave foránea"},
			"2, NULL, 30, 1":      {"la columna obligatoria name", "la columna obligatoria guest.name"},
		} {
			err := db.Write(t.Context(), func(tx *database.Tx) error { return tx.Exec("INSERT INTO guest VALUES (" + values + ")").Error })
			refusal, refused := database.RefusalOf(err)
			require.True(t, refused, err)
			if db.SQLite() {
				names[0] = names[1]
			}
			assert.Regexp(t, "^"+names[0]+"$", refusal.String(), err)
			assert.False(t, database.Transient(err), err)
		}
		_, refused := database.RefusalOf(db.Read(t.Context()).Exec("SELECT nothing FROM guest").Error)
		assert.False(t, refused)
	})
}

func TestAnIDThatHasRunOutIsARefusal(t *testing.T) {
	t.Parallel()
	db := dbtest.MySQL(t)
	db.Script(t, "CREATE TABLE tiny (id tinyint AUTO_INCREMENT PRIMARY KEY); INSERT INTO tiny VALUES (127)")
	err := db.Write(t.Context(), func(tx *database.Tx) error { return tx.Exec("INSERT INTO tiny VALUES ()").Error })
	_, refused := database.RefusalOf(err)
	assert.True(t, refused, err)
}

func TestATriggersRefusalGivesItsText(t *testing.T) {
	each(t, func(t *testing.T, db *dbtest.Database) {
		const text = "'temporada (alta) cerrada'"
		bodies := []string{
			"FOR EACH ROW SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = " + text,
			"FOR EACH ROW SIGNAL SQLSTATE '45001' SET MYSQL_ERRNO = 30001, MESSAGE_TEXT = " + text,
			"FOR EACH ROW SIGNAL SQLSTATE '23000' SET MESSAGE_TEXT = " + text,
			"FOR EACH ROW SIGNAL SQLSTATE '02000' SET MESSAGE_TEXT = " + text,
		}
		if db.SQLite() {
			bodies = []string{
				"BEGIN SELECT RAISE(ABORT, " + text + "); END", "BEGIN SELECT RAISE(FAIL, " + text + "); END", "BEGIN SELECT RAISE(ROLLBACK, " + text + "); END",
			}
		}
		for _, body := range bodies {
			db.Script(t, "DROP TRIGGER IF EXISTS season; CREATE TRIGGER season BEFORE DELETE ON counter "+body)
			err := db.Write(t.Context(), func(tx *database.Tx) error { return tx.Exec("DELETE FROM counter").Error })
			refusal, refused := database.RefusalOf(err)
			require.True(t, refused, err)
			assert.Equal(t, "un disparador que dice «temporada (alta) cerrada»", refusal.String(), body)
			assert.False(t, database.Transient(err), err)
		}
	})
}
