-- +goose Up
-- The MySQL file says what the table is for.
CREATE TABLE IF NOT EXISTS espejo_seguimiento (
  idReservacion INTEGER PRIMARY KEY,
  idMembresia   INTEGER NOT NULL,
  idHabitacion  INTEGER NOT NULL,
  llegada       TEXT    NOT NULL,
  marcaAlta     TEXT,
  heredada      INTEGER NOT NULL,
  plazo         TEXT,
  vencida       INTEGER NOT NULL,
  cubierto      TEXT,
  total         TEXT    NOT NULL,
  aviso         TEXT    NOT NULL,
  pagoAvisado   INTEGER NOT NULL,
  revisarEn     TEXT,
  cambios       INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS ix_seguimiento_revisar ON espejo_seguimiento (revisarEn);
