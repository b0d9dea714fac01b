-- +goose Up
-- The MySQL file says what all this is for.
CREATE TABLE espejo_reglas (
  id               INTEGER PRIMARY KEY AUTOINCREMENT,
  idTipoHabitacion INTEGER NOT NULL,
  desde            TEXT    NOT NULL,
  hasta            TEXT    NOT NULL,
  dias             INTEGER NOT NULL,
  cerrado          INTEGER NOT NULL,
  minimoNoches     INTEGER NOT NULL,
  maximoNoches     INTEGER NOT NULL,
  maximoPersonas   INTEGER NOT NULL,
  abreDias         INTEGER,
  porSocio         INTEGER NOT NULL,
  reserva          INTEGER NOT NULL,
  creadaPor        TEXT    NOT NULL,
  creadaEn         TEXT    NOT NULL,
  quitadaPor       TEXT    NOT NULL,
  quitadaEn        TEXT    NOT NULL
);

ALTER TABLE espejo_solicitudes ADD mismasFechas INTEGER NOT NULL DEFAULT 0;
ALTER TABLE espejo_solicitudes ADD importe REAL;
ALTER TABLE espejo_solicitudes ADD cupo INTEGER;
