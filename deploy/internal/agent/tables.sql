-- The reservations that were sent, or are about to be. cabecera is the last good header, from which a deleted
-- one is cancelled. salida is a date such as 20270315, and bajaEn is in Unix seconds.
CREATE TABLE IF NOT EXISTS espejo_agente_reservaciones (
  id       int         NOT NULL PRIMARY KEY,
  version  int         NOT NULL,
  huella   char(64)    NOT NULL,
  salida   int         NOT NULL,
  ocupa    tinyint     NOT NULL,
  borrada  tinyint     NOT NULL,
  bajaEn   bigint      NOT NULL,
  cabecera mediumtext  NULL,
  rechazo  text        NULL
) ENGINE=InnoDB CHARSET=utf8mb4;

-- The portal's bookings that were stored, with their verdict and whether the portal has acknowledged it.
CREATE TABLE IF NOT EXISTS espejo_agente_altas (
  idReservacion int        NOT NULL PRIMARY KEY,
  huella        char(64)   NOT NULL,
  id            int        NOT NULL DEFAULT 0,
  veredicto     mediumtext NULL,
  acusada       tinyint    NOT NULL DEFAULT 0,
  KEY (id),
  KEY (acusada)
) ENGINE=InnoDB CHARSET=utf8mb4;

-- What waits for `espejo agent confirm`.
CREATE TABLE IF NOT EXISTS espejo_agente_esperas (
  id         int         NOT NULL PRIMARY KEY,
  tipo       varchar(20) NOT NULL,
  detalle    text        NOT NULL,
  confirmada tinyint     NOT NULL DEFAULT 0
) ENGINE=InnoDB CHARSET=utf8mb4;

-- One row: which agent works, until when, and how it stands. pulso only rises, so a restore shows in it.
-- The portal may know ids up to heredados from an earlier sender, and up to reconocidos from before a restore.
CREATE TABLE IF NOT EXISTS espejo_agente_turno (
  id          int         NOT NULL PRIMARY KEY,
  dueno       varchar(40) NOT NULL DEFAULT '',
  hasta       datetime(6) NULL,
  pulso       bigint      NOT NULL DEFAULT 0,
  heredados   int         NULL,
  reconocidos int         NOT NULL DEFAULT 0,
  estado      text        NULL
) ENGINE=InnoDB CHARSET=utf8mb4;
