-- Views for `espejo catalog send mysql`, over a front desk whose database is `recepcion` and whose states and
-- types are single letters. Load them into an empty database, and name that one in PRIVADO_DSN.
--
-- Check the letters against your own data. One that is not listed passes as it is, so the portal
-- refuses the snapshot and names it, instead of selling at a guessed state or price.

CREATE OR REPLACE VIEW rsv_tipohabitacion AS
SELECT idTipoHabitacion, tipoHabitacionAlias, tipoHabitacionCantidad, tipoHabitacionHotel, tipoHabitacionOrden,
  CASE tipoHabitacionEstado WHEN 'A' THEN 'Activo' WHEN 'I' THEN 'Inactivo' WHEN 'E' THEN 'Eliminado'
    ELSE tipoHabitacionEstado END AS tipoHabitacionEstado
FROM recepcion.rsv_tipohabitacion;

CREATE OR REPLACE VIEW rsv_paquete AS
SELECT idPaquete, paqueteAlias, paqueteFechaInicio, paqueteFechaFin, paqueteDiaInicio, paqueteDiaFin,
  paqueteDiasMinimo, paqueteDiasMaximo, paqueteBloqueo,
  CASE paqueteEstado WHEN 'A' THEN 'Activo' WHEN 'I' THEN 'Inactivo' WHEN 'E' THEN 'Eliminado'
    ELSE paqueteEstado END AS paqueteEstado
FROM recepcion.rsv_paquete;

CREATE OR REPLACE VIEW rsv_extras AS
SELECT idExtra, extraAlias,
  CASE extraEstado WHEN 'A' THEN 'Activo' WHEN 'I' THEN 'Inactivo' WHEN 'E' THEN 'Eliminado'
    ELSE extraEstado END AS extraEstado
FROM recepcion.rsv_extras;

CREATE OR REPLACE VIEW rsv_tipohabitacionprecio AS
SELECT idTipoHabitacion, tipoHabitacionPrecioAnioAplicacion, tipoHabitacionPrecioImporte,
  CASE tipoHabitacionPrecioTipo WHEN 'S' THEN 'Socio' WHEN 'I' THEN 'Invitado'
    ELSE tipoHabitacionPrecioTipo END AS tipoHabitacionPrecioTipo
FROM recepcion.rsv_tipohabitacionprecio;

CREATE OR REPLACE VIEW rsv_tipohabitacionpaquete AS
SELECT idTipoHabitacion, idPaquete, tipoHabitacionPaqueteAnioAplicacion, tipoHabitacionPaqueteImporte
FROM recepcion.rsv_tipohabitacionpaquete;

CREATE OR REPLACE VIEW rsv_extraprecio AS
SELECT idExtra, extraPrecioAnioAplicacion, extraPrecioImporte,
  CASE extraPrecioTipo WHEN 'S' THEN 'Socio' WHEN 'I' THEN 'Invitado'
    ELSE extraPrecioTipo END AS extraPrecioTipo
FROM recepcion.rsv_extraprecio;
