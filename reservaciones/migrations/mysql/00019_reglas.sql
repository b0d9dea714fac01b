-- +goose NO TRANSACTION
-- +goose Up
-- The sales rules. 0 and '' say nothing, and dias has a bit for each weekday, from Sunday. The times are in APP_TIMEZONE.
CREATE TABLE IF NOT EXISTS espejo_reglas (
  id               int          NOT NULL AUTO_INCREMENT PRIMARY KEY,
  idTipoHabitacion int          NOT NULL,
  desde            varchar(10)  NOT NULL,
  hasta            varchar(10)  NOT NULL,
  dias             int          NOT NULL,
  cerrado          tinyint      NOT NULL,
  minimoNoches     int          NOT NULL,
  maximoNoches     int          NOT NULL,
  maximoPersonas   int          NOT NULL,
  abreDias         int          NULL,
  porSocio         int          NOT NULL,
  reserva          int          NOT NULL,
  creadaPor        text         NOT NULL,
  creadaEn         varchar(19)  NOT NULL,
  quitadaPor       text         NOT NULL,
  quitadaEn        varchar(19)  NOT NULL
) ENGINE=InnoDB CHARSET=utf8mb4;

-- Whether a request asked for the dates that its reservation already had, and their price and stock when it was made.
SET @ddl = IF(NOT EXISTS (SELECT 1 FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'espejo_solicitudes' AND COLUMN_NAME = 'cupo'),
  'ALTER TABLE espejo_solicitudes ADD mismasFechas tinyint NOT NULL DEFAULT 0, ADD importe decimal(15,2) NULL, ADD cupo tinyint NULL', 'DO 0');
PREPARE ddl FROM @ddl;
EXECUTE ddl;
