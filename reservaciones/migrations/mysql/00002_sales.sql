-- +goose Up
-- No foreign key reaches the portal's tables: they may be views, and the PHP portal may delete from them.

-- An Idempotency-Key, the hash of the request that used it and, for a payment, the booking in its path.
CREATE TABLE IF NOT EXISTS espejo_intenciones (
  integracion   varbinary(64)  NOT NULL,
  llave         varbinary(100) NOT NULL,
  huella        varbinary(64)  NOT NULL,
  idReservacion int            NULL,
  fecha         datetime(6)    NOT NULL DEFAULT CURRENT_TIMESTAMP(6),
  PRIMARY KEY (integracion, llave)
) ENGINE=InnoDB;

-- A booking made through the member API. pago is empty when it is paid at the desk.
CREATE TABLE IF NOT EXISTS espejo_ventas (
  idReservacion int            NOT NULL PRIMARY KEY,
  idReplicacion int            NOT NULL,
  integracion   varbinary(64)  NOT NULL,
  llave         varbinary(100) NOT NULL,
  pago          varchar(20)    NOT NULL,
  vigilancia    tinyint        NOT NULL DEFAULT 0,
  UNIQUE KEY uk_venta_llave (integracion, llave),
  KEY ix_venta_vigilancia (vigilancia)
) ENGINE=InnoDB CHARSET=utf8mb4;

-- Everything that a payment provider said of a booking.
CREATE TABLE IF NOT EXISTS espejo_pagos (
  idPago        bigint        NOT NULL AUTO_INCREMENT PRIMARY KEY,
  idReservacion int           NOT NULL,
  referencia    varchar(255)  NOT NULL,
  importe       decimal(18,2) NOT NULL,
  estado        varchar(20)   NOT NULL,
  fecha         datetime(6)   NOT NULL DEFAULT CURRENT_TIMESTAMP(6),
  KEY ix_pago_reservacion (idReservacion)
) ENGINE=InnoDB CHARSET=utf8mb4;

-- The append-only ledger. A till sale has integracion and idExterno; an adjustment, txAjustada and motivo.
CREATE TABLE IF NOT EXISTS espejo_puntos (
  tx          bigint         NOT NULL AUTO_INCREMENT PRIMARY KEY,
  integracion varbinary(64)  NULL,
  idExterno   varbinary(400) NULL,
  txAjustada  bigint         NULL,
  motivo      varchar(500)   NULL,
  idMembresia int            NOT NULL,
  membresiaNo varchar(255)   NOT NULL,
  importe     decimal(18,2)  NOT NULL,
  puntos      bigint         NOT NULL,
  fecha       datetime(6)    NOT NULL DEFAULT CURRENT_TIMESTAMP(6),
  UNIQUE KEY uk_puntos_externo (integracion, idExterno),
  KEY ix_puntos_ajuste (txAjustada)
) ENGINE=InnoDB CHARSET=utf8mb4;

-- The sum of each member's entries, moved in the transaction that appends one.
CREATE TABLE IF NOT EXISTS espejo_saldos (
  idMembresia int    NOT NULL PRIMARY KEY,
  saldo       bigint NOT NULL
) ENGINE=InnoDB;
