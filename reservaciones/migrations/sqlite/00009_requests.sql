-- +goose Up
-- A member's request to cancel or change a reservation. fecha and fechaCierre are in Unix microseconds.
-- idHistorial was then the reservation's last entry. abierta is idReservacion while it is open, so that only one can be.
-- vigilada is set until its incident has been resolved.
CREATE TABLE IF NOT EXISTS espejo_solicitudes (
  id            INTEGER PRIMARY KEY AUTOINCREMENT,
  idReservacion INTEGER NOT NULL,
  idMembresia   INTEGER NOT NULL,
  idHistorial   INTEGER NOT NULL,
  tipo          TEXT    NOT NULL,
  llegada       TEXT,
  salida        TEXT,
  notas         TEXT,
  actor         TEXT    NOT NULL,
  fecha         INTEGER NOT NULL,
  estado        TEXT    NOT NULL,
  motivo        TEXT,
  fechaCierre   INTEGER,
  abierta       INTEGER UNIQUE,
  vigilada      INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS ix_solicitud_reservacion ON espejo_solicitudes (idReservacion);
CREATE INDEX IF NOT EXISTS ix_solicitud_vigilada ON espejo_solicitudes (vigilada, fechaCierre);
