-- +goose Up
-- Turns the stored payments into entries. It is one transaction, and each step would bear running twice.

-- A sale of format 1 takes the reservation under its id for the one that was sold, unless that one's mark came
-- over a minute after the sale's key, or it has only other marks. Member 0 then matches none.
INSERT INTO espejo_seguimiento (idReservacion, idMembresia, idHabitacion, llegada, marcaAlta, heredada, plazo, vencida, total, aviso, pagoAvisado, cambios)
SELECT sale.idReservacion, COALESCE(sold.idMembresia, 0),
  (SELECT COALESCE(MIN(room.idReservacionHabitacion), 0) FROM rsv_reservacionhabitacion room WHERE room.idReservacion = sale.idReservacion),
  COALESCE(sold.reservacionFechaLlegada, '2000-01-01'), CASE WHEN sold.idReservacion IS NOT NULL THEN mark.replicacionFechaAlta END, 1,
  CASE WHEN sale.pago <> '' THEN datetime(COALESCE(mark.replicacionFechaAlta, 'now'), '+1 day') END,
  0, printf('%.2f', COALESCE(sold.reservacionImporte, 0)), '', 0, 0
FROM espejo_ventas sale
LEFT JOIN espejo_seguimiento tracking ON tracking.idReservacion = sale.idReservacion
LEFT JOIN espejo_intenciones claim ON claim.integracion = sale.integracion AND claim.llave = sale.llave
LEFT JOIN rsv_replicacion mark ON mark.idReplicacion = sale.idReplicacion AND mark.idReservacion = sale.idReservacion
LEFT JOIN rsv_reservacion sold ON sold.idReservacion = sale.idReservacion AND (unixepoch(mark.replicacionFechaAlta) - unixepoch(claim.fecha) > 60) IS NOT TRUE
WHERE tracking.idReservacion IS NULL;

UPDATE espejo_seguimiento SET enLinea = 1 WHERE idReservacion IN (SELECT idReservacion FROM espejo_ventas WHERE pago <> '');

-- Nobody is asked to collect for a stay that is over.
UPDATE espejo_seguimiento SET plazo = NULL WHERE idReservacion IN (SELECT sale.idReservacion FROM espejo_ventas sale
  JOIN rsv_reservacion sold ON sold.idReservacion = sale.idReservacion WHERE sale.idReplicacion <> 0 AND sold.reservacionFechaSalida < CURRENT_DATE);

-- A review that was closed stays closed: as an adjustment where the booking was taken as paid with another sum,
INSERT INTO espejo_pagos (idReservacion, tipo, referencia, importe, estado, total, motivo)
SELECT tracking.idReservacion, 'AJUSTE', '', printf('%.2f', (SELECT COALESCE(SUM(p.importe), 0) FROM espejo_pagos p WHERE p.idReservacion = tracking.idReservacion AND p.estado = 'CONFIRMADO') - tracking.cubierto), '', tracking.cubierto, 'Revisión cerrada antes de la actualización.'
FROM espejo_seguimiento tracking
WHERE ABS((SELECT COALESCE(SUM(p.importe), 0) FROM espejo_pagos p WHERE p.idReservacion = tracking.idReservacion AND p.estado = 'CONFIRMADO') - tracking.cubierto) > 0.005
  AND NOT EXISTS (SELECT 1 FROM espejo_pagos done WHERE done.idReservacion = tracking.idReservacion AND done.tipo <> '');

-- and as a void where a payment was dealt with and not counted.
INSERT INTO espejo_pagos (idReservacion, tipo, referencia, pago, importe, estado, total, motivo)
SELECT p.idReservacion, 'NO_PAGADO', '', p.referencia, p.importe, '', COALESCE(tracking.cubierto, tracking.total), 'Revisión cerrada antes de la actualización.'
FROM espejo_pagos p JOIN espejo_seguimiento tracking ON tracking.idReservacion = p.idReservacion WHERE p.estado = 'RESUELTO';

-- All other money that was confirmed now counts. A payment accepted in format 1 was of the whole total.
UPDATE espejo_pagos SET tipo = 'PAGO',
  total = COALESCE((SELECT COALESCE(tracking.cubierto, CASE WHEN espejo_pagos.estado = 'CONFIRMADO' THEN espejo_pagos.importe ELSE tracking.total END)
    FROM espejo_seguimiento tracking WHERE tracking.idReservacion = espejo_pagos.idReservacion), importe),
  respuesta = CASE WHEN estado = 'NO_APLICADO' THEN 'OPERACION_NO_PERMITIDA'
    WHEN estado IN ('EN_REVISION', 'REEMPLAZADO', 'RESUELTO') THEN 'PAGO_NO_VERIFICADO' ELSE '' END,
  estado = CASE WHEN estado IN ('INCIERTO', 'RECHAZADO') THEN estado ELSE 'CONFIRMADO' END
WHERE tipo = '';

UPDATE espejo_pagos SET instante = datetime(fecha) WHERE instante IS NULL;

INSERT OR IGNORE INTO espejo_referencias (integracion, referencia, idReservacion)
SELECT sale.integracion, p.referencia, p.idReservacion
FROM espejo_pagos p JOIN espejo_ventas sale ON sale.idReservacion = p.idReservacion WHERE p.estado = 'CONFIRMADO' ORDER BY p.idPago;

-- The watcher works out which of them wait for a person. It leaves alone those whose reservations were purged long after the stay.
UPDATE espejo_seguimiento SET revisarEn = '2000-01-01 00:00:00' WHERE idReservacion IN (SELECT sale.idReservacion FROM espejo_ventas sale
  LEFT JOIN rsv_reservacion sold ON sold.idReservacion = sale.idReservacion
  WHERE sale.vigilancia <> 0 OR sold.idReservacion IS NOT NULL AND (sale.pago <> '' OR EXISTS (SELECT 1 FROM espejo_pagos p WHERE p.idReservacion = sale.idReservacion)));
