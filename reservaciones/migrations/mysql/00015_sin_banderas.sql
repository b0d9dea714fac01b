-- +goose NO TRANSACTION
-- +goose Up
-- The ledger gives all that these held.
SET @ddl = IF(EXISTS (SELECT 1 FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'espejo_ventas' AND COLUMN_NAME = 'pago'),
  'ALTER TABLE espejo_ventas DROP pago', 'DO 0');
PREPARE ddl FROM @ddl;
EXECUTE ddl;
SET @ddl = IF(EXISTS (SELECT 1 FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'espejo_seguimiento' AND COLUMN_NAME = 'cubierto'),
  'ALTER TABLE espejo_seguimiento DROP heredada, DROP cubierto, DROP aviso, DROP pagoAvisado', 'DO 0');
PREPARE ddl FROM @ddl;
EXECUTE ddl;
