-- +goose Up
-- A member's request to cancel or change a reservation. fecha and fechaCierre are in Unix microseconds.
-- idHistorial was then the reservation's last entry. abierta is idReservacion while it is open, so that only one can be.
-- vigilada is set until its incident has been resolved.
CREATE TABLE IF NOT EXISTS espejo_solicitudes (
  id            bigint       NOT NULL AUTO_INCREMENT PRIMARY KEY,
  idReservacion int          NOT NULL,
  idMembresia   int          NOT NULL,
  idHistorial   bigint       NOT NULL,
  tipo          varchar(20)  NOT NULL,
  llegada       varchar(10)  NULL,
  salida        varchar(10)  NULL,
  notas         text         NULL,
  actor         varchar(255) NOT NULL,
  fecha         bigint       NOT NULL,
  estado        varchar(20)  NOT NULL,
  motivo        text         NULL,
  fechaCierre   bigint       NULL,
  abierta       int          NULL,
  vigilada      tinyint      NOT NULL,
  UNIQUE KEY uk_solicitud_abierta (abierta),
  KEY ix_solicitud_reservacion (idReservacion),
  KEY ix_solicitud_vigilada (vigilada, fechaCierre)
) ENGINE=InnoDB CHARSET=utf8mb4;
