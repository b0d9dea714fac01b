-- +goose Up
CREATE TABLE espejo_sondeo (
  id     INTEGER PRIMARY KEY,
  ultimo TEXT
);
INSERT INTO espejo_sondeo (id) VALUES (1);

CREATE TABLE espejo_aviso (
  id     INTEGER PRIMARY KEY AUTOINCREMENT,
  evento TEXT NOT NULL
);
