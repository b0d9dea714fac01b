-- +goose Up
-- What happened to each reservation, with the numbers that it had then. fecha is in Unix microseconds.
-- alta is set on the entry that made the reservation. evento is its place in the member API's feed:
-- 0 until a reader numbers it, and -1 if it is no event.
CREATE TABLE IF NOT EXISTS espejo_historial (
  id                   INTEGER PRIMARY KEY AUTOINCREMENT,
  fecha                INTEGER NOT NULL,
  tipo                 TEXT    NOT NULL,
  actor                TEXT    NOT NULL,
  motivo               TEXT    NOT NULL,
  idReservacion        INTEGER,
  idReservacionPrivado INTEGER,
  reservacionNo        INTEGER,
  idMembresia          INTEGER NOT NULL,
  membresiaNo          TEXT    NOT NULL,
  alta                 INTEGER NOT NULL,
  evento               INTEGER NOT NULL,
  cambios              TEXT    NOT NULL
);
CREATE INDEX IF NOT EXISTS ix_historial_reservacion ON espejo_historial (idReservacion);
CREATE INDEX IF NOT EXISTS ix_historial_privado ON espejo_historial (idReservacionPrivado);
CREATE INDEX IF NOT EXISTS ix_historial_folio ON espejo_historial (reservacionNo);
CREATE INDEX IF NOT EXISTS ix_historial_evento ON espejo_historial (evento);

-- A digest of each refusal in the history, so that a repeat adds nothing.
CREATE TABLE IF NOT EXISTS espejo_historial_rehusos (
  idReservacionPrivado INTEGER NOT NULL,
  huella               INTEGER NOT NULL,
  fecha                INTEGER NOT NULL,
  PRIMARY KEY (idReservacionPrivado, huella)
);

-- One row, id 1: the last event that was numbered, and the last that was pruned with its fecha.
CREATE TABLE IF NOT EXISTS espejo_historial_eventos (
  id          INTEGER PRIMARY KEY,
  ultimo      INTEGER NOT NULL DEFAULT 0,
  podado      INTEGER NOT NULL DEFAULT 0,
  fechaPodado INTEGER NOT NULL DEFAULT 0
);
INSERT OR IGNORE INTO espejo_historial_eventos (id) VALUES (1);
