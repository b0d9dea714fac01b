-- The portal's tables, for a database that lacks them. This file is also the list of the columns
-- that Espejo needs (all but the unused and optional ones), and of their widths and ENUM values on SQLite.

CREATE TABLE IF NOT EXISTS wd_membresia (
  idMembresia     int          NOT NULL AUTO_INCREMENT PRIMARY KEY,
  membresiaNo     varchar(20)  NOT NULL,
  membresiaNombre varchar(150) NULL,
  membresiaCorreo varchar(150) NULL,
  membresiaEstado enum('Activo','Inactivo') NOT NULL DEFAULT 'Activo',
  UNIQUE KEY uk_membresia_no (membresiaNo)
) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE IF NOT EXISTS rsv_tipohabitacion (
  idTipoHabitacion             int          NOT NULL AUTO_INCREMENT PRIMARY KEY,
  tipoHabitacionAlias          varchar(50)  NOT NULL,
  tipoHabitacionCantidad       int          NOT NULL,
  tipoHabitacionHotel          varchar(50)  NOT NULL,
  tipoHabitacionOrden          char(1)      NULL,
  tipoHabitacionEstado         enum('Activo','Inactivo','Eliminado') NOT NULL,
  tipoHabitacionPrecioSocio    double(18,2) NULL, -- unused
  tipoHabitacionPrecioInvitado double(18,2) NULL -- unused
) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE IF NOT EXISTS rsv_paquete (
  idPaquete          int         NOT NULL AUTO_INCREMENT PRIMARY KEY,
  paqueteAlias       varchar(50) NOT NULL,
  paqueteFechaInicio date        NULL,
  paqueteFechaFin    date        NULL,
  paqueteDiaInicio   char(1)     NULL,
  paqueteDiaFin      char(1)     NULL,
  paqueteDiasMinimo  int         NULL,
  paqueteDiasMaximo  int         NULL,
  paqueteBloqueo     varchar(20) NULL,
  paqueteEstado      enum('Activo','Inactivo','Eliminado') NOT NULL
) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE IF NOT EXISTS rsv_extras (
  idExtra             int          NOT NULL AUTO_INCREMENT PRIMARY KEY,
  extraAlias          varchar(50)  NOT NULL,
  extraPrecioSocio    double(18,2) NULL, -- unused
  extraPrecioInvitado double(18,2) NULL, -- unused
  extraEstado         enum('Activo','Inactivo','Eliminado') NOT NULL
) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE IF NOT EXISTS rsv_tipohabitacionprecio (
  idTipoHabitacionPrecio             int          NOT NULL AUTO_INCREMENT PRIMARY KEY,
  idTipoHabitacion                   int          NOT NULL,
  tipoHabitacionPrecioTipo           enum('Socio','Invitado') NOT NULL,
  tipoHabitacionPrecioAnioAplicacion year         NULL,
  tipoHabitacionPrecioImporte        double(18,2) NOT NULL,
  UNIQUE KEY uk_tipo_precio_anio (idTipoHabitacion, tipoHabitacionPrecioTipo, tipoHabitacionPrecioAnioAplicacion),
  FOREIGN KEY (idTipoHabitacion) REFERENCES rsv_tipohabitacion (idTipoHabitacion)
) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE IF NOT EXISTS rsv_tipohabitacionpaquete (
  idTipoHabitacionPaquete             int          NOT NULL AUTO_INCREMENT PRIMARY KEY,
  idTipoHabitacion                    int          NOT NULL,
  idPaquete                           int          NOT NULL,
  tipoHabitacionPaqueteAnioAplicacion year         NULL,
  tipoHabitacionPaqueteImporte        double(18,2) NOT NULL,
  UNIQUE KEY uk_tipo_paquete_anio (idTipoHabitacion, idPaquete, tipoHabitacionPaqueteAnioAplicacion),
  FOREIGN KEY (idTipoHabitacion) REFERENCES rsv_tipohabitacion (idTipoHabitacion),
  FOREIGN KEY (idPaquete) REFERENCES rsv_paquete (idPaquete)
) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE IF NOT EXISTS rsv_extraprecio (
  idExtraPrecio             int          NOT NULL AUTO_INCREMENT PRIMARY KEY,
  idExtra                   int          NOT NULL,
  extraPrecioTipo           enum('Socio','Invitado') NOT NULL,
  extraPrecioAnioAplicacion year         NULL,
  extraPrecioImporte        double(18,2) NOT NULL,
  UNIQUE KEY uk_extra_precio_anio (idExtra, extraPrecioTipo, extraPrecioAnioAplicacion),
  FOREIGN KEY (idExtra) REFERENCES rsv_extras (idExtra)
) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE IF NOT EXISTS rsv_catalogoreplicacionestado (
  idCatalogoReplicacionEstado        int         NOT NULL AUTO_INCREMENT PRIMARY KEY,
  catalogoReplicacionEstadoHash      char(64)    NULL,
  catalogoReplicacionEstadoVersiones json        NULL,
  catalogoReplicacionEstadoFecha     datetime(6) NULL,
  catalogoReplicacionEstadoAnioDesde smallint    NULL,
  catalogoReplicacionEstadoResumen   json        NULL,
  catalogoReplicacionEstadoHistorial json        NULL
) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE IF NOT EXISTS rsv_reservacion (
  idReservacion              int          NOT NULL AUTO_INCREMENT PRIMARY KEY,
  idMembresia                int          NOT NULL,
  reservacionEstado          enum('Pendiente','Reservado','Cancelado','Rechazado') NOT NULL,
  reservacionTipo            enum('Socio','Invitado') NOT NULL,
  reservacionFechaLlegada    date         NOT NULL,
  reservacionFechaSalida     date         NOT NULL,
  reservacionImporte         double(18,2) NOT NULL,
  reservacionNoHabitaciones  int          NOT NULL,
  reservacionNotas           varchar(1000) NULL,
  beneficiarioNombreCompleto varchar(150) NULL, -- optional
  idReservacionPrivado       int          NULL,
  reservacionNoPrivado       int          NULL,
  reservacionMaestro         enum('Portal','Privado') NOT NULL DEFAULT 'Portal',
  reservacionVersionReplica  int          NOT NULL DEFAULT 0,
  reservacionHashReplica     char(64)     NULL,
  reservacionFechaReplica    datetime     NULL,
  UNIQUE KEY uk_reservacion_privado (idReservacionPrivado),
  KEY ix_reservacion_membresia (idMembresia)
) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE IF NOT EXISTS rsv_reservacionhabitacion (
  idReservacionHabitacion           int          NOT NULL AUTO_INCREMENT PRIMARY KEY,
  idReservacion                     int          NOT NULL,
  idReservacionHabitacionPrivado    int          NULL,
  idTipoHabitacion                  int          NOT NULL,
  reservacionHabitacionEstado       enum('Activo','Cancelado') NOT NULL,
  reservacionHabitacionTipo         enum('Socio','Invitado') NOT NULL,
  reservacionHabitacionFechaLlegada datetime     NOT NULL,
  reservacionHabitacionFechaSalida  datetime     NOT NULL,
  reservacionHabitacionNoAdultos    int          NOT NULL,
  reservacionHabitacionNoMenores    int          NOT NULL,
  reservacionHabitacionCantidad     int          NOT NULL,
  reservacionHabitacionImporte      double(18,2) NOT NULL,
  reservacionHabitacionNotas        varchar(1000) NULL,
  UNIQUE KEY uk_habitacion_privado (idReservacion, idReservacionHabitacionPrivado),
  KEY ix_habitacion_ocupacion (idTipoHabitacion, reservacionHabitacionFechaSalida),
  FOREIGN KEY (idReservacion) REFERENCES rsv_reservacion (idReservacion)
) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE IF NOT EXISTS rsv_reservacionhabitacionpaquete (
  idReservacionHabitacionPaquete        int          NOT NULL AUTO_INCREMENT PRIMARY KEY,
  idReservacionHabitacion               int          NOT NULL,
  idReservacionHabitacionPaquetePrivado int          NULL,
  idPaquete                             int          NOT NULL,
  fechaLlegada                          datetime     NOT NULL,
  fechaSalida                           datetime     NOT NULL,
  importeHabitacionPaquete              double(18,2) NOT NULL,
  reservacionHabitacionPaqueteEstado    enum('Activo','Cancelado') NOT NULL,
  UNIQUE KEY uk_paquete_privado (idReservacionHabitacion, idReservacionHabitacionPaquetePrivado),
  FOREIGN KEY (idReservacionHabitacion) REFERENCES rsv_reservacionhabitacion (idReservacionHabitacion)
) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE IF NOT EXISTS rsv_reservacionhabitacionextra (
  idReservacionHabitacionExtra          int          NOT NULL AUTO_INCREMENT PRIMARY KEY,
  idReservacionHabitacion               int          NOT NULL,
  idReservacionHabitacionExtraPrivado   int          NULL,
  idExtra                               int          NOT NULL,
  reservacionHabitacionExtraCantidad    int          NOT NULL,
  reservacionHabitacionExtraImporte     double(18,2) NOT NULL,
  reservacionHabitacionExtraFechaInicio date         NOT NULL,
  reservacionHabitacionExtraFechaFin    date         NOT NULL,
  reservacionHabitacionExtraNoDias      int          NOT NULL,
  reservacionHabitacionExtraTipoPersona enum('Adulto','Menor') NOT NULL,
  UNIQUE KEY uk_extra_privado (idReservacionHabitacion, idReservacionHabitacionExtraPrivado),
  FOREIGN KEY (idReservacionHabitacion) REFERENCES rsv_reservacionhabitacion (idReservacionHabitacion)
) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE IF NOT EXISTS rsv_replicacion (
  idReplicacion           int          NOT NULL AUTO_INCREMENT PRIMARY KEY,
  idReservacion           int          NOT NULL,
  replicacionEstado       enum('Pendiente','Procesando','Replicado','Error','SinCupo','Descartado') NOT NULL DEFAULT 'Pendiente',
  replicacionIntentos     int          NOT NULL DEFAULT 0,
  replicacionLeaseHasta   datetime(6)  NULL,
  replicacionMensaje      varchar(1000) NULL,
  replicacionTiposSinCupo json         NULL,
  replicacionFechaAlta    datetime(6)  NOT NULL DEFAULT CURRENT_TIMESTAMP(6),
  replicacionFechaCierre  datetime(6)  NULL,
  KEY ix_replicacion_cola (replicacionEstado, idReplicacion),
  FOREIGN KEY (idReservacion) REFERENCES rsv_reservacion (idReservacion)
) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
