-- +goose NO TRANSACTION
-- +goose Up
-- What happened to each reservation, with the numbers that it had then. fecha is in Unix microseconds.
-- alta is set on the entry that made the reservation. evento is its place in the member API's feed:
-- 0 until a reader numbers it, and -1 if it is no event.
CREATE TABLE IF NOT EXISTS espejo_historial (
  id                   bigint       NOT NULL AUTO_INCREMENT PRIMARY KEY,
  fecha                bigint       NOT NULL,
  tipo                 varchar(20)  NOT NULL,
  actor                varchar(255) NOT NULL,
  motivo               text         NOT NULL,
  idReservacion        int          NULL,
  idReservacionPrivado int          NULL,
  reservacionNo        bigint       NULL,
  idMembresia          int          NOT NULL,
  membresiaNo          varchar(255) NOT NULL,
  alta                 tinyint      NOT NULL,
  evento               bigint       NOT NULL,
  cambios              longtext     NOT NULL,
  KEY ix_historial_reservacion (idReservacion),
  KEY ix_historial_privado (idReservacionPrivado),
  KEY ix_historial_folio (reservacionNo),
  KEY ix_historial_evento (evento)
) ENGINE=InnoDB CHARSET=utf8mb4;

-- A digest of each refusal in the history, so that a repeat adds nothing.
CREATE TABLE IF NOT EXISTS espejo_historial_rehusos (
  idReservacionPrivado int    NOT NULL,
  huella               bigint NOT NULL,
  fecha                bigint NOT NULL,
  PRIMARY KEY (idReservacionPrivado, huella)
) ENGINE=InnoDB;

-- One row, id 1: the last event that was numbered, and the last that was pruned with its fecha.
CREATE TABLE IF NOT EXISTS espejo_historial_eventos (
  id          int    NOT NULL PRIMARY KEY,
  ultimo      bigint NOT NULL DEFAULT 0,
  podado      bigint NOT NULL DEFAULT 0,
  fechaPodado bigint NOT NULL DEFAULT 0
) ENGINE=InnoDB;
INSERT IGNORE INTO espejo_historial_eventos (id) VALUES (1);
