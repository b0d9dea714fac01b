-- +goose Up
-- The MySQL file says what the table is for.
CREATE TABLE IF NOT EXISTS espejo_turnos (
  idTipoHabitacion INTEGER PRIMARY KEY,
  ventas           INTEGER NOT NULL
);
