-- +goose Up
-- The MySQL file says what each table is for.

CREATE TABLE espejo_intenciones (
  integracion   TEXT NOT NULL,
  llave         TEXT NOT NULL,
  huella        TEXT NOT NULL,
  idReservacion INTEGER,
  fecha         TEXT NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
  PRIMARY KEY (integracion, llave)
) WITHOUT ROWID;

CREATE TABLE espejo_ventas (
  idReservacion INTEGER PRIMARY KEY,
  idReplicacion INTEGER NOT NULL,
  integracion   TEXT    NOT NULL,
  llave         TEXT    NOT NULL,
  pago          TEXT    NOT NULL,
  vigilancia    INTEGER NOT NULL DEFAULT 0,
  UNIQUE (integracion, llave)
);
CREATE INDEX ix_venta_vigilancia ON espejo_ventas (vigilancia);

CREATE TABLE espejo_pagos (
  idPago        INTEGER PRIMARY KEY AUTOINCREMENT,
  idReservacion INTEGER NOT NULL,
  referencia    TEXT    NOT NULL,
  importe       TEXT    NOT NULL,
  estado        TEXT    NOT NULL,
  fecha         TEXT    NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now'))
);
CREATE INDEX ix_pago_reservacion ON espejo_pagos (idReservacion);

CREATE TABLE espejo_puntos (
  tx          INTEGER PRIMARY KEY AUTOINCREMENT,
  integracion TEXT,
  idExterno   TEXT,
  txAjustada  INTEGER,
  motivo      TEXT,
  idMembresia INTEGER NOT NULL,
  membresiaNo TEXT    NOT NULL,
  importe     TEXT    NOT NULL,
  puntos      INTEGER NOT NULL,
  fecha       TEXT    NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
  UNIQUE (integracion, idExterno)
);
CREATE INDEX ix_puntos_ajuste ON espejo_puntos (txAjustada);

CREATE TABLE espejo_saldos (
  idMembresia INTEGER PRIMARY KEY,
  saldo       INTEGER NOT NULL
);
