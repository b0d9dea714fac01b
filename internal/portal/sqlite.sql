-- mysql.sql for SQLite. Dates are TEXT, because the driver rewrites those of date columns.

CREATE TABLE IF NOT EXISTS wd_membresia (
  idMembresia INTEGER PRIMARY KEY AUTOINCREMENT,
  membresiaNo TEXT NOT NULL COLLATE NOCASE,
  membresiaNombre TEXT,
  membresiaCorreo TEXT COLLATE NOCASE,
  membresiaEstado TEXT NOT NULL DEFAULT 'Activo',
  UNIQUE (membresiaNo)
);

CREATE TABLE IF NOT EXISTS rsv_tipohabitacion (
  idTipoHabitacion INTEGER PRIMARY KEY AUTOINCREMENT,
  tipoHabitacionAlias TEXT NOT NULL,
  tipoHabitacionCantidad INTEGER NOT NULL,
  tipoHabitacionHotel TEXT NOT NULL,
  tipoHabitacionOrden TEXT,
  tipoHabitacionEstado TEXT NOT NULL,
  tipoHabitacionPrecioSocio REAL,
  tipoHabitacionPrecioInvitado REAL
);

CREATE TABLE IF NOT EXISTS rsv_paquete (
  idPaquete INTEGER PRIMARY KEY AUTOINCREMENT,
  paqueteAlias TEXT NOT NULL,
  paqueteFechaInicio TEXT,
  paqueteFechaFin TEXT,
  paqueteDiaInicio TEXT,
  paqueteDiaFin TEXT,
  paqueteDiasMinimo INTEGER,
  paqueteDiasMaximo INTEGER,
  paqueteBloqueo TEXT,
  paqueteEstado TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS rsv_extras (
  idExtra INTEGER PRIMARY KEY AUTOINCREMENT,
  extraAlias TEXT NOT NULL,
  extraPrecioSocio REAL,
  extraPrecioInvitado REAL,
  extraEstado TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS rsv_tipohabitacionprecio (
  idTipoHabitacionPrecio INTEGER PRIMARY KEY AUTOINCREMENT,
  idTipoHabitacion INTEGER NOT NULL,
  tipoHabitacionPrecioTipo TEXT NOT NULL,
  tipoHabitacionPrecioAnioAplicacion INTEGER,
  tipoHabitacionPrecioImporte REAL NOT NULL,
  UNIQUE (idTipoHabitacion, tipoHabitacionPrecioTipo, tipoHabitacionPrecioAnioAplicacion),
  FOREIGN KEY (idTipoHabitacion) REFERENCES rsv_tipohabitacion (idTipoHabitacion)
);

CREATE TABLE IF NOT EXISTS rsv_tipohabitacionpaquete (
  idTipoHabitacionPaquete INTEGER PRIMARY KEY AUTOINCREMENT,
  idTipoHabitacion INTEGER NOT NULL,
  idPaquete INTEGER NOT NULL,
  tipoHabitacionPaqueteAnioAplicacion INTEGER,
  tipoHabitacionPaqueteImporte REAL NOT NULL,
  UNIQUE (idTipoHabitacion, idPaquete, tipoHabitacionPaqueteAnioAplicacion),
  FOREIGN KEY (idTipoHabitacion) REFERENCES rsv_tipohabitacion (idTipoHabitacion),
  FOREIGN KEY (idPaquete) REFERENCES rsv_paquete (idPaquete)
);

CREATE TABLE IF NOT EXISTS rsv_extraprecio (
  idExtraPrecio INTEGER PRIMARY KEY AUTOINCREMENT,
  idExtra INTEGER NOT NULL,
  extraPrecioTipo TEXT NOT NULL,
  extraPrecioAnioAplicacion INTEGER,
  extraPrecioImporte REAL NOT NULL,
  UNIQUE (idExtra, extraPrecioTipo, extraPrecioAnioAplicacion),
  FOREIGN KEY (idExtra) REFERENCES rsv_extras (idExtra)
);

CREATE TABLE IF NOT EXISTS rsv_catalogoreplicacionestado (
  idCatalogoReplicacionEstado INTEGER PRIMARY KEY AUTOINCREMENT,
  catalogoReplicacionEstadoHash TEXT,
  catalogoReplicacionEstadoVersiones TEXT,
  catalogoReplicacionEstadoFecha TEXT,
  catalogoReplicacionEstadoAnioDesde INTEGER,
  catalogoReplicacionEstadoResumen TEXT,
  catalogoReplicacionEstadoHistorial TEXT
);

CREATE TABLE IF NOT EXISTS rsv_reservacion (
  idReservacion INTEGER PRIMARY KEY AUTOINCREMENT,
  idMembresia INTEGER NOT NULL,
  reservacionEstado TEXT NOT NULL,
  reservacionTipo TEXT NOT NULL,
  reservacionFechaLlegada TEXT NOT NULL,
  reservacionFechaSalida TEXT NOT NULL,
  reservacionImporte REAL NOT NULL,
  reservacionNoHabitaciones INTEGER NOT NULL,
  reservacionNotas TEXT,
  beneficiarioNombreCompleto TEXT,
  idReservacionPrivado INTEGER,
  reservacionNoPrivado INTEGER,
  reservacionMaestro TEXT NOT NULL DEFAULT 'Portal',
  reservacionVersionReplica INTEGER NOT NULL DEFAULT 0,
  reservacionHashReplica TEXT,
  reservacionFechaReplica TEXT,
  UNIQUE (idReservacionPrivado)
);
CREATE INDEX IF NOT EXISTS ix_reservacion_membresia ON rsv_reservacion (idMembresia);

CREATE TABLE IF NOT EXISTS rsv_reservacionhabitacion (
  idReservacionHabitacion INTEGER PRIMARY KEY AUTOINCREMENT,
  idReservacion INTEGER NOT NULL,
  idReservacionHabitacionPrivado INTEGER,
  idTipoHabitacion INTEGER NOT NULL,
  reservacionHabitacionEstado TEXT NOT NULL,
  reservacionHabitacionTipo TEXT NOT NULL,
  reservacionHabitacionFechaLlegada TEXT NOT NULL,
  reservacionHabitacionFechaSalida TEXT NOT NULL,
  reservacionHabitacionNoAdultos INTEGER NOT NULL,
  reservacionHabitacionNoMenores INTEGER NOT NULL,
  reservacionHabitacionCantidad INTEGER NOT NULL,
  reservacionHabitacionImporte REAL NOT NULL,
  reservacionHabitacionNotas TEXT,
  UNIQUE (idReservacion, idReservacionHabitacionPrivado),
  FOREIGN KEY (idReservacion) REFERENCES rsv_reservacion (idReservacion)
);
CREATE INDEX IF NOT EXISTS ix_habitacion_ocupacion ON rsv_reservacionhabitacion (idTipoHabitacion, reservacionHabitacionFechaSalida);

CREATE TABLE IF NOT EXISTS rsv_reservacionhabitacionpaquete (
  idReservacionHabitacionPaquete INTEGER PRIMARY KEY AUTOINCREMENT,
  idReservacionHabitacion INTEGER NOT NULL,
  idReservacionHabitacionPaquetePrivado INTEGER,
  idPaquete INTEGER NOT NULL,
  fechaLlegada TEXT NOT NULL,
  fechaSalida TEXT NOT NULL,
  importeHabitacionPaquete REAL NOT NULL,
  reservacionHabitacionPaqueteEstado TEXT NOT NULL,
  UNIQUE (idReservacionHabitacion, idReservacionHabitacionPaquetePrivado),
  FOREIGN KEY (idReservacionHabitacion) REFERENCES rsv_reservacionhabitacion (idReservacionHabitacion)
);

CREATE TABLE IF NOT EXISTS rsv_reservacionhabitacionextra (
  idReservacionHabitacionExtra INTEGER PRIMARY KEY AUTOINCREMENT,
  idReservacionHabitacion INTEGER NOT NULL,
  idReservacionHabitacionExtraPrivado INTEGER,
  idExtra INTEGER NOT NULL,
  reservacionHabitacionExtraCantidad INTEGER NOT NULL,
  reservacionHabitacionExtraImporte REAL NOT NULL,
  reservacionHabitacionExtraFechaInicio TEXT NOT NULL,
  reservacionHabitacionExtraFechaFin TEXT NOT NULL,
  reservacionHabitacionExtraNoDias INTEGER NOT NULL,
  reservacionHabitacionExtraTipoPersona TEXT NOT NULL,
  UNIQUE (idReservacionHabitacion, idReservacionHabitacionExtraPrivado),
  FOREIGN KEY (idReservacionHabitacion) REFERENCES rsv_reservacionhabitacion (idReservacionHabitacion)
);

CREATE TABLE IF NOT EXISTS rsv_replicacion (
  idReplicacion INTEGER PRIMARY KEY AUTOINCREMENT,
  idReservacion INTEGER NOT NULL,
  replicacionEstado TEXT NOT NULL DEFAULT 'Pendiente',
  replicacionIntentos INTEGER NOT NULL DEFAULT 0,
  replicacionLeaseHasta TEXT,
  replicacionMensaje TEXT,
  replicacionTiposSinCupo TEXT,
  replicacionFechaAlta TEXT NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
  replicacionFechaCierre TEXT,
  FOREIGN KEY (idReservacion) REFERENCES rsv_reservacion (idReservacion)
);
CREATE INDEX IF NOT EXISTS ix_replicacion_cola ON rsv_replicacion (replicacionEstado, idReplicacion);
CREATE INDEX IF NOT EXISTS ix_replicacion_reservacion ON rsv_replicacion (idReservacion);
