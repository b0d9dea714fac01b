-- +goose Up
-- The MySQL file says what all this is for.
ALTER TABLE espejo_pagos ADD tipo TEXT NOT NULL DEFAULT '';
ALTER TABLE espejo_pagos ADD pago TEXT NOT NULL DEFAULT '';
ALTER TABLE espejo_pagos ADD total TEXT NOT NULL DEFAULT '0.00';
ALTER TABLE espejo_pagos ADD respuesta TEXT NOT NULL DEFAULT '';
ALTER TABLE espejo_pagos ADD actor TEXT NOT NULL DEFAULT '';
ALTER TABLE espejo_pagos ADD motivo TEXT NOT NULL DEFAULT '';
ALTER TABLE espejo_pagos ADD instante TEXT;
ALTER TABLE espejo_seguimiento ADD enLinea INTEGER NOT NULL DEFAULT 0;
ALTER TABLE espejo_seguimiento ADD anticipo TEXT NOT NULL DEFAULT '0.00';

CREATE TABLE espejo_referencias (
  integracion   TEXT    NOT NULL,
  referencia    TEXT    NOT NULL,
  idReservacion INTEGER NOT NULL,
  PRIMARY KEY (integracion, referencia)
) WITHOUT ROWID;

CREATE TABLE espejo_turnos_socio (
  idMembresia INTEGER PRIMARY KEY,
  ventas      INTEGER NOT NULL
);
