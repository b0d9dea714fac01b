-- +goose Up
-- Each sale counts itself here. A lock is local to a cluster's node, but two writes of one row conflict on any.
CREATE TABLE IF NOT EXISTS espejo_turnos (
  idTipoHabitacion int    NOT NULL PRIMARY KEY,
  ventas           bigint NOT NULL
) ENGINE=InnoDB;
