-- +goose NO TRANSACTION
-- +goose Up
-- espejo_pagos becomes a ledger. The fields of account.Entry say what each column means.
SET @ddl = IF(NOT EXISTS (SELECT 1 FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'espejo_pagos' AND COLUMN_NAME = 'tipo'),
  'ALTER TABLE espejo_pagos ADD tipo varchar(20) NOT NULL DEFAULT '''', ADD pago varchar(255) NOT NULL DEFAULT '''', ADD total decimal(18,2) NOT NULL DEFAULT 0,
  ADD respuesta varchar(40) NOT NULL DEFAULT '''', ADD actor varchar(255) NOT NULL DEFAULT '''', ADD motivo varchar(500) NOT NULL DEFAULT '''',
  ADD instante datetime NULL', 'DO 0');
PREPARE ddl FROM @ddl;
EXECUTE ddl;
SET @ddl = IF(NOT EXISTS (SELECT 1 FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'espejo_seguimiento' AND COLUMN_NAME = 'enLinea'),
  'ALTER TABLE espejo_seguimiento ADD enLinea tinyint NOT NULL DEFAULT 0, ADD anticipo decimal(18,2) NOT NULL DEFAULT 0', 'DO 0');
PREPARE ddl FROM @ddl;
EXECUTE ddl;

-- The booking for which an integration confirmed a reference.
CREATE TABLE IF NOT EXISTS espejo_referencias (
  integracion   varbinary(64)   NOT NULL,
  referencia    varbinary(1020) NOT NULL,
  idReservacion int             NOT NULL,
  PRIMARY KEY (integracion, referencia)
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;

-- Each hold counts itself here, so that two of one member conflict on any node of a cluster.
CREATE TABLE IF NOT EXISTS espejo_turnos_socio (
  idMembresia int    NOT NULL PRIMARY KEY,
  ventas      bigint NOT NULL
) ENGINE=InnoDB;
