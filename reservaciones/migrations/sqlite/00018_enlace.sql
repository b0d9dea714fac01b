-- +goose Up
-- The MySQL file says what this is for.
CREATE TABLE espejo_enlace (
  id      INTEGER NOT NULL PRIMARY KEY,
  vistoEn TEXT    NOT NULL,
  estado  TEXT    NOT NULL
);
