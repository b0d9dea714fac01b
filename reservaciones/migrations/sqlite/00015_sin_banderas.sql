-- +goose Up
-- The ledger gives all that these held.
ALTER TABLE espejo_ventas DROP pago;
ALTER TABLE espejo_seguimiento DROP heredada;
ALTER TABLE espejo_seguimiento DROP cubierto;
ALTER TABLE espejo_seguimiento DROP aviso;
ALTER TABLE espejo_seguimiento DROP pagoAvisado;
