-- +goose Up
-- The service writes and deletes a row here every few seconds, to know that it can write.
CREATE TABLE IF NOT EXISTS espejo_monitor_pulso (
  id      INTEGER PRIMARY KEY,
  relleno TEXT NOT NULL
);
