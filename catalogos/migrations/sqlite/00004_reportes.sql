-- +goose Up
-- Incidents on their way to the monitor. Each is written in the transaction that caused it.
CREATE TABLE IF NOT EXISTS espejo_catalogos_reportes (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  creadoEn DATETIME NOT NULL,
  lote     TEXT     NOT NULL
);
