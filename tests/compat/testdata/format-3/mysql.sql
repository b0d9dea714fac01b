/*M!999999\- enable the sandbox mode */ 

/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!40101 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_avisos` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `canal` varbinary(16) NOT NULL,
  `destino` varchar(400) NOT NULL,
  `asunto` text NOT NULL,
  `texto` mediumtext NOT NULL,
  `html` mediumtext NOT NULL,
  `identificador` varbinary(64) NOT NULL,
  `creadoEn` datetime(6) NOT NULL,
  `intentarEn` datetime(6) NOT NULL,
  `leaseHasta` datetime(6) NOT NULL,
  `rechazado` tinyint(4) NOT NULL DEFAULT 0,
  `fallo` varchar(1000) NOT NULL DEFAULT '',
  PRIMARY KEY (`id`),
  KEY `canal` (`canal`,`intentarEn`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_avisos` VALUES
(1,'correo','sistemas@example.com','[Espejo] R4 · El socio no existe en el portal (700)','Necesita atención\n\nR4 · El socio no existe en el portal\n\nQué hacer:\n1. Dé de alta la membresía en el portal, o corrija su número en el sistema privado.\n2. No hace falta enviarla otra vez: Espejo la guarda, la aplica en cuanto puede y cierra el aviso. Pasados 30 días, aplíquela desde «Por atender», con la contraseña de sistemas.\n\nQué pasó:\n* 700 (entrante)\n  No se aplicó la reservación 700 (folio 70412) del sistema privado. La membresía 9999 no existe en el portal.\n  idReservacionPrivado: 700\n  membresiaNo: 9999\n  motivo: membresia_no_localizada\n  replicaVersion: 3\n  reservacionNo: 70412\n  Incidencia #1, desde el 31/12/2026 07:45.\n\nTodas están en la consola de Espejo y en «espejo incidents list».\nPara no recibir recordatorios de una, reconózcala: «espejo incidents ack 1».\n','<!doctype html>\n<html lang=\"es\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>[Espejo] R4 · El socio no existe en el portal (700)</title>\n</head>\n<body style=\"margin:0;padding:12px;background:#f2f4f7\">\n<div style=\"max-width:600px;margin:0 auto;background:#fff;color:#1d2939;border-radius:8px;font:16px/1.45 -apple-system,\'Segoe UI\',Roboto,Arial,sans-serif;word-break:break-word;overflow-wrap:anywhere\">\n<div style=\"padding:12px 16px;background:#b42318;color:#fff;font-weight:bold;border-radius:8px 8px 0 0\">Necesita atención</div>\n<div style=\"padding:16px;border-bottom:1px solid #d0d5dd\">\n<h2 style=\"margin:0;font-size:19px;line-height:1.3\">R4 · El socio no existe en el portal</h2>\n<div style=\"margin-top:12px;padding:12px;background:#f2f4f7;border-radius:6px\"><b>Qué hacer</b>\n<ol style=\"margin:4px 0 0;padding-left:22px\"><li style=\"margin-top:4px\">Dé de alta la membresía en el portal, o corrija su número en el sistema privado.</li><li style=\"margin-top:4px\">No hace falta enviarla otra vez: Espejo la guarda, la aplica en cuanto puede y cierra el aviso. Pasados 30 días, aplíquela desde «Por atender», con la contraseña de sistemas.</li></ol></div>\n<div style=\"margin-top:16px\"><b>Qué pasó</b></div>\n<div style=\"margin-top:10px;padding-left:10px;border-left:3px solid #b42318\">\n<b>700</b> <span style=\"color:#475467;font-size:14px\">(entrante)</span>\n<div style=\"white-space:pre-line\">No se aplicó la reservación 700 (folio 70412) del sistema privado. La membresía 9999 no existe en el portal.</div>\n<div style=\"color:#475467;font-size:14px\">idReservacionPrivado: 700<br>membresiaNo: 9999<br>motivo: membresia_no_localizada<br>replicaVersion: 3<br>reservacionNo: 70412<br>Incidencia #1, desde el 31/12/2026 07:45.</div>\n</div>\n</div>\n<div style=\"padding:16px;color:#475467;font-size:14px\">Todas están en la consola de Espejo y en «espejo incidents list». Para no recibir recordatorios de una, reconózcala: «espejo incidents ack 1».</div>\n</div>\n</body>\n</html>\n','SRW47KI5IU6XGN5HW4OFAATLF2','2026-12-31 07:45:30.000238','2026-12-31 07:45:34.176940','2026-12-31 07:45:32.176940',0,'No hay conexión con el servidor. Revise MAIL_HOST, MAIL_PORT.'),
(2,'correo','sistemas@example.com','[Espejo] Resumen del 21/12/2026 al 27/12/2026','Resumen del 21/12/2026 al 27/12/2026\n\nReservaciones\n* Llegaron de recepción: 0 (y cambios: 0)\n* Hechas en el portal: 0 (confirmadas: 0; rechazadas por falta de cupo: 0)\n* Pagos en línea confirmados: 0, por $0.00\n* El historial empieza el 31/12/2026: no se cuenta lo que recepción envió antes.\n\nTarifas\n* Precios nuevos, cambiados o retirados: 0\n* El historial empieza el 31/12/2026: no se cuenta lo que recepción envió antes.\n\nIncidencias\n* No se abrió ninguna.\n* Siguen sin resolver: 4\n\nSigue en espera\n* Reservaciones del portal que recepción aún no contesta: 1\n* Reservaciones de recepción retenidas: 2\n* Solicitudes de socios: 1\n','<!doctype html>\n<html lang=\"es\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Resumen del 21/12/2026 al 27/12/2026</title>\n</head>\n<body style=\"max-width:600px;margin:0 auto;padding:12px;font:16px/1.45 -apple-system,\'Segoe UI\',Roboto,Arial,sans-serif\">\n<h1 style=\"font-size:21px\">Resumen del 21/12/2026 al 27/12/2026</h1>\n<h2 style=\"margin:20px 0 0;font-size:17px\">Reservaciones</h2>\n<ul style=\"margin:4px 0;padding-left:22px\"><li>Llegaron de recepción: 0 (y cambios: 0)</li><li>Hechas en el portal: 0 (confirmadas: 0; rechazadas por falta de cupo: 0)</li><li>Pagos en línea confirmados: 0, por $0.00</li><li>El historial empieza el 31/12/2026: no se cuenta lo que recepción envió antes.</li></ul>\n<h2 style=\"margin:20px 0 0;font-size:17px\">Tarifas</h2>\n<ul style=\"margin:4px 0;padding-left:22px\"><li>Precios nuevos, cambiados o retirados: 0</li><li>El historial empieza el 31/12/2026: no se cuenta lo que recepción envió antes.</li></ul>\n<h2 style=\"margin:20px 0 0;font-size:17px\">Incidencias</h2>\n<ul style=\"margin:4px 0;padding-left:22px\"><li>No se abrió ninguna.</li><li>Siguen sin resolver: 4</li></ul>\n<h2 style=\"margin:20px 0 0;font-size:17px\">Sigue en espera</h2>\n<ul style=\"margin:4px 0;padding-left:22px\"><li>Reservaciones del portal que recepción aún no contesta: 1</li><li>Reservaciones de recepción retenidas: 2</li><li>Solicitudes de socios: 1</li></ul>\n</body>\n</html>\n','3ZGDWZJCYHUJMZOE34OD3QK4ZN','2026-12-31 07:45:32.007142','2026-12-31 07:45:34.178441','2026-12-31 07:45:32.007142',0,''),
(3,'correo','sistemas@example.com','[Espejo] E1, E16, R9 · 3 incidencias','Necesita atención\n\nE1 · Llegaron datos que no se pueden aplicar\n\nQué hacer:\n1. Corrija en el sistema privado el dato que señala el aviso.\n2. Vuelva a enviar la reservación desde el sistema privado. El aviso se cierra solo cuando se aplica.\n\nQué pasó:\n* 800 (entrante)\n  No se aplicó la reservación 800 (folio 70412) del sistema privado. La solicitud no cumple el contrato. reservacion.reservacionEstado: Debe ser uno de: Pendiente, Reservado, Cancelado, Rechazado.\n  idReservacionPrivado: 800\n  membresiaNo: 1001\n  motivo: contrato\n  replicaVersion: 3\n  reservacionNo: 70412\n  Incidencia #3, desde el 31/12/2026 07:45.\n\nE16 · Un socio pide cancelar o cambiar su reservación\n\nQué hacer:\n1. Haga la cancelación o el cambio en el sistema privado. El aviso se cierra solo cuando llega al portal.\n2. Si no procede, o si le da algo distinto, niéguela o concédala en «Por atender», en la consola, con cualquier contraseña. El socio verá el motivo.\n\nQué pasó:\n* 1 (cancelar)\n  Solicitud 1 (CANCELAR). La membresía 1001 tiene la reservación con folio 70412, del 2027-03-12 al 2027-03-15, y pide cancelarla.\n  idReservacion: 2\n  membresiaNo: 1001\n  reservacionNo: 70412\n  Incidencia #4, desde el 31/12/2026 07:45.\n\nR9 · Habitación, paquete o extra desconocido\n\nQué hacer:\n1. Envíe los catálogos desde el sistema privado, para que el portal conozca lo que le falta.\n2. No hace falta enviarla otra vez: Espejo la guarda, la aplica en cuanto puede y cierra el aviso. Pasados 30 días, aplíquela desde «Por atender», con la contraseña de sistemas.\n\nQué pasó:\n* 600 (entrante)\n  No se aplicó la reservación 600 (folio 70412) del sistema privado. El catálogo del portal no tiene idTipoHabitacion 99.\n  idReservacionPrivado: 600\n  membresiaNo: 1001\n  motivo: catalogo_desconocido\n  replicaVersion: 3\n  reservacionNo: 70412\n  Incidencia #2, desde el 31/12/2026 07:45.\n\nTodas están en la consola de Espejo y en «espejo incidents list».\nPara no recibir recordatorios de una, reconózcala: «espejo incidents ack 3».\n','<!doctype html>\n<html lang=\"es\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>[Espejo] E1, E16, R9 · 3 incidencias</title>\n</head>\n<body style=\"margin:0;padding:12px;background:#f2f4f7\">\n<div style=\"max-width:600px;margin:0 auto;background:#fff;color:#1d2939;border-radius:8px;font:16px/1.45 -apple-system,\'Segoe UI\',Roboto,Arial,sans-serif;word-break:break-word;overflow-wrap:anywhere\">\n<div style=\"padding:12px 16px;background:#b42318;color:#fff;font-weight:bold;border-radius:8px 8px 0 0\">Necesita atención</div>\n<div style=\"padding:16px;border-bottom:1px solid #d0d5dd\">\n<h2 style=\"margin:0;font-size:19px;line-height:1.3\">E1 · Llegaron datos que no se pueden aplicar</h2>\n<div style=\"margin-top:12px;padding:12px;background:#f2f4f7;border-radius:6px\"><b>Qué hacer</b>\n<ol style=\"margin:4px 0 0;padding-left:22px\"><li style=\"margin-top:4px\">Corrija en el sistema privado el dato que señala el aviso.</li><li style=\"margin-top:4px\">Vuelva a enviar la reservación desde el sistema privado. El aviso se cierra solo cuando se aplica.</li></ol></div>\n<div style=\"margin-top:16px\"><b>Qué pasó</b></div>\n<div style=\"margin-top:10px;padding-left:10px;border-left:3px solid #b42318\">\n<b>800</b> <span style=\"color:#475467;font-size:14px\">(entrante)</span>\n<div style=\"white-space:pre-line\">No se aplicó la reservación 800 (folio 70412) del sistema privado. La solicitud no cumple el contrato. reservacion.reservacionEstado: Debe ser uno de: Pendiente, Reservado, Cancelado, Rechazado.</div>\n<div style=\"color:#475467;font-size:14px\">idReservacionPrivado: 800<br>membresiaNo: 1001<br>motivo: contrato<br>replicaVersion: 3<br>reservacionNo: 70412<br>Incidencia #3, desde el 31/12/2026 07:45.</div>\n</div>\n</div>\n<div style=\"padding:16px;border-bottom:1px solid #d0d5dd\">\n<h2 style=\"margin:0;font-size:19px;line-height:1.3\">E16 · Un socio pide cancelar o cambiar su reservación</h2>\n<div style=\"margin-top:12px;padding:12px;background:#f2f4f7;border-radius:6px\"><b>Qué hacer</b>\n<ol style=\"margin:4px 0 0;padding-left:22px\"><li style=\"margin-top:4px\">Haga la cancelación o el cambio en el sistema privado. El aviso se cierra solo cuando llega al portal.</li><li style=\"margin-top:4px\">Si no procede, o si le da algo distinto, niéguela o concédala en «Por atender», en la consola, con cualquier contraseña. El socio verá el motivo.</li></ol></div>\n<div style=\"margin-top:16px\"><b>Qué pasó</b></div>\n<div style=\"margin-top:10px;padding-left:10px;border-left:3px solid #b42318\">\n<b>1</b> <span style=\"color:#475467;font-size:14px\">(cancelar)</span>\n<div style=\"white-space:pre-line\">Solicitud 1 (CANCELAR). La membresía 1001 tiene la reservación con folio 70412, del 2027-03-12 al 2027-03-15, y pide cancelarla.</div>\n<div style=\"color:#475467;font-size:14px\">idReservacion: 2<br>membresiaNo: 1001<br>reservacionNo: 70412<br>Incidencia #4, desde el 31/12/2026 07:45.</div>\n</div>\n</div>\n<div style=\"padding:16px;border-bottom:1px solid #d0d5dd\">\n<h2 style=\"margin:0;font-size:19px;line-height:1.3\">R9 · Habitación, paquete o extra desconocido</h2>\n<div style=\"margin-top:12px;padding:12px;background:#f2f4f7;border-radius:6px\"><b>Qué hacer</b>\n<ol style=\"margin:4px 0 0;padding-left:22px\"><li style=\"margin-top:4px\">Envíe los catálogos desde el sistema privado, para que el portal conozca lo que le falta.</li><li style=\"margin-top:4px\">No hace falta enviarla otra vez: Espejo la guarda, la aplica en cuanto puede y cierra el aviso. Pasados 30 días, aplíquela desde «Por atender», con la contraseña de sistemas.</li></ol></div>\n<div style=\"margin-top:16px\"><b>Qué pasó</b></div>\n<div style=\"margin-top:10px;padding-left:10px;border-left:3px solid #b42318\">\n<b>600</b> <span style=\"color:#475467;font-size:14px\">(entrante)</span>\n<div style=\"white-space:pre-line\">No se aplicó la reservación 600 (folio 70412) del sistema privado. El catálogo del portal no tiene idTipoHabitacion 99.</div>\n<div style=\"color:#475467;font-size:14px\">idReservacionPrivado: 600<br>membresiaNo: 1001<br>motivo: catalogo_desconocido<br>replicaVersion: 3<br>reservacionNo: 70412<br>Incidencia #2, desde el 31/12/2026 07:45.</div>\n</div>\n</div>\n<div style=\"padding:16px;color:#475467;font-size:14px\">Todas están en la consola de Espejo y en «espejo incidents list». Para no recibir recordatorios de una, reconózcala: «espejo incidents ack 3».</div>\n</div>\n</body>\n</html>\n','LBZPPBBVBSS6TKSHT32VS55DFY','2026-12-31 07:45:32.153390','2026-12-31 07:45:34.178441','2026-12-31 07:45:32.153390',0,''),
(4,'correo','recepcion@example.com','[Espejo] E16 · Un socio pide cancelar o cambiar su reservación (1)','Necesita atención\n\nE16 · Un socio pide cancelar o cambiar su reservación\n\nQué hacer:\n1. Haga la cancelación o el cambio en el sistema privado. El aviso se cierra solo cuando llega al portal.\n2. Si no procede, o si le da algo distinto, niéguela o concédala en «Por atender», en la consola, con cualquier contraseña. El socio verá el motivo.\n\nQué pasó:\n* 1 (cancelar)\n  Solicitud 1 (CANCELAR). La membresía 1001 tiene la reservación con folio 70412, del 2027-03-12 al 2027-03-15, y pide cancelarla.\n  idReservacion: 2\n  membresiaNo: 1001\n  reservacionNo: 70412\n  Incidencia #4, desde el 31/12/2026 07:45.\n\nTodas están en la consola de Espejo y en «espejo incidents list».\nPara no recibir recordatorios de una, reconózcala: «espejo incidents ack 4».\n','<!doctype html>\n<html lang=\"es\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>[Espejo] E16 · Un socio pide cancelar o cambiar su reservación (1)</title>\n</head>\n<body style=\"margin:0;padding:12px;background:#f2f4f7\">\n<div style=\"max-width:600px;margin:0 auto;background:#fff;color:#1d2939;border-radius:8px;font:16px/1.45 -apple-system,\'Segoe UI\',Roboto,Arial,sans-serif;word-break:break-word;overflow-wrap:anywhere\">\n<div style=\"padding:12px 16px;background:#b42318;color:#fff;font-weight:bold;border-radius:8px 8px 0 0\">Necesita atención</div>\n<div style=\"padding:16px;border-bottom:1px solid #d0d5dd\">\n<h2 style=\"margin:0;font-size:19px;line-height:1.3\">E16 · Un socio pide cancelar o cambiar su reservación</h2>\n<div style=\"margin-top:12px;padding:12px;background:#f2f4f7;border-radius:6px\"><b>Qué hacer</b>\n<ol style=\"margin:4px 0 0;padding-left:22px\"><li style=\"margin-top:4px\">Haga la cancelación o el cambio en el sistema privado. El aviso se cierra solo cuando llega al portal.</li><li style=\"margin-top:4px\">Si no procede, o si le da algo distinto, niéguela o concédala en «Por atender», en la consola, con cualquier contraseña. El socio verá el motivo.</li></ol></div>\n<div style=\"margin-top:16px\"><b>Qué pasó</b></div>\n<div style=\"margin-top:10px;padding-left:10px;border-left:3px solid #b42318\">\n<b>1</b> <span style=\"color:#475467;font-size:14px\">(cancelar)</span>\n<div style=\"white-space:pre-line\">Solicitud 1 (CANCELAR). La membresía 1001 tiene la reservación con folio 70412, del 2027-03-12 al 2027-03-15, y pide cancelarla.</div>\n<div style=\"color:#475467;font-size:14px\">idReservacion: 2<br>membresiaNo: 1001<br>reservacionNo: 70412<br>Incidencia #4, desde el 31/12/2026 07:45.</div>\n</div>\n</div>\n<div style=\"padding:16px;color:#475467;font-size:14px\">Todas están en la consola de Espejo y en «espejo incidents list». Para no recibir recordatorios de una, reconózcala: «espejo incidents ack 4».</div>\n</div>\n</body>\n</html>\n','QJGX2NKQY26ZSZ3W2EPII235HB','2026-12-31 07:45:32.166492','2026-12-31 07:45:34.178441','2026-12-31 07:45:32.166492',0,'');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_canjes` (
  `integracion` varbinary(64) NOT NULL,
  `idExterno` varbinary(400) NOT NULL,
  `tx` bigint(20) NOT NULL,
  PRIMARY KEY (`integracion`,`idExterno`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_canjes` VALUES
('2a0902cad990e98443557ae6f41bc720','C-1',5);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_catalogos_copia` (
  `parte` int(11) NOT NULL,
  `fecha` bigint(20) NOT NULL,
  `suma` char(64) NOT NULL,
  `catalogo` varchar(40) NOT NULL,
  `filas` longtext NOT NULL,
  PRIMARY KEY (`parte`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_catalogos_copia` VALUES
(0,1798724727820850,'617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e','',''),
(1,1798724727781475,'f0b9065f6b7b917343308756c62fcbc372524544becd5095d10c4f653b8d247d','tipoHabitacion','[[\"1\",\"Cabaña doble\",\"5\",\"Hotel 1\",\"1\",\"Activo\"]]'),
(2,1798724727781475,'9a5a93801a18ab19b05afb282dc4a6de166aab2618683959e595b721a06e8ea3','paquete','[[\"12\",\"Primavera\",\"2027-03-01\",\"2027-05-31\",\"\",\"\",\"2\",\"\",\"\",\"Activo\"]]'),
(3,1798724727820850,'36f0771ca22e22e08361c92f3601b24de6393e2a0f40b4e1976bb99ded21a68a','extra','[[\"1\",\"Cama extra\",\"Activo\"]]'),
(4,1798724727781475,'a3d52ad7b8d3708d96c462a3bbcd958469bb5762d44a6bcfa06d8474a60aaff7','tipoHabitacionPrecio','[[\"1\",\"Invitado\",\"2027\",\"3600.00\"],[\"1\",\"Socio\",\"2027\",\"3100.10\"]]'),
(5,1798724727781475,'67f8d3eadc36f9b9ffac8e3db0fe835f8423d4fc26dfec02e268c1d5406e680f','tipoHabitacionPaquete','[[\"1\",\"12\",\"2027\",\"2800.00\"]]'),
(6,1798724727781475,'013a9417a2218db6bc38c2920f44c2fbce0c5c08fcefcfa215c3191415816902','extraPrecio','[[\"1\",\"Socio\",\"2027\",\"290.00\"]]');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_catalogos_historial` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `fecha` bigint(20) NOT NULL,
  `origen` varchar(20) NOT NULL,
  `operador` text NOT NULL,
  `hash` char(64) NOT NULL,
  `catalogo` varchar(40) NOT NULL,
  `accion` varchar(20) NOT NULL,
  `filas` longtext NOT NULL,
  PRIMARY KEY (`id`),
  KEY `ix_catalogos_historial_fecha` (`fecha`)
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_catalogos_historial` VALUES
(1,1798724727781475,'recepcion','','a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf','tipoHabitacion','insertar','[[null,[\"1\",\"Cabaña doble\",\"5\",\"Hotel 1\",\"1\",\"Activo\"]]]'),
(2,1798724727781475,'recepcion','','a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf','paquete','insertar','[[null,[\"12\",\"Primavera\",\"2027-03-01\",\"2027-05-31\",\"\",\"\",\"2\",\"\",\"\",\"Activo\"]]]'),
(3,1798724727781475,'recepcion','','a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf','extra','insertar','[[null,[\"1\",\"Cama extra\",\"Activo\"]],[null,[\"2\",\"Cuna\",\"Activo\"]]]'),
(4,1798724727781475,'recepcion','','a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf','tipoHabitacionPrecio','insertar','[[null,[\"1\",\"Invitado\",\"2027\",\"3600.00\"]],[null,[\"1\",\"Socio\",\"2027\",\"3100.10\"]]]'),
(5,1798724727781475,'recepcion','','a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf','tipoHabitacionPaquete','insertar','[[null,[\"1\",\"12\",\"2027\",\"2800.00\"]]]'),
(6,1798724727781475,'recepcion','','a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf','extraPrecio','insertar','[[null,[\"1\",\"Socio\",\"2027\",\"290.00\"]]]'),
(7,1798724727820850,'recepcion','','617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e','extra','apagar','[[[\"2\",\"Cuna\",\"Activo\"],[\"2\",\"Cuna\",\"Eliminado\"]]]');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_catalogos_migraciones` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_catalogos_migraciones` VALUES
(1,0,1,'2026-12-31 07:45:21'),
(2,1,1,'2026-12-31 07:45:21'),
(3,2,1,'2026-12-31 07:45:21'),
(4,3,1,'2026-12-31 07:45:21'),
(5,4,1,'2026-12-31 07:45:21'),
(6,5,1,'2026-12-31 07:45:21');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_catalogos_pulso` (
  `id` bigint(20) NOT NULL,
  `relleno` mediumblob NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_catalogos_reportes` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `creadoEn` datetime NOT NULL,
  `lote` mediumtext NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_catalogos_sello` (
  `id` int(11) NOT NULL,
  `hash` char(64) NOT NULL,
  `ausentes` longtext NOT NULL,
  `generadoEn` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_catalogos_sello` VALUES
(1,'617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e','{\"extra\":[2]}',1798724727000000);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_claves` (
  `id` varbinary(32) NOT NULL,
  `integracion` varbinary(32) NOT NULL,
  `hash` varbinary(64) NOT NULL,
  `publica` tinyint(4) NOT NULL,
  `scopes` varchar(200) NOT NULL,
  `origenes` mediumtext NOT NULL,
  `creada` varchar(25) NOT NULL,
  `revocada` varchar(25) NOT NULL DEFAULT '',
  PRIMARY KEY (`id`),
  UNIQUE KEY `espejo_claves_hash` (`hash`),
  KEY `espejo_claves_integracion` (`integracion`),
  CONSTRAINT `espejo_claves_integracion` FOREIGN KEY (`integracion`) REFERENCES `espejo_integraciones` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_claves` VALUES
('key_4218b8170a31','f4e4ff9c0ec36f2a835b475db599fa71','23ba48cb438ec1f139fe32be5536558087e6494800e8cbee5459a83bb97dc21e',0,'catalogo,reservaciones,pagos,tx','','2026-12-31T13:45:28Z',''),
('key_7904a107058d','2a0902cad990e98443557ae6f41bc720','fcaea4389a13d35711055c8f84075bb9146516b20346f38e693a5f0e1c39a1c9',0,'catalogo,reservaciones,pagos,tx','','2026-12-31T13:45:28Z','2026-12-31T13:45:28Z'),
('key_f7198d5902a0','2a0902cad990e98443557ae6f41bc720','4370969cb3e8f61fb3a7a4529704dfc4627ac39ae19b45fc2509f106061bfdeb',0,'catalogo,reservaciones,pagos,tx','','2026-12-31T13:45:28Z','');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_consola_acciones` (
  `clave` varbinary(64) NOT NULL COMMENT 'a digest of the session and the form',
  `hechaEn` bigint(20) NOT NULL,
  `tono` varbinary(16) NOT NULL COMMENT 'empty while the action runs',
  `resultado` text NOT NULL,
  `destino` text NOT NULL,
  PRIMARY KEY (`clave`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_consola_acciones` VALUES
('e5ba62a155e179e6fd7435354c426708',1798724732069,'bien','Hecho: la incidencia cambió.','/incidencias/3');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_consola_clave` (
  `id` int(11) NOT NULL,
  `clave` varbinary(64) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_consola_clave` VALUES
(1,'KL4Z7REDFT3PW75RIE6HPLT2R6');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_consola_salidas` (
  `sesion` varbinary(64) NOT NULL,
  `hasta` bigint(20) NOT NULL COMMENT 'when the session would have expired',
  PRIMARY KEY (`sesion`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci COMMENT='the sessions that were ended with Salir';
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_consola_salidas` VALUES
('6QR4TVCB26C227VXT6PHVATIAS',1798767931856);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_correcciones` (
  `txVenta` bigint(20) NOT NULL,
  `numero` int(11) NOT NULL,
  `tx` bigint(20) NOT NULL,
  `integracion` varbinary(64) DEFAULT NULL,
  `idExterno` varbinary(400) DEFAULT NULL,
  PRIMARY KEY (`txVenta`,`numero`),
  UNIQUE KEY `uk_correccion_externo` (`integracion`,`idExterno`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_correcciones` VALUES
(1,1,2,NULL,NULL),
(3,1,4,'2a0902cad990e98443557ae6f41bc720','D-1'),
(5,1,6,'2a0902cad990e98443557ae6f41bc720','D-2');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_derivas` (
  `idReservacionPrivado` int(11) NOT NULL,
  `version` int(11) NOT NULL,
  `reparaciones` int(11) NOT NULL DEFAULT 0,
  `reparadaEn` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`idReservacionPrivado`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_derivas` VALUES
(500200,0,0,0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_enlace` (
  `id` int(11) NOT NULL,
  `vistoEn` datetime(6) NOT NULL,
  `estado` mediumtext NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_enlace` VALUES
(1,'2026-12-31 07:45:32.224516','{\"enTurno\":true}');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_esquema_turno` (
  `id` int(11) NOT NULL,
  `dueno` varbinary(32) NOT NULL,
  `hasta` datetime(6) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_esquema_turno` VALUES
(1,'6IAWFKJNYZWIV27YOC45GETIE7','2000-01-01 00:00:00.000000');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_gateway_migraciones` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_gateway_migraciones` VALUES
(1,0,1,'2026-12-31 07:45:21'),
(2,1,1,'2026-12-31 07:45:21'),
(3,2,1,'2026-12-31 07:45:21');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_historial` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `fecha` bigint(20) NOT NULL,
  `tipo` varchar(20) NOT NULL,
  `actor` varchar(255) NOT NULL,
  `motivo` text NOT NULL,
  `idReservacion` int(11) DEFAULT NULL,
  `idReservacionPrivado` int(11) DEFAULT NULL,
  `reservacionNo` bigint(20) DEFAULT NULL,
  `idMembresia` int(11) NOT NULL,
  `membresiaNo` varchar(255) NOT NULL,
  `alta` tinyint(4) NOT NULL,
  `evento` bigint(20) NOT NULL,
  `cambios` longtext NOT NULL,
  PRIMARY KEY (`id`),
  KEY `ix_historial_reservacion` (`idReservacion`),
  KEY `ix_historial_privado` (`idReservacionPrivado`),
  KEY `ix_historial_folio` (`reservacionNo`),
  KEY `ix_historial_evento` (`evento`)
) ENGINE=InnoDB AUTO_INCREMENT=12 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_historial` VALUES
(1,1798724727895664,'recibida','recepcion','',1,500123,70412,1,'1001',1,1,'[[0,null,\"1\"],[1,null,\"1\"],[3,null,\"Reservado\"],[4,null,\"Socio\"],[5,null,\"2027-03-12\"],[6,null,\"2027-03-15\"],[7,null,\"9270.50\"],[8,null,\"1\"],[9,null,\"Llegan después de las 20:00\"],[10,null,\"Socio de ejemplo\"],[11,null,\"500123\"],[12,null,\"70412\"],[13,null,\"Privado\"],[14,null,\"3\"],[2,null,\"1001\"],[null,null,\"habitaciones[1].\"],[15,null,\"610001\"],[16,null,\"1\"],[17,null,\"Activo\"],[18,null,\"Socio\"],[19,null,\"2027-03-12 15:00:00\"],[20,null,\"2027-03-15 12:00:00\"],[21,null,\"2\"],[22,null,\"1\"],[23,null,\"1\"],[24,null,\"8400.50\"],[null,null,\"habitaciones[1].paquetes[1].\"],[26,null,\"720001\"],[27,null,\"12\"],[28,null,\"2027-03-12 15:00:00\"],[29,null,\"2027-03-15 12:00:00\"],[30,null,\"8400.50\"],[31,null,\"Activo\"],[null,null,\"habitaciones[1].extras[1].\"],[32,null,\"830001\"],[33,null,\"1\"],[34,null,\"1\"],[35,null,\"870.00\"],[36,null,\"2027-03-12\"],[37,null,\"2027-03-14\"],[38,null,\"3\"],[39,null,\"Adulto\"],[null,null,\"\"]]'),
(2,1798724728562553,'vendida','sitio','',2,NULL,NULL,1,'1001',1,2,'[[0,null,\"2\"],[1,null,\"1\"],[3,null,\"Pendiente\"],[4,null,\"Socio\"],[5,null,\"2027-03-12\"],[6,null,\"2027-03-15\"],[7,null,\"9270.00\"],[8,null,\"1\"],[9,null,\"Llegan después de las 20:00\"],[13,null,\"Portal\"],[14,null,\"0\"],[2,null,\"1001\"],[null,null,\"habitaciones[1].\"],[16,null,\"1\"],[17,null,\"Activo\"],[18,null,\"Socio\"],[19,null,\"2027-03-12 15:00:00\"],[20,null,\"2027-03-15 12:00:00\"],[21,null,\"2\"],[22,null,\"0\"],[23,null,\"1\"],[24,null,\"8400.00\"],[null,null,\"habitaciones[1].paquetes[1].\"],[27,null,\"12\"],[28,null,\"2027-03-12 15:00:00\"],[29,null,\"2027-03-15 12:00:00\"],[30,null,\"8400.00\"],[31,null,\"Activo\"],[null,null,\"habitaciones[1].extras[1].\"],[33,null,\"1\"],[34,null,\"1\"],[35,null,\"870.00\"],[36,null,\"2027-03-12\"],[37,null,\"2027-03-14\"],[38,null,\"3\"],[39,null,\"Adulto\"],[null,null,\"\"],[\"progreso.pago\",null,\"PENDIENTE\"],[\"marca.id\",null,\"1\"],[\"marca.estado\",null,\"Pendiente\"]]'),
(3,1798724728614334,'pago','sitio','',2,NULL,NULL,1,'',0,3,'[[\"pago.referencia\",null,\"cobro-1\"],[\"pago.importe\",null,\"9270.00\"],[\"pago.estado\",null,\"CONFIRMADO\"],[\"progreso.pago\",\"PENDIENTE\",\"CONFIRMADO\"],[\"pagado\",\"0.00\",\"9270.00\"]]'),
(4,1798724728663766,'entregada','recepcion','',2,NULL,NULL,1,'1001',0,4,'[[\"marca.estado\",\"Pendiente\",\"Procesando\"],[\"marca.intentos\",\"0\",\"1\"]]'),
(5,1798724728727721,'veredicto','recepcion','OK',2,500200,70412,1,'',0,5,'[[3,\"Pendiente\",\"Reservado\"],[11,null,\"500200\"],[12,null,\"70412\"],[13,\"Portal\",\"Privado\"],[null,null,\"habitaciones[1].\"],[15,null,\"600002\"],[null,null,\"habitaciones[1].paquetes[1].\"],[26,null,\"600002\"],[null,null,\"habitaciones[1].extras[1].\"],[32,null,\"600002\"],[null,null,\"\"],[\"marca.estado\",\"Procesando\",\"Replicado\"]]'),
(6,1798724728758707,'vendida','sitio','',3,NULL,NULL,1,'1001',1,6,'[[0,null,\"3\"],[1,null,\"1\"],[3,null,\"Pendiente\"],[4,null,\"Socio\"],[5,null,\"2027-03-12\"],[6,null,\"2027-03-15\"],[7,null,\"9270.00\"],[8,null,\"1\"],[9,null,\"Cuna para el bebé 👶, \'sin\' \\\"escaleras\\\" \\\\\"],[13,null,\"Portal\"],[14,null,\"0\"],[2,null,\"1001\"],[null,null,\"habitaciones[1].\"],[16,null,\"1\"],[17,null,\"Activo\"],[18,null,\"Socio\"],[19,null,\"2027-03-12 15:00:00\"],[20,null,\"2027-03-15 12:00:00\"],[21,null,\"2\"],[22,null,\"0\"],[23,null,\"1\"],[24,null,\"8400.00\"],[null,null,\"habitaciones[1].paquetes[1].\"],[27,null,\"12\"],[28,null,\"2027-03-12 15:00:00\"],[29,null,\"2027-03-15 12:00:00\"],[30,null,\"8400.00\"],[31,null,\"Activo\"],[null,null,\"habitaciones[1].extras[1].\"],[33,null,\"1\"],[34,null,\"1\"],[35,null,\"870.00\"],[36,null,\"2027-03-12\"],[37,null,\"2027-03-14\"],[38,null,\"3\"],[39,null,\"Adulto\"],[null,null,\"\"],[\"marca.id\",null,\"2\"],[\"marca.estado\",null,\"Pendiente\"]]'),
(7,1798724728858066,'rehusada','recepcion','membresia_no_localizada',NULL,700,70412,0,'9999',0,-1,'[[\"replicaVersion\",null,\"3\"]]'),
(8,1798724730327909,'rehusada','recepcion','catalogo_desconocido',NULL,600,70412,0,'1001',0,-1,'[[\"replicaVersion\",null,\"3\"]]'),
(9,1798724731558556,'solicitud','sitio','',2,500200,70412,1,'1001',0,9,'[[\"solicitud[1].tipo\",null,\"CANCELAR\"],[\"solicitud[1].estado\",null,\"ABIERTA\"]]'),
(10,1798724731592681,'vendida','sitio','',4,NULL,NULL,1,'1001',1,10,'[[0,null,\"4\"],[1,null,\"1\"],[3,null,\"Pendiente\"],[4,null,\"Socio\"],[5,null,\"2027-03-12\"],[6,null,\"2027-03-15\"],[7,null,\"9270.00\"],[8,null,\"1\"],[9,null,\"Llegan después de las 20:00\"],[13,null,\"Portal\"],[14,null,\"0\"],[2,null,\"1001\"],[null,null,\"habitaciones[1].\"],[16,null,\"1\"],[17,null,\"Activo\"],[18,null,\"Socio\"],[19,null,\"2027-03-12 15:00:00\"],[20,null,\"2027-03-15 12:00:00\"],[21,null,\"2\"],[22,null,\"0\"],[23,null,\"1\"],[24,null,\"8400.00\"],[null,null,\"habitaciones[1].paquetes[1].\"],[27,null,\"12\"],[28,null,\"2027-03-12 15:00:00\"],[29,null,\"2027-03-15 12:00:00\"],[30,null,\"8400.00\"],[31,null,\"Activo\"],[null,null,\"habitaciones[1].extras[1].\"],[33,null,\"1\"],[34,null,\"1\"],[35,null,\"870.00\"],[36,null,\"2027-03-12\"],[37,null,\"2027-03-14\"],[38,null,\"3\"],[39,null,\"Adulto\"],[null,null,\"\"],[\"progreso.pago\",null,\"PENDIENTE\"],[\"apartadaHasta\",null,\"2026-12-31T15:45:31Z\"]]'),
(11,1798724731709840,'rehusada','recepcion','contrato',NULL,800,70412,0,'1001',0,-1,'[[\"replicaVersion\",null,\"3\"]]');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_historial_eventos` (
  `id` int(11) NOT NULL,
  `ultimo` bigint(20) NOT NULL DEFAULT 0,
  `podado` bigint(20) NOT NULL DEFAULT 0,
  `fechaPodado` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_historial_eventos` VALUES
(1,10,0,0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_historial_rehusos` (
  `idReservacionPrivado` int(11) NOT NULL,
  `huella` bigint(20) NOT NULL,
  `fecha` bigint(20) NOT NULL,
  PRIMARY KEY (`idReservacionPrivado`,`huella`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_historial_rehusos` VALUES
(600,4841310381164058242,1798724730327452),
(700,334029498383777721,1798724728857519),
(800,8735881668042080185,1798724731709094);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_huellas` (
  `idReservacionPrivado` int(11) NOT NULL,
  `version` int(11) NOT NULL,
  `huella` bigint(20) NOT NULL,
  `idMembresia` int(11) NOT NULL,
  `salida` int(11) NOT NULL,
  `versionOlvidada` int(11) NOT NULL,
  PRIMARY KEY (`idReservacionPrivado`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_huellas` VALUES
(500123,3,2670340669805029830,1,20270315,0),
(500200,0,1166789732572631806,1,20270315,0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_incidencias` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `firma` varbinary(64) DEFAULT NULL COMMENT 'NULL once resolved',
  `codigo` varbinary(64) NOT NULL,
  `sujeto` varchar(400) NOT NULL,
  `causa` varchar(400) NOT NULL,
  `mensaje` text NOT NULL,
  `contexto` text NOT NULL,
  `veces` bigint(20) NOT NULL,
  `abiertaEn` bigint(20) NOT NULL,
  `ultimaEn` bigint(20) NOT NULL,
  `reconocidaEn` bigint(20) NOT NULL,
  `silenciadaHasta` bigint(20) NOT NULL,
  `resueltaEn` bigint(20) NOT NULL,
  `aviso` varbinary(16) NOT NULL COMMENT 'the notice that is owed, or empty',
  `avisarEn` bigint(20) NOT NULL,
  `avisadaEn` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `firma` (`firma`),
  KEY `sujeto` (`resueltaEn`,`sujeto`),
  KEY `aviso` (`aviso`,`codigo`,`avisarEn`),
  KEY `abiertaEn` (`abiertaEn`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_incidencias` VALUES
(1,'b6b0f61e59ea3754fbd7ad6be65c3dce9696f9c4cb518b3baab44d2c934d5f9a','R4','700','entrante','No se aplicó la reservación 700 (folio 70412) del sistema privado. La membresía 9999 no existe en el portal.','{\"idReservacionPrivado\":\"700\",\"membresiaNo\":\"9999\",\"motivo\":\"membresia_no_localizada\",\"replicaVersion\":\"3\",\"reservacionNo\":\"70412\"}',1,1798724728965,1798724728965,0,0,0,'',1798724728965,1798724729992),
(2,'12c0bbdaea586ea3b45df8673e6551de3a4432d7649fa9978bc955d63891fd1c','R9','600','entrante','No se aplicó la reservación 600 (folio 70412) del sistema privado. El catálogo del portal no tiene idTipoHabitacion 99.','{\"idReservacionPrivado\":\"600\",\"membresiaNo\":\"1001\",\"motivo\":\"catalogo_desconocido\",\"replicaVersion\":\"3\",\"reservacionNo\":\"70412\"}',1,1798724731001,1798724731001,1798724731336,0,0,'',1798724731001,1798724732134),
(3,'888385e4d051aa9b58de0e39cd5ec513c6e1db48d3a12b146c789890864012d1','E1','800','entrante','No se aplicó la reservación 800 (folio 70412) del sistema privado. La solicitud no cumple el contrato. reservacion.reservacionEstado: Debe ser uno de: Pendiente, Reservado, Cancelado, Rechazado.','{\"idReservacionPrivado\":\"800\",\"membresiaNo\":\"1001\",\"motivo\":\"contrato\",\"replicaVersion\":\"3\",\"reservacionNo\":\"70412\"}',1,1798724731707,1798724731707,1798724732073,0,0,'',1798724731707,1798724732134),
(4,'4695648d8facfbcde8ed2078b0ffe85d297f5f4949d64e69a3cb098e44c57776','E16','1','cancelar','Solicitud 1 (CANCELAR). La membresía 1001 tiene la reservación con folio 70412, del 2027-03-12 al 2027-03-15, y pide cancelarla.','{\"idReservacion\":\"2\",\"membresiaNo\":\"1001\",\"reservacionNo\":\"70412\"}',1,1798724731960,1798724731960,0,0,0,'',1798724731960,1798724732134);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_incidencias_remitentes` (
  `remitente` varbinary(400) NOT NULL,
  `numero` bigint(20) NOT NULL COMMENT 'of the last batch stored',
  `vistoEn` bigint(20) NOT NULL,
  PRIMARY KEY (`remitente`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_incidencias_remitentes` VALUES
('RCLIICRIUEZ3U2XLILGVD46NNF/2',2,1798724731707),
('reservaciones/retenidas',1798724730977544,1798724731001),
('reservaciones/solicitudes',1798724731941241,1798724731960);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_incidencias_silencios` (
  `codigo` varbinary(400) NOT NULL,
  `sujeto` varbinary(400) NOT NULL,
  `hasta` bigint(20) NOT NULL,
  PRIMARY KEY (`codigo`,`sujeto`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_incidencias_silencios` VALUES
('E12','',1798811131488);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_incidencias_turno` (
  `id` int(11) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci COMMENT='whoever writes incidents locks this row first';
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_incidencias_turno` VALUES
(1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_integraciones` (
  `id` varbinary(32) NOT NULL,
  `nombre` varbinary(400) NOT NULL,
  `suspendida` tinyint(4) NOT NULL DEFAULT 0,
  `cambios` int(11) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`),
  UNIQUE KEY `espejo_integraciones_nombre` (`nombre`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_integraciones` VALUES
('2a0902cad990e98443557ae6f41bc720','sitio',0,0),
('f4e4ff9c0ec36f2a835b475db599fa71','agencia',1,1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_intenciones` (
  `integracion` varbinary(64) NOT NULL,
  `llave` varbinary(100) NOT NULL,
  `huella` varbinary(64) NOT NULL,
  `idReservacion` int(11) DEFAULT NULL,
  `fecha` datetime(6) NOT NULL DEFAULT current_timestamp(6),
  PRIMARY KEY (`integracion`,`llave`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_intenciones` VALUES
('2a0902cad990e98443557ae6f41bc720','pago-0001','a862141e34b9f3778a1d3f4fa5e5ddad6e4044d7fca449c1760737f61c93abdf',2,'2026-12-31 07:45:28.579188'),
('2a0902cad990e98443557ae6f41bc720','reserva-apartada','2eba415cec5378feb3252881467f8ce82e0fd849f48dbd7b9ff08e862650d8e1',NULL,'2026-12-31 07:45:31.583583'),
('2a0902cad990e98443557ae6f41bc720','reserva-pagada','936f98c4e946d1e736cb4d922fa8f3e7734b64f90183d53daa6de9b436d89199',NULL,'2026-12-31 07:45:28.545701'),
('2a0902cad990e98443557ae6f41bc720','reserva-pendiente','82b7b532ed27d2bfe17b6c6a96cdcfadee89ff2aabc3bb0ff433b102a25962e9',NULL,'2026-12-31 07:45:28.741022'),
('2a0902cad990e98443557ae6f41bc720','solicitud-2','1685d63cabc4c663725d0832784dba44e1b54b1bd8ba017e3141f40f9502501f',2,'2026-12-31 07:45:31.535434');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_monitor_migraciones` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_monitor_migraciones` VALUES
(1,0,1,'2026-12-31 07:45:21'),
(2,1,1,'2026-12-31 07:45:21'),
(3,2,1,'2026-12-31 07:45:21'),
(4,3,1,'2026-12-31 07:45:21'),
(5,4,1,'2026-12-31 07:45:21'),
(6,5,1,'2026-12-31 07:45:21'),
(7,6,1,'2026-12-31 07:45:21');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_monitor_pulso` (
  `id` bigint(20) NOT NULL,
  `relleno` mediumblob NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_pagos` (
  `idPago` bigint(20) NOT NULL AUTO_INCREMENT,
  `idReservacion` int(11) NOT NULL,
  `referencia` varchar(255) NOT NULL,
  `importe` decimal(18,2) NOT NULL,
  `estado` varchar(20) NOT NULL,
  `fecha` datetime(6) NOT NULL DEFAULT current_timestamp(6),
  `tipo` varchar(20) NOT NULL DEFAULT '',
  `pago` varchar(255) NOT NULL DEFAULT '',
  `total` decimal(18,2) NOT NULL DEFAULT 0.00,
  `respuesta` varchar(40) NOT NULL DEFAULT '',
  `actor` varchar(255) NOT NULL DEFAULT '',
  `motivo` varchar(500) NOT NULL DEFAULT '',
  `instante` datetime DEFAULT NULL,
  PRIMARY KEY (`idPago`),
  KEY `ix_pago_reservacion` (`idReservacion`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_pagos` VALUES
(1,2,'cobro-1',9270.00,'CONFIRMADO','2026-12-31 07:45:28.613988','PAGO','',9270.00,'','sitio','','2026-12-31 13:45:28');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_portal_creacion` (
  `id` int(11) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_presencia` (
  `servicio` varbinary(32) NOT NULL,
  `copia` varbinary(32) NOT NULL,
  `vistoEn` datetime(6) NOT NULL,
  `estado` text NOT NULL,
  PRIMARY KEY (`servicio`,`copia`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_presencia` VALUES
('catalogos','5UKCMJ4HEXCKJFGI5ZJRU3P3DL','2026-12-31 07:45:32.166638','{\"servicio\":\"catalogos\",\"version\":\"0.0.0-dev\",\"listo\":true,\"reportesPerdidos\":0,\"catalogo\":{\"hash\":\"617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e\",\"aplicadoEn\":\"2026-12-31T07:45:27.82085-06:00\",\"deriva\":false},\"sePresenta\":true}'),
('gateway','SPEBFSQD4WHIRE67KTTCPMJ7MR','2026-12-31 07:45:32.022177','{\"servicio\":\"gateway\",\"version\":\"0.0.0-dev\",\"listo\":true,\"reportesPerdidos\":0,\"sePresenta\":true}'),
('reservaciones','QPX5ZLUVZEBSY4Z7PD4BAHK4FE','2026-12-31 07:45:27.399089','{\"servicio\":\"reservaciones\",\"version\":\"0.0.0-dev\",\"listo\":true,\"reportesPerdidos\":0,\"salida\":{\"profundidad\":0,\"antiguedadSegundos\":0,\"enError\":0},\"comparacion\":{\"comparadoEn\":\"2026-12-31T07:45:21.862337736-06:00\",\"derivas\":0},\"sePresenta\":true}');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_puntos` (
  `tx` bigint(20) NOT NULL AUTO_INCREMENT,
  `integracion` varbinary(64) DEFAULT NULL,
  `idExterno` varbinary(400) DEFAULT NULL,
  `txAjustada` bigint(20) DEFAULT NULL,
  `motivo` varchar(500) DEFAULT NULL,
  `idMembresia` int(11) NOT NULL,
  `membresiaNo` varchar(255) NOT NULL,
  `importe` decimal(18,2) NOT NULL,
  `puntos` bigint(20) NOT NULL,
  `fecha` datetime(6) NOT NULL DEFAULT current_timestamp(6),
  `tipo` varchar(20) NOT NULL DEFAULT 'VENTA',
  `idMembresiaDestino` int(11) DEFAULT NULL,
  PRIMARY KEY (`tx`),
  UNIQUE KEY `uk_puntos_externo` (`integracion`,`idExterno`),
  KEY `ix_puntos_ajuste` (`txAjustada`),
  KEY `idMembresia` (`idMembresia`,`tx`)
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_puntos` VALUES
(1,'2a0902cad990e98443557ae6f41bc720','T-9001',NULL,NULL,1,'1001',1500.50,1500,'2026-12-31 07:45:28.780912','VENTA',NULL),
(2,NULL,NULL,1,'Error de captura',1,'1001',1200.00,-300,'2026-12-31 07:45:28.841278','AJUSTE',NULL),
(3,'2a0902cad990e98443557ae6f41bc720','T-9002',NULL,NULL,1,'1001',300.00,300,'2026-12-31 07:45:31.616572','VENTA',NULL),
(4,NULL,NULL,NULL,NULL,1,'1001',-300.00,-300,'2026-12-31 07:45:31.642218','DEVOLUCION',NULL),
(5,NULL,NULL,NULL,NULL,1,'1001',0.00,-200,'2026-12-31 07:45:32.095928','CANJE',NULL),
(6,NULL,NULL,NULL,NULL,1,'1001',0.00,200,'2026-12-31 07:45:32.112314','DEVOLUCION',NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_referencias` (
  `integracion` varbinary(64) NOT NULL,
  `referencia` varbinary(1020) NOT NULL,
  `idReservacion` int(11) NOT NULL,
  PRIMARY KEY (`integracion`,`referencia`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_referencias` VALUES
('2a0902cad990e98443557ae6f41bc720','cobro-1',2);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_reglas` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `idTipoHabitacion` int(11) NOT NULL,
  `desde` varchar(10) NOT NULL,
  `hasta` varchar(10) NOT NULL,
  `dias` int(11) NOT NULL,
  `cerrado` tinyint(4) NOT NULL,
  `minimoNoches` int(11) NOT NULL,
  `maximoNoches` int(11) NOT NULL,
  `maximoPersonas` int(11) NOT NULL,
  `abreDias` int(11) DEFAULT NULL,
  `porSocio` int(11) NOT NULL,
  `reserva` int(11) NOT NULL,
  `creadaPor` text NOT NULL,
  `creadaEn` varchar(19) NOT NULL,
  `quitadaPor` text NOT NULL,
  `quitadaEn` varchar(19) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_reglas` VALUES
(1,0,'','',0,0,0,0,8,NULL,0,0,'operador:root','2026-12-31 07:45:32','','');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_reservaciones_migraciones` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=22 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_reservaciones_migraciones` VALUES
(1,0,1,'2026-12-31 07:45:21'),
(2,1,1,'2026-12-31 07:45:21'),
(3,2,1,'2026-12-31 07:45:21'),
(4,3,1,'2026-12-31 07:45:21'),
(5,4,1,'2026-12-31 07:45:21'),
(6,5,1,'2026-12-31 07:45:21'),
(7,6,1,'2026-12-31 07:45:21'),
(8,7,1,'2026-12-31 07:45:21'),
(9,8,1,'2026-12-31 07:45:21'),
(10,9,1,'2026-12-31 07:45:21'),
(11,10,1,'2026-12-31 07:45:21'),
(12,11,1,'2026-12-31 07:45:21'),
(13,12,1,'2026-12-31 07:45:21'),
(14,13,1,'2026-12-31 07:45:21'),
(15,14,1,'2026-12-31 07:45:21'),
(16,15,1,'2026-12-31 07:45:21'),
(17,16,1,'2026-12-31 07:45:21'),
(18,17,1,'2026-12-31 07:45:21'),
(19,18,1,'2026-12-31 07:45:21'),
(20,19,1,'2026-12-31 07:45:21'),
(21,20,1,'2026-12-31 07:45:21');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_reservaciones_pulso` (
  `id` bigint(20) NOT NULL,
  `relleno` mediumblob NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_reservaciones_reportes` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `creadoEn` datetime NOT NULL,
  `lote` mediumtext NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_resumenes` (
  `semana` char(10) NOT NULL,
  PRIMARY KEY (`semana`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_resumenes` VALUES
('2026-12-21');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_retenidas` (
  `idReservacionPrivado` int(11) NOT NULL,
  `replicaVersion` int(11) NOT NULL,
  `reservacionNo` int(11) DEFAULT NULL,
  `membresiaNo` mediumtext NOT NULL,
  `motivo` varchar(40) NOT NULL,
  `mensaje` text NOT NULL,
  `espera` varbinary(255) NOT NULL,
  `desde` bigint(20) NOT NULL,
  `recibida` bigint(20) NOT NULL,
  `turno` bigint(20) NOT NULL,
  `cuerpo` longblob NOT NULL,
  `codigo` varchar(8) NOT NULL DEFAULT '',
  `veces` bigint(20) NOT NULL DEFAULT 1,
  PRIMARY KEY (`idReservacionPrivado`),
  KEY `ix_retenida_espera` (`espera`,`recibida`),
  KEY `ix_retenida_motivo` (`motivo`,`recibida`,`replicaVersion`),
  KEY `ix_retenida_folio` (`reservacionNo`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_retenidas` VALUES
(600,3,70412,'1001','catalogo_desconocido','El catálogo del portal no tiene idTipoHabitacion 99.','catalogo 99 rsv_tipohabitacion',1798724730,1798724730,2142570125548117224,'{\"habitaciones\":[{\"extras\":[{\"idExtra\":1,\"idReservacionHabitacionExtraPrivado\":830001,\"reservacionHabitacionExtraCantidad\":1,\"reservacionHabitacionExtraFechaFin\":\"2027-03-14\",\"reservacionHabitacionExtraFechaInicio\":\"2027-03-12\",\"reservacionHabitacionExtraImporte\":870.00,\"reservacionHabitacionExtraNoDias\":3,\"reservacionHabitacionExtraTipoPersona\":\"Adulto\"}],\"idReservacionHabitacionPrivado\":610001,\"idTipoHabitacion\":99,\"paquetes\":[{\"fechaLlegada\":\"2027-03-12 15:00:00\",\"fechaSalida\":\"2027-03-15 12:00:00\",\"idPaquete\":12,\"idReservacionHabitacionPaquetePrivado\":720001,\"importeHabitacionPaquete\":8400.50,\"reservacionHabitacionPaqueteEstado\":\"Activo\"}],\"reservacionHabitacionCantidad\":1,\"reservacionHabitacionEstado\":\"Activo\",\"reservacionHabitacionFechaLlegada\":\"2027-03-12 15:00:00\",\"reservacionHabitacionFechaSalida\":\"2027-03-15 12:00:00\",\"reservacionHabitacionImporte\":8400.50,\"reservacionHabitacionNoAdultos\":2,\"reservacionHabitacionNoMenores\":1,\"reservacionHabitacionNotas\":null,\"reservacionHabitacionTipo\":\"Socio\"}],\"idReservacionPrivado\":600,\"replicaVersion\":3,\"reservacion\":{\"beneficiarioNombreCompleto\":\"Socio de ejemplo\",\"membresiaNo\":\"1001\",\"reservacionEstado\":\"Reservado\",\"reservacionFechaLlegada\":\"2027-03-12\",\"reservacionFechaSalida\":\"2027-03-15\",\"reservacionImporte\":9270.50,\"reservacionNo\":70412,\"reservacionNoHabitaciones\":1,\"reservacionNotas\":\"Llegan después de las 20:00\",\"reservacionRecibo\":null,\"reservacionTipo\":\"Socio\"},\"reservacionHashReplica\":\"7d1a54127b222502f5b79b5fb0803061152a44f92b37e23c6527baf665d4da9a\"}','R9',1),
(700,3,70412,'9999','membresia_no_localizada','La membresía 9999 no existe en el portal.','socio 9999',1798724728,1798724728,964000645379386119,'{\"habitaciones\":[{\"extras\":[{\"idExtra\":1,\"idReservacionHabitacionExtraPrivado\":830001,\"reservacionHabitacionExtraCantidad\":1,\"reservacionHabitacionExtraFechaFin\":\"2027-03-14\",\"reservacionHabitacionExtraFechaInicio\":\"2027-03-12\",\"reservacionHabitacionExtraImporte\":870.00,\"reservacionHabitacionExtraNoDias\":3,\"reservacionHabitacionExtraTipoPersona\":\"Adulto\"}],\"idReservacionHabitacionPrivado\":610001,\"idTipoHabitacion\":1,\"paquetes\":[{\"fechaLlegada\":\"2027-03-12 15:00:00\",\"fechaSalida\":\"2027-03-15 12:00:00\",\"idPaquete\":12,\"idReservacionHabitacionPaquetePrivado\":720001,\"importeHabitacionPaquete\":8400.50,\"reservacionHabitacionPaqueteEstado\":\"Activo\"}],\"reservacionHabitacionCantidad\":1,\"reservacionHabitacionEstado\":\"Activo\",\"reservacionHabitacionFechaLlegada\":\"2027-03-12 15:00:00\",\"reservacionHabitacionFechaSalida\":\"2027-03-15 12:00:00\",\"reservacionHabitacionImporte\":8400.50,\"reservacionHabitacionNoAdultos\":2,\"reservacionHabitacionNoMenores\":1,\"reservacionHabitacionNotas\":null,\"reservacionHabitacionTipo\":\"Socio\"}],\"idReservacionPrivado\":700,\"replicaVersion\":3,\"reservacion\":{\"beneficiarioNombreCompleto\":\"Socio de ejemplo\",\"membresiaNo\":\"9999\",\"reservacionEstado\":\"Reservado\",\"reservacionFechaLlegada\":\"2027-03-12\",\"reservacionFechaSalida\":\"2027-03-15\",\"reservacionImporte\":9270.50,\"reservacionNo\":70412,\"reservacionNoHabitaciones\":1,\"reservacionNotas\":\"Llegan después de las 20:00\",\"reservacionRecibo\":null,\"reservacionTipo\":\"Socio\"},\"reservacionHashReplica\":\"7d1a54127b222502f5b79b5fb0803061152a44f92b37e23c6527baf665d4da9a\"}','R4',1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_retenidas_descartes` (
  `idReservacionPrivado` int(11) NOT NULL,
  `fecha` bigint(20) NOT NULL,
  PRIMARY KEY (`idReservacionPrivado`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_retenidas_notas` (
  `idReservacionPrivado` int(11) NOT NULL,
  `versionAplicada` int(11) NOT NULL,
  `versionMalformada` int(11) NOT NULL,
  PRIMARY KEY (`idReservacionPrivado`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_retenidas_notas` VALUES
(800,0,3);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_saldos` (
  `idMembresia` int(11) NOT NULL,
  `saldo` bigint(20) NOT NULL,
  PRIMARY KEY (`idMembresia`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_saldos` VALUES
(1,1200);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_seguimiento` (
  `idReservacion` int(11) NOT NULL,
  `idMembresia` int(11) NOT NULL,
  `idHabitacion` int(11) NOT NULL,
  `llegada` date NOT NULL,
  `marcaAlta` datetime(6) DEFAULT NULL,
  `plazo` datetime DEFAULT NULL,
  `vencida` tinyint(4) NOT NULL,
  `total` decimal(18,2) NOT NULL,
  `revisarEn` datetime DEFAULT NULL,
  `cambios` bigint(20) NOT NULL,
  `enLinea` tinyint(4) NOT NULL DEFAULT 0,
  `anticipo` decimal(18,2) NOT NULL DEFAULT 0.00,
  PRIMARY KEY (`idReservacion`),
  KEY `ix_seguimiento_revisar` (`revisarEn`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_seguimiento` VALUES
(2,1,2,'2027-03-12','2026-12-31 07:45:28.559063','2027-01-01 13:45:28',0,9270.00,NULL,1,1,0.00),
(3,1,3,'2027-03-12','2026-12-31 07:45:28.753215',NULL,0,9270.00,NULL,0,0,0.00),
(4,1,4,'2027-03-12',NULL,'2026-12-31 15:45:31',0,9270.00,'2026-12-31 15:45:31',0,1,0.00);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_solicitudes` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `idReservacion` int(11) NOT NULL,
  `idMembresia` int(11) NOT NULL,
  `idHistorial` bigint(20) NOT NULL,
  `tipo` varchar(20) NOT NULL,
  `llegada` varchar(10) DEFAULT NULL,
  `salida` varchar(10) DEFAULT NULL,
  `notas` text DEFAULT NULL,
  `actor` varchar(255) NOT NULL,
  `fecha` bigint(20) NOT NULL,
  `estado` varchar(20) NOT NULL,
  `motivo` text DEFAULT NULL,
  `fechaCierre` bigint(20) DEFAULT NULL,
  `abierta` int(11) DEFAULT NULL,
  `mismasFechas` tinyint(4) NOT NULL DEFAULT 0,
  `importe` decimal(15,2) DEFAULT NULL,
  `cupo` tinyint(4) DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_solicitud_abierta` (`abierta`),
  KEY `ix_solicitud_reservacion` (`idReservacion`),
  KEY `ix_solicitud_vigilada` (`fechaCierre`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_solicitudes` VALUES
(1,2,1,5,'CANCELAR',NULL,NULL,NULL,'sitio',1798724731555422,'ABIERTA',NULL,NULL,2,0,NULL,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_sondeo` (
  `id` int(11) NOT NULL,
  `ultimo` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_sondeo` VALUES
(1,1798724728);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_turnos` (
  `idTipoHabitacion` int(11) NOT NULL,
  `ventas` bigint(20) NOT NULL,
  PRIMARY KEY (`idTipoHabitacion`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_turnos` VALUES
(1,3);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_turnos_socio` (
  `idMembresia` int(11) NOT NULL,
  `ventas` bigint(20) NOT NULL,
  PRIMARY KEY (`idMembresia`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_turnos_socio` VALUES
(1,1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_ventas` (
  `idReservacion` int(11) NOT NULL,
  `idReplicacion` int(11) NOT NULL,
  `integracion` varbinary(64) NOT NULL,
  `llave` varbinary(100) NOT NULL,
  `vigilancia` tinyint(4) NOT NULL DEFAULT 0,
  PRIMARY KEY (`idReservacion`),
  UNIQUE KEY `uk_venta_llave` (`integracion`,`llave`),
  KEY `ix_venta_vigilancia` (`vigilancia`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_ventas` VALUES
(2,1,'2a0902cad990e98443557ae6f41bc720','reserva-pagada',1),
(3,2,'2a0902cad990e98443557ae6f41bc720','reserva-pendiente',0),
(4,0,'2a0902cad990e98443557ae6f41bc720','reserva-apartada',0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_vistos` (
  `id` bigint(20) NOT NULL,
  `idReservacion` bigint(20) NOT NULL,
  `idReplicacion` bigint(20) NOT NULL,
  `fecha` datetime(6) NOT NULL,
  `idReservacionRespaldo` bigint(20) NOT NULL,
  `idReplicacionRespaldo` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_vistos` VALUES
(1,2,1,'2026-12-31 07:45:28.653657',0,0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_catalogoreplicacionestado` (
  `idCatalogoReplicacionEstado` int(11) NOT NULL AUTO_INCREMENT,
  `catalogoReplicacionEstadoHash` char(64) DEFAULT NULL,
  `catalogoReplicacionEstadoVersiones` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL CHECK (json_valid(`catalogoReplicacionEstadoVersiones`)),
  `catalogoReplicacionEstadoFecha` datetime(6) DEFAULT NULL,
  `catalogoReplicacionEstadoAnioDesde` smallint(6) DEFAULT NULL,
  `catalogoReplicacionEstadoResumen` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL CHECK (json_valid(`catalogoReplicacionEstadoResumen`)),
  `catalogoReplicacionEstadoHistorial` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL CHECK (json_valid(`catalogoReplicacionEstadoHistorial`)),
  PRIMARY KEY (`idCatalogoReplicacionEstado`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_catalogoreplicacionestado` VALUES
(1,'617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e','{\"tipohabitacion\":4,\"paquete\":9,\"extra\":2}','2026-12-31 07:45:27.820850',2027,'{\"insertados\":0,\"actualizados\":0,\"apagados\":1,\"borrados\":0}','[\"617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e\",\"a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf\"]');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_extraprecio` (
  `idExtraPrecio` int(11) NOT NULL AUTO_INCREMENT,
  `idExtra` int(11) NOT NULL,
  `extraPrecioTipo` enum('Socio','Invitado') NOT NULL,
  `extraPrecioAnioAplicacion` year(4) DEFAULT NULL,
  `extraPrecioImporte` double(18,2) NOT NULL,
  PRIMARY KEY (`idExtraPrecio`),
  UNIQUE KEY `uk_extra_precio_anio` (`idExtra`,`extraPrecioTipo`,`extraPrecioAnioAplicacion`),
  CONSTRAINT `rsv_extraprecio_ibfk_1` FOREIGN KEY (`idExtra`) REFERENCES `rsv_extras` (`idExtra`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_extraprecio` VALUES
(1,1,'Socio',2027,290.00);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_extras` (
  `idExtra` int(11) NOT NULL AUTO_INCREMENT,
  `extraAlias` varchar(50) NOT NULL,
  `extraPrecioSocio` double(18,2) DEFAULT NULL,
  `extraPrecioInvitado` double(18,2) DEFAULT NULL,
  `extraEstado` enum('Activo','Inactivo','Eliminado') NOT NULL,
  PRIMARY KEY (`idExtra`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_extras` VALUES
(1,'Cama extra',NULL,NULL,'Activo'),
(2,'Cuna',NULL,NULL,'Eliminado');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_paquete` (
  `idPaquete` int(11) NOT NULL AUTO_INCREMENT,
  `paqueteAlias` varchar(50) NOT NULL,
  `paqueteFechaInicio` date DEFAULT NULL,
  `paqueteFechaFin` date DEFAULT NULL,
  `paqueteDiaInicio` char(1) DEFAULT NULL,
  `paqueteDiaFin` char(1) DEFAULT NULL,
  `paqueteDiasMinimo` int(11) DEFAULT NULL,
  `paqueteDiasMaximo` int(11) DEFAULT NULL,
  `paqueteBloqueo` varchar(20) DEFAULT NULL,
  `paqueteEstado` enum('Activo','Inactivo','Eliminado') NOT NULL,
  PRIMARY KEY (`idPaquete`)
) ENGINE=InnoDB AUTO_INCREMENT=13 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_paquete` VALUES
(12,'Primavera','2027-03-01','2027-05-31',NULL,NULL,2,NULL,NULL,'Activo');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_replicacion` (
  `idReplicacion` int(11) NOT NULL AUTO_INCREMENT,
  `idReservacion` int(11) NOT NULL,
  `replicacionEstado` enum('Pendiente','Procesando','Replicado','Error','SinCupo','Descartado') NOT NULL DEFAULT 'Pendiente',
  `replicacionIntentos` int(11) NOT NULL DEFAULT 0,
  `replicacionLeaseHasta` datetime(6) DEFAULT NULL,
  `replicacionMensaje` varchar(1000) DEFAULT NULL,
  `replicacionTiposSinCupo` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL CHECK (json_valid(`replicacionTiposSinCupo`)),
  `replicacionFechaAlta` datetime(6) NOT NULL DEFAULT current_timestamp(6),
  `replicacionFechaCierre` datetime(6) DEFAULT NULL,
  PRIMARY KEY (`idReplicacion`),
  KEY `ix_replicacion_cola` (`replicacionEstado`,`idReplicacion`),
  KEY `idReservacion` (`idReservacion`),
  CONSTRAINT `rsv_replicacion_ibfk_1` FOREIGN KEY (`idReservacion`) REFERENCES `rsv_reservacion` (`idReservacion`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_replicacion` VALUES
(1,2,'Replicado',1,NULL,NULL,NULL,'2026-12-31 07:45:28.559063','2026-12-31 07:45:28.728493'),
(2,3,'Pendiente',0,NULL,NULL,NULL,'2026-12-31 07:45:28.753215',NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_reservacion` (
  `idReservacion` int(11) NOT NULL AUTO_INCREMENT,
  `idMembresia` int(11) NOT NULL,
  `reservacionEstado` enum('Pendiente','Reservado','Cancelado','Rechazado') NOT NULL,
  `reservacionTipo` enum('Socio','Invitado') NOT NULL,
  `reservacionFechaLlegada` date NOT NULL,
  `reservacionFechaSalida` date NOT NULL,
  `reservacionImporte` double(18,2) NOT NULL,
  `reservacionNoHabitaciones` int(11) NOT NULL,
  `reservacionNotas` varchar(1000) DEFAULT NULL,
  `beneficiarioNombreCompleto` varchar(150) DEFAULT NULL,
  `idReservacionPrivado` int(11) DEFAULT NULL,
  `reservacionNoPrivado` int(11) DEFAULT NULL,
  `reservacionMaestro` enum('Portal','Privado') NOT NULL DEFAULT 'Portal',
  `reservacionVersionReplica` int(11) NOT NULL DEFAULT 0,
  `reservacionHashReplica` char(64) DEFAULT NULL,
  `reservacionFechaReplica` datetime DEFAULT NULL,
  PRIMARY KEY (`idReservacion`),
  UNIQUE KEY `uk_reservacion_privado` (`idReservacionPrivado`),
  KEY `ix_reservacion_membresia` (`idMembresia`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_reservacion` VALUES
(1,1,'Reservado','Socio','2027-03-12','2027-03-15',9270.50,1,'Llegan después de las 20:00','Socio de ejemplo',500123,70412,'Privado',3,'7d1a54127b222502f5b79b5fb0803061152a44f92b37e23c6527baf665d4da9a','2026-12-31 07:45:27'),
(2,1,'Reservado','Socio','2027-03-12','2027-03-15',9270.00,1,'editada',NULL,500200,70412,'Privado',0,NULL,NULL),
(3,1,'Pendiente','Socio','2027-03-12','2027-03-15',9270.00,1,'Cuna para el bebé 👶, \'sin\' \"escaleras\" \\',NULL,NULL,NULL,'Portal',0,NULL,NULL),
(4,1,'Pendiente','Socio','2027-03-12','2027-03-15',9270.00,1,'Llegan después de las 20:00',NULL,NULL,NULL,'Portal',0,NULL,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_reservacionhabitacion` (
  `idReservacionHabitacion` int(11) NOT NULL AUTO_INCREMENT,
  `idReservacion` int(11) NOT NULL,
  `idReservacionHabitacionPrivado` int(11) DEFAULT NULL,
  `idTipoHabitacion` int(11) NOT NULL,
  `reservacionHabitacionEstado` enum('Activo','Cancelado') NOT NULL,
  `reservacionHabitacionTipo` enum('Socio','Invitado') NOT NULL,
  `reservacionHabitacionFechaLlegada` datetime NOT NULL,
  `reservacionHabitacionFechaSalida` datetime NOT NULL,
  `reservacionHabitacionNoAdultos` int(11) NOT NULL,
  `reservacionHabitacionNoMenores` int(11) NOT NULL,
  `reservacionHabitacionCantidad` int(11) NOT NULL,
  `reservacionHabitacionImporte` double(18,2) NOT NULL,
  `reservacionHabitacionNotas` varchar(1000) DEFAULT NULL,
  PRIMARY KEY (`idReservacionHabitacion`),
  UNIQUE KEY `uk_habitacion_privado` (`idReservacion`,`idReservacionHabitacionPrivado`),
  KEY `ix_habitacion_ocupacion` (`idTipoHabitacion`,`reservacionHabitacionFechaSalida`),
  CONSTRAINT `rsv_reservacionhabitacion_ibfk_1` FOREIGN KEY (`idReservacion`) REFERENCES `rsv_reservacion` (`idReservacion`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_reservacionhabitacion` VALUES
(1,1,610001,1,'Activo','Socio','2027-03-12 15:00:00','2027-03-15 12:00:00',2,1,1,8400.50,NULL),
(2,2,600002,1,'Activo','Socio','2027-03-12 15:00:00','2027-03-15 12:00:00',2,0,1,8400.00,NULL),
(3,3,NULL,1,'Activo','Socio','2027-03-12 15:00:00','2027-03-15 12:00:00',2,0,1,8400.00,NULL),
(4,4,NULL,1,'Activo','Socio','2027-03-12 15:00:00','2027-03-15 12:00:00',2,0,1,8400.00,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_reservacionhabitacionextra` (
  `idReservacionHabitacionExtra` int(11) NOT NULL AUTO_INCREMENT,
  `idReservacionHabitacion` int(11) NOT NULL,
  `idReservacionHabitacionExtraPrivado` int(11) DEFAULT NULL,
  `idExtra` int(11) NOT NULL,
  `reservacionHabitacionExtraCantidad` int(11) NOT NULL,
  `reservacionHabitacionExtraImporte` double(18,2) NOT NULL,
  `reservacionHabitacionExtraFechaInicio` date NOT NULL,
  `reservacionHabitacionExtraFechaFin` date NOT NULL,
  `reservacionHabitacionExtraNoDias` int(11) NOT NULL,
  `reservacionHabitacionExtraTipoPersona` enum('Adulto','Menor') NOT NULL,
  PRIMARY KEY (`idReservacionHabitacionExtra`),
  UNIQUE KEY `uk_extra_privado` (`idReservacionHabitacion`,`idReservacionHabitacionExtraPrivado`),
  CONSTRAINT `rsv_reservacionhabitacionextra_ibfk_1` FOREIGN KEY (`idReservacionHabitacion`) REFERENCES `rsv_reservacionhabitacion` (`idReservacionHabitacion`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_reservacionhabitacionextra` VALUES
(1,1,830001,1,1,870.00,'2027-03-12','2027-03-14',3,'Adulto'),
(2,2,600002,1,1,870.00,'2027-03-12','2027-03-14',3,'Adulto'),
(3,3,NULL,1,1,870.00,'2027-03-12','2027-03-14',3,'Adulto'),
(4,4,NULL,1,1,870.00,'2027-03-12','2027-03-14',3,'Adulto');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_reservacionhabitacionpaquete` (
  `idReservacionHabitacionPaquete` int(11) NOT NULL AUTO_INCREMENT,
  `idReservacionHabitacion` int(11) NOT NULL,
  `idReservacionHabitacionPaquetePrivado` int(11) DEFAULT NULL,
  `idPaquete` int(11) NOT NULL,
  `fechaLlegada` datetime NOT NULL,
  `fechaSalida` datetime NOT NULL,
  `importeHabitacionPaquete` double(18,2) NOT NULL,
  `reservacionHabitacionPaqueteEstado` enum('Activo','Cancelado') NOT NULL,
  PRIMARY KEY (`idReservacionHabitacionPaquete`),
  UNIQUE KEY `uk_paquete_privado` (`idReservacionHabitacion`,`idReservacionHabitacionPaquetePrivado`),
  CONSTRAINT `rsv_reservacionhabitacionpaquete_ibfk_1` FOREIGN KEY (`idReservacionHabitacion`) REFERENCES `rsv_reservacionhabitacion` (`idReservacionHabitacion`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_reservacionhabitacionpaquete` VALUES
(1,1,720001,12,'2027-03-12 15:00:00','2027-03-15 12:00:00',8400.50,'Activo'),
(2,2,600002,12,'2027-03-12 15:00:00','2027-03-15 12:00:00',8400.00,'Activo'),
(3,3,NULL,12,'2027-03-12 15:00:00','2027-03-15 12:00:00',8400.00,'Activo'),
(4,4,NULL,12,'2027-03-12 15:00:00','2027-03-15 12:00:00',8400.00,'Activo');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_tipohabitacion` (
  `idTipoHabitacion` int(11) NOT NULL AUTO_INCREMENT,
  `tipoHabitacionAlias` varchar(50) NOT NULL,
  `tipoHabitacionCantidad` int(11) NOT NULL,
  `tipoHabitacionHotel` varchar(50) NOT NULL,
  `tipoHabitacionOrden` char(1) DEFAULT NULL,
  `tipoHabitacionEstado` enum('Activo','Inactivo','Eliminado') NOT NULL,
  `tipoHabitacionPrecioSocio` double(18,2) DEFAULT NULL,
  `tipoHabitacionPrecioInvitado` double(18,2) DEFAULT NULL,
  PRIMARY KEY (`idTipoHabitacion`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_tipohabitacion` VALUES
(1,'Cabaña doble',5,'Hotel 1','1','Activo',NULL,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_tipohabitacionpaquete` (
  `idTipoHabitacionPaquete` int(11) NOT NULL AUTO_INCREMENT,
  `idTipoHabitacion` int(11) NOT NULL,
  `idPaquete` int(11) NOT NULL,
  `tipoHabitacionPaqueteAnioAplicacion` year(4) DEFAULT NULL,
  `tipoHabitacionPaqueteImporte` double(18,2) NOT NULL,
  PRIMARY KEY (`idTipoHabitacionPaquete`),
  UNIQUE KEY `uk_tipo_paquete_anio` (`idTipoHabitacion`,`idPaquete`,`tipoHabitacionPaqueteAnioAplicacion`),
  KEY `idPaquete` (`idPaquete`),
  CONSTRAINT `rsv_tipohabitacionpaquete_ibfk_1` FOREIGN KEY (`idTipoHabitacion`) REFERENCES `rsv_tipohabitacion` (`idTipoHabitacion`),
  CONSTRAINT `rsv_tipohabitacionpaquete_ibfk_2` FOREIGN KEY (`idPaquete`) REFERENCES `rsv_paquete` (`idPaquete`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_tipohabitacionpaquete` VALUES
(1,1,12,2027,2800.00);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_tipohabitacionprecio` (
  `idTipoHabitacionPrecio` int(11) NOT NULL AUTO_INCREMENT,
  `idTipoHabitacion` int(11) NOT NULL,
  `tipoHabitacionPrecioTipo` enum('Socio','Invitado') NOT NULL,
  `tipoHabitacionPrecioAnioAplicacion` year(4) DEFAULT NULL,
  `tipoHabitacionPrecioImporte` double(18,2) NOT NULL,
  PRIMARY KEY (`idTipoHabitacionPrecio`),
  UNIQUE KEY `uk_tipo_precio_anio` (`idTipoHabitacion`,`tipoHabitacionPrecioTipo`,`tipoHabitacionPrecioAnioAplicacion`),
  CONSTRAINT `rsv_tipohabitacionprecio_ibfk_1` FOREIGN KEY (`idTipoHabitacion`) REFERENCES `rsv_tipohabitacion` (`idTipoHabitacion`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_tipohabitacionprecio` VALUES
(1,1,'Invitado',2027,3600.00),
(2,1,'Socio',2027,3100.10);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `wd_membresia` (
  `idMembresia` int(11) NOT NULL AUTO_INCREMENT,
  `membresiaNo` varchar(20) NOT NULL,
  `membresiaNombre` varchar(150) DEFAULT NULL,
  `membresiaCorreo` varchar(150) DEFAULT NULL,
  `membresiaEstado` enum('Activo','Inactivo') NOT NULL DEFAULT 'Activo',
  PRIMARY KEY (`idMembresia`),
  UNIQUE KEY `uk_membresia_no` (`membresiaNo`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `wd_membresia` VALUES
(1,'1001','Socio 1001','socio1001@example.com','Activo');
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;

/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;

