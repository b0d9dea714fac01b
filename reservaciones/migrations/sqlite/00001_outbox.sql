-- +goose Up
CREATE TABLE espejo_sondeo (
  id     INTEGER PRIMARY KEY,
  ultimo INTEGER NOT NULL DEFAULT 0
);
INSERT INTO espejo_sondeo (id) VALUES (1);
