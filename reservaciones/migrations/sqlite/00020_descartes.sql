-- +goose Up
-- The MySQL file says what this is for.
CREATE TABLE espejo_retenidas_descartes (
  idReservacionPrivado INTEGER NOT NULL PRIMARY KEY,
  fecha                INTEGER NOT NULL
);
