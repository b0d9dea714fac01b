-- +goose Up
-- What is known of a sale beyond espejo_ventas, whose idReplicacion is 0 while a booking is on hold.
-- The fields of sales.Tracking say what each column means.
CREATE TABLE IF NOT EXISTS espejo_seguimiento (
  idReservacion int           NOT NULL PRIMARY KEY,
  idMembresia   int           NOT NULL,
  idHabitacion  int           NOT NULL,
  llegada       date          NOT NULL,
  marcaAlta     datetime(6)   NULL,
  heredada      tinyint       NOT NULL,
  plazo         datetime      NULL,
  vencida       tinyint       NOT NULL,
  cubierto      decimal(18,2) NULL,
  total         decimal(18,2) NOT NULL,
  aviso         varchar(40)   NOT NULL,
  pagoAvisado   tinyint       NOT NULL,
  revisarEn     datetime      NULL,
  cambios       bigint        NOT NULL,
  KEY ix_seguimiento_revisar (revisarEn)
) ENGINE=InnoDB CHARSET=utf8mb4;
