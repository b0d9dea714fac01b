-- +goose NO TRANSACTION
-- +goose Up
-- Each entry has its kind. The entry that moves a member's points away names the member who took them.
SET @ddl = IF(NOT EXISTS (SELECT 1 FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'espejo_puntos' AND COLUMN_NAME = 'tipo'),
  'ALTER TABLE espejo_puntos ADD tipo varchar(20) NOT NULL DEFAULT ''VENTA'', ADD idMembresiaDestino int NULL', 'DO 0');
PREPARE ddl FROM @ddl;
EXECUTE ddl;
UPDATE espejo_puntos SET tipo = CASE WHEN txAjustada IS NOT NULL THEN 'AJUSTE' ELSE 'DEVOLUCION' END WHERE tipo = 'VENTA' AND idExterno IS NULL;

-- The till's key of each redemption, and its entry in espejo_puntos.
CREATE TABLE IF NOT EXISTS espejo_canjes (
  integracion varbinary(64)  NOT NULL,
  idExterno   varbinary(400) NOT NULL,
  tx          bigint         NOT NULL,
  PRIMARY KEY (integracion, idExterno)
) ENGINE=InnoDB;
