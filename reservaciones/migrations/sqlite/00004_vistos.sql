-- +goose Up
-- The MySQL file says what the table is for.
CREATE TABLE IF NOT EXISTS espejo_vistos (
  id                    INTEGER PRIMARY KEY,
  idReservacion         INTEGER NOT NULL,
  idReplicacion         INTEGER NOT NULL,
  fecha                 TEXT    NOT NULL,
  idReservacionRespaldo INTEGER NOT NULL,
  idReplicacionRespaldo INTEGER NOT NULL
);
