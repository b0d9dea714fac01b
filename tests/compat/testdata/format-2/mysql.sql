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
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_avisos` VALUES
(1,'correo','sistemas@example.com','[Espejo] R4 · El socio no existe en el portal (700)','Necesita atención\n\nR4 · El socio no existe en el portal\n\nQué hacer:\n1. Dé de alta la membresía en el portal, o corrija su número en el sistema privado.\n2. No hace falta enviarla otra vez: Espejo la guarda, la aplica en cuanto puede y cierra el aviso. Pasados 30 días, aplíquela desde «Por atender», en la consola.\n\nQué pasó:\n* 700 (entrante)\n  No se aplicó la reservación 700 (folio 70412) del sistema privado. La membresía 9999 no existe en el portal.\n  idReservacionPrivado: 700\n  membresiaNo: 9999\n  motivo: membresia_no_localizada\n  replicaVersion: 3\n  reservacionNo: 70412\n  retenida: sí\n  Incidencia #1, desde el 27/12/2026 07:06.\n\nTodas están en la consola de Espejo y en «espejo incidents list».\nPara no recibir recordatorios de una, reconózcala: «espejo incidents ack 1».\n','<!doctype html>\n<html lang=\"es\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>[Espejo] R4 · El socio no existe en el portal (700)</title>\n</head>\n<body style=\"margin:0;padding:12px;background:#f2f4f7\">\n<div style=\"max-width:600px;margin:0 auto;background:#fff;color:#1d2939;border-radius:8px;font:16px/1.45 -apple-system,\'Segoe UI\',Roboto,Arial,sans-serif;word-break:break-word;overflow-wrap:anywhere\">\n<div style=\"padding:12px 16px;background:#b42318;color:#fff;font-weight:bold;border-radius:8px 8px 0 0\">Necesita atención</div>\n<div style=\"padding:16px;border-bottom:1px solid #d0d5dd\">\n<h2 style=\"margin:0;font-size:19px;line-height:1.3\">R4 · El socio no existe en el portal</h2>\n<div style=\"margin-top:12px;padding:12px;background:#f2f4f7;border-radius:6px\"><b>Qué hacer</b>\n<ol style=\"margin:4px 0 0;padding-left:22px\"><li style=\"margin-top:4px\">Dé de alta la membresía en el portal, o corrija su número en el sistema privado.</li><li style=\"margin-top:4px\">No hace falta enviarla otra vez: Espejo la guarda, la aplica en cuanto puede y cierra el aviso. Pasados 30 días, aplíquela desde «Por atender», en la consola.</li></ol></div>\n<div style=\"margin-top:16px\"><b>Qué pasó</b></div>\n<div style=\"margin-top:10px;padding-left:10px;border-left:3px solid #b42318\">\n<b>700</b> <span style=\"color:#475467;font-size:14px\">(entrante)</span>\n<div style=\"white-space:pre-line\">No se aplicó la reservación 700 (folio 70412) del sistema privado. La membresía 9999 no existe en el portal.</div>\n<div style=\"color:#475467;font-size:14px\">idReservacionPrivado: 700<br>membresiaNo: 9999<br>motivo: membresia_no_localizada<br>replicaVersion: 3<br>reservacionNo: 70412<br>retenida: sí<br>Incidencia #1, desde el 27/12/2026 07:06.</div>\n</div>\n</div>\n<div style=\"padding:16px;color:#475467;font-size:14px\">Todas están en la consola de Espejo y en «espejo incidents list». Para no recibir recordatorios de una, reconózcala: «espejo incidents ack 1».</div>\n</div>\n</body>\n</html>\n','WUZVCKU7UGHAFPKNKOSORJE25Z','2026-12-27 07:06:28.421725','2026-12-27 07:06:31.703179','2026-12-27 07:06:29.703179',0,'No hay conexión con el servidor. Revise MAIL_HOST, MAIL_PORT.'),
(2,'correo','sistemas@example.com','[Espejo] Resumen del 14/12/2026 al 20/12/2026','Resumen del 14/12/2026 al 20/12/2026\n\nReservaciones\n* Llegaron de recepción: 0 (y cambios: 0)\n* Hechas en el portal: 0 (confirmadas: 0; rechazadas por falta de cupo: 0)\n* Pagos en línea confirmados: 0, por $0.00\n* El historial empieza el 27/12/2026: no se cuenta lo que recepción envió antes.\n\nTarifas\n* Precios nuevos, cambiados o retirados: 0\n* El historial empieza el 27/12/2026: no se cuenta lo que recepción envió antes.\n\nIncidencias\n* No se abrió ninguna.\n* Siguen sin resolver: 4\n\nSigue en espera\n* Reservaciones del portal que recepción aún no contesta: 1\n* Reservaciones de recepción retenidas: 2\n* Solicitudes de socios: 1\n','<!doctype html>\n<html lang=\"es\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Resumen del 14/12/2026 al 20/12/2026</title>\n</head>\n<body style=\"max-width:600px;margin:0 auto;padding:12px;font:16px/1.45 -apple-system,\'Segoe UI\',Roboto,Arial,sans-serif\">\n<h1 style=\"font-size:21px\">Resumen del 14/12/2026 al 20/12/2026</h1>\n<h2 style=\"margin:20px 0 0;font-size:17px\">Reservaciones</h2>\n<ul style=\"margin:4px 0;padding-left:22px\"><li>Llegaron de recepción: 0 (y cambios: 0)</li><li>Hechas en el portal: 0 (confirmadas: 0; rechazadas por falta de cupo: 0)</li><li>Pagos en línea confirmados: 0, por $0.00</li><li>El historial empieza el 27/12/2026: no se cuenta lo que recepción envió antes.</li></ul>\n<h2 style=\"margin:20px 0 0;font-size:17px\">Tarifas</h2>\n<ul style=\"margin:4px 0;padding-left:22px\"><li>Precios nuevos, cambiados o retirados: 0</li><li>El historial empieza el 27/12/2026: no se cuenta lo que recepción envió antes.</li></ul>\n<h2 style=\"margin:20px 0 0;font-size:17px\">Incidencias</h2>\n<ul style=\"margin:4px 0;padding-left:22px\"><li>No se abrió ninguna.</li><li>Siguen sin resolver: 4</li></ul>\n<h2 style=\"margin:20px 0 0;font-size:17px\">Sigue en espera</h2>\n<ul style=\"margin:4px 0;padding-left:22px\"><li>Reservaciones del portal que recepción aún no contesta: 1</li><li>Reservaciones de recepción retenidas: 2</li><li>Solicitudes de socios: 1</li></ul>\n</body>\n</html>\n','6OJ6D5YZ425G3Z6BEHRHT3G2BW','2026-12-27 07:06:29.700704','2026-12-27 07:06:31.703460','2026-12-27 07:06:29.700704',0,'');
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
(0,1798376786400561,'617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e','',''),
(1,1798376786384966,'f0b9065f6b7b917343308756c62fcbc372524544becd5095d10c4f653b8d247d','tipoHabitacion','[[\"1\",\"Cabaña doble\",\"5\",\"Hotel 1\",\"1\",\"Activo\"]]'),
(2,1798376786384966,'9a5a93801a18ab19b05afb282dc4a6de166aab2618683959e595b721a06e8ea3','paquete','[[\"12\",\"Primavera\",\"2027-03-01\",\"2027-05-31\",\"\",\"\",\"2\",\"\",\"\",\"Activo\"]]'),
(3,1798376786400561,'36f0771ca22e22e08361c92f3601b24de6393e2a0f40b4e1976bb99ded21a68a','extra','[[\"1\",\"Cama extra\",\"Activo\"]]'),
(4,1798376786384966,'a3d52ad7b8d3708d96c462a3bbcd958469bb5762d44a6bcfa06d8474a60aaff7','tipoHabitacionPrecio','[[\"1\",\"Invitado\",\"2027\",\"3600.00\"],[\"1\",\"Socio\",\"2027\",\"3100.10\"]]'),
(5,1798376786384966,'67f8d3eadc36f9b9ffac8e3db0fe835f8423d4fc26dfec02e268c1d5406e680f','tipoHabitacionPaquete','[[\"1\",\"12\",\"2027\",\"2800.00\"]]'),
(6,1798376786384966,'013a9417a2218db6bc38c2920f44c2fbce0c5c08fcefcfa215c3191415816902','extraPrecio','[[\"1\",\"Socio\",\"2027\",\"290.00\"]]');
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
(1,1798376786384966,'recepcion','','a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf','tipoHabitacion','insertar','[[null,[\"1\",\"Cabaña doble\",\"5\",\"Hotel 1\",\"1\",\"Activo\"]]]'),
(2,1798376786384966,'recepcion','','a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf','paquete','insertar','[[null,[\"12\",\"Primavera\",\"2027-03-01\",\"2027-05-31\",\"\",\"\",\"2\",\"\",\"\",\"Activo\"]]]'),
(3,1798376786384966,'recepcion','','a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf','extra','insertar','[[null,[\"1\",\"Cama extra\",\"Activo\"]],[null,[\"2\",\"Cuna\",\"Activo\"]]]'),
(4,1798376786384966,'recepcion','','a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf','tipoHabitacionPrecio','insertar','[[null,[\"1\",\"Invitado\",\"2027\",\"3600.00\"]],[null,[\"1\",\"Socio\",\"2027\",\"3100.10\"]]]'),
(5,1798376786384966,'recepcion','','a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf','tipoHabitacionPaquete','insertar','[[null,[\"1\",\"12\",\"2027\",\"2800.00\"]]]'),
(6,1798376786384966,'recepcion','','a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf','extraPrecio','insertar','[[null,[\"1\",\"Socio\",\"2027\",\"290.00\"]]]'),
(7,1798376786400561,'recepcion','','617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e','extra','apagar','[[[\"2\",\"Cuna\",\"Activo\"],[\"2\",\"Cuna\",\"Eliminado\"]]]');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_catalogos_migraciones` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_catalogos_migraciones` VALUES
(1,0,1,'2026-12-27 07:06:24'),
(2,1,1,'2026-12-27 07:06:24'),
(3,2,1,'2026-12-27 07:06:24'),
(4,3,1,'2026-12-27 07:06:24');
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
CREATE TABLE `espejo_catalogos_sello` (
  `id` int(11) NOT NULL,
  `hash` char(64) NOT NULL,
  `ausentes` longtext NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_catalogos_sello` VALUES
(1,'617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e','{\"extra\":[2]}');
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
('key_074d590581ba','7d333bc2888694982864956853ad6054','3fece77f7cd22b50c2f8db869562f09c1158e6efe564d2865e22f0ee9b690768',0,'catalogo,reservaciones,pagos,tx','','2026-12-27T13:06:26Z',''),
('key_2e1c52055c71','7d333bc2888694982864956853ad6054','bf121b1b03100ba5430f0d7ca4d1661a4c282196019d8f702d968965f3e704e2',0,'catalogo,reservaciones,pagos,tx','','2026-12-27T13:06:26Z','2026-12-27T13:06:26Z'),
('key_d3f979209e11','326556be5e3b0499adfb18771d63e5e2','63cd4fc713170c9e702474daa8479875afcf57e13349baca589435ce2b7555e5',0,'catalogo,reservaciones,pagos,tx','','2026-12-27T13:06:26Z','');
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
('93367eb7bf098bb24fc6914ff5f76300',1798376789723,'bien','Hecho: la incidencia cambió.','/incidencias/4');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_consola_salidas` (
  `sesion` varbinary(64) NOT NULL,
  `hasta` bigint(20) NOT NULL COMMENT 'when the session would have expired',
  PRIMARY KEY (`sesion`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci COMMENT='the sessions that were ended with Salir';
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_consola_salidas` VALUES
('EUNKWZ2KUC3YGJSRI7WIJVFWQN',1798419989542);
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
(3,1,4,'7d333bc2888694982864956853ad6054','D-1');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_gateway_migraciones` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_gateway_migraciones` VALUES
(1,0,1,'2026-12-27 07:06:24'),
(2,1,1,'2026-12-27 07:06:24');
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
(1,1798376786434023,'recibida','recepcion','',1,500123,70412,1,'1001',1,1,'[[0,null,\"1\"],[1,null,\"1\"],[3,null,\"Reservado\"],[4,null,\"Socio\"],[5,null,\"2027-03-12\"],[6,null,\"2027-03-15\"],[7,null,\"9270.50\"],[8,null,\"1\"],[9,null,\"Llegan después de las 20:00\"],[10,null,\"Socio de ejemplo\"],[11,null,\"500123\"],[12,null,\"70412\"],[13,null,\"Privado\"],[14,null,\"3\"],[2,null,\"1001\"],[null,null,\"habitaciones[1].\"],[15,null,\"610001\"],[16,null,\"1\"],[17,null,\"Activo\"],[18,null,\"Socio\"],[19,null,\"2027-03-12 15:00:00\"],[20,null,\"2027-03-15 12:00:00\"],[21,null,\"2\"],[22,null,\"1\"],[23,null,\"1\"],[24,null,\"8400.50\"],[null,null,\"habitaciones[1].paquetes[1].\"],[26,null,\"720001\"],[27,null,\"12\"],[28,null,\"2027-03-12 15:00:00\"],[29,null,\"2027-03-15 12:00:00\"],[30,null,\"8400.50\"],[31,null,\"Activo\"],[null,null,\"habitaciones[1].extras[1].\"],[32,null,\"830001\"],[33,null,\"1\"],[34,null,\"1\"],[35,null,\"870.00\"],[36,null,\"2027-03-12\"],[37,null,\"2027-03-14\"],[38,null,\"3\"],[39,null,\"Adulto\"],[null,null,\"\"]]'),
(2,1798376787078413,'vendida','sitio','',2,NULL,NULL,1,'1001',1,2,'[[0,null,\"2\"],[1,null,\"1\"],[3,null,\"Pendiente\"],[4,null,\"Socio\"],[5,null,\"2027-03-12\"],[6,null,\"2027-03-15\"],[7,null,\"9270.00\"],[8,null,\"1\"],[9,null,\"Llegan después de las 20:00\"],[13,null,\"Portal\"],[14,null,\"0\"],[2,null,\"1001\"],[null,null,\"habitaciones[1].\"],[16,null,\"1\"],[17,null,\"Activo\"],[18,null,\"Socio\"],[19,null,\"2027-03-12 15:00:00\"],[20,null,\"2027-03-15 12:00:00\"],[21,null,\"2\"],[22,null,\"0\"],[23,null,\"1\"],[24,null,\"8400.00\"],[null,null,\"habitaciones[1].paquetes[1].\"],[27,null,\"12\"],[28,null,\"2027-03-12 15:00:00\"],[29,null,\"2027-03-15 12:00:00\"],[30,null,\"8400.00\"],[31,null,\"Activo\"],[null,null,\"habitaciones[1].extras[1].\"],[33,null,\"1\"],[34,null,\"1\"],[35,null,\"870.00\"],[36,null,\"2027-03-12\"],[37,null,\"2027-03-14\"],[38,null,\"3\"],[39,null,\"Adulto\"],[null,null,\"\"],[\"progreso.pago\",null,\"PENDIENTE\"],[\"marca.id\",null,\"1\"],[\"marca.estado\",null,\"Pendiente\"]]'),
(3,1798376787130113,'pago','sitio','',2,NULL,NULL,1,'',0,3,'[[\"pago.referencia\",null,\"cobro-1\"],[\"pago.importe\",null,\"9270.00\"],[\"pago.estado\",null,\"CONFIRMADO\"],[\"progreso.pago\",\"PENDIENTE\",\"CONFIRMADO\"],[\"pagado\",\"0.00\",\"9270.00\"]]'),
(4,1798376787162976,'entregada','recepcion','',2,NULL,NULL,1,'1001',0,4,'[[\"marca.estado\",\"Pendiente\",\"Procesando\"],[\"marca.intentos\",\"0\",\"1\"]]'),
(5,1798376787183257,'veredicto','recepcion','OK',2,500200,70412,1,'',0,5,'[[3,\"Pendiente\",\"Reservado\"],[11,null,\"500200\"],[12,null,\"70412\"],[13,\"Portal\",\"Privado\"],[null,null,\"habitaciones[1].\"],[15,null,\"600002\"],[null,null,\"habitaciones[1].paquetes[1].\"],[26,null,\"600002\"],[null,null,\"habitaciones[1].extras[1].\"],[32,null,\"600002\"],[null,null,\"\"],[\"marca.estado\",\"Procesando\",\"Replicado\"]]'),
(6,1798376787203158,'vendida','sitio','',3,NULL,NULL,1,'1001',1,6,'[[0,null,\"3\"],[1,null,\"1\"],[3,null,\"Pendiente\"],[4,null,\"Socio\"],[5,null,\"2027-03-12\"],[6,null,\"2027-03-15\"],[7,null,\"9270.00\"],[8,null,\"1\"],[9,null,\"Cuna para el bebé 👶, \'sin\' \\\"escaleras\\\" \\\\\"],[13,null,\"Portal\"],[14,null,\"0\"],[2,null,\"1001\"],[null,null,\"habitaciones[1].\"],[16,null,\"1\"],[17,null,\"Activo\"],[18,null,\"Socio\"],[19,null,\"2027-03-12 15:00:00\"],[20,null,\"2027-03-15 12:00:00\"],[21,null,\"2\"],[22,null,\"0\"],[23,null,\"1\"],[24,null,\"8400.00\"],[null,null,\"habitaciones[1].paquetes[1].\"],[27,null,\"12\"],[28,null,\"2027-03-12 15:00:00\"],[29,null,\"2027-03-15 12:00:00\"],[30,null,\"8400.00\"],[31,null,\"Activo\"],[null,null,\"habitaciones[1].extras[1].\"],[33,null,\"1\"],[34,null,\"1\"],[35,null,\"870.00\"],[36,null,\"2027-03-12\"],[37,null,\"2027-03-14\"],[38,null,\"3\"],[39,null,\"Adulto\"],[null,null,\"\"],[\"marca.id\",null,\"2\"],[\"marca.estado\",null,\"Pendiente\"]]'),
(7,1798376787343345,'rehusada','recepcion','membresia_no_localizada',NULL,700,70412,0,'9999',0,-1,'[[\"replicaVersion\",null,\"3\"]]'),
(8,1798376788818875,'rehusada','recepcion','catalogo_desconocido',NULL,600,70412,0,'1001',0,-1,'[[\"replicaVersion\",null,\"3\"]]'),
(9,1798376789289102,'solicitud','sitio','',2,500200,70412,1,'1001',0,9,'[[\"solicitud[1].tipo\",null,\"CANCELAR\"],[\"solicitud[1].estado\",null,\"ABIERTA\"]]'),
(10,1798376789325625,'vendida','sitio','',4,NULL,NULL,1,'1001',1,10,'[[0,null,\"4\"],[1,null,\"1\"],[3,null,\"Pendiente\"],[4,null,\"Socio\"],[5,null,\"2027-03-12\"],[6,null,\"2027-03-15\"],[7,null,\"9270.00\"],[8,null,\"1\"],[9,null,\"Llegan después de las 20:00\"],[13,null,\"Portal\"],[14,null,\"0\"],[2,null,\"1001\"],[null,null,\"habitaciones[1].\"],[16,null,\"1\"],[17,null,\"Activo\"],[18,null,\"Socio\"],[19,null,\"2027-03-12 15:00:00\"],[20,null,\"2027-03-15 12:00:00\"],[21,null,\"2\"],[22,null,\"0\"],[23,null,\"1\"],[24,null,\"8400.00\"],[null,null,\"habitaciones[1].paquetes[1].\"],[27,null,\"12\"],[28,null,\"2027-03-12 15:00:00\"],[29,null,\"2027-03-15 12:00:00\"],[30,null,\"8400.00\"],[31,null,\"Activo\"],[null,null,\"habitaciones[1].extras[1].\"],[33,null,\"1\"],[34,null,\"1\"],[35,null,\"870.00\"],[36,null,\"2027-03-12\"],[37,null,\"2027-03-14\"],[38,null,\"3\"],[39,null,\"Adulto\"],[null,null,\"\"],[\"progreso.pago\",null,\"PENDIENTE\"],[\"apartadaHasta\",null,\"2026-12-27T15:06:29Z\"]]'),
(11,1798376789416249,'rehusada','recepcion','contrato',NULL,800,70412,0,'1001',0,-1,'[[\"replicaVersion\",null,\"3\"]]');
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
(600,4841310381164058242,1798376788817190),
(700,334029498383777721,1798376787341992),
(800,8735881668042080185,1798376789416096);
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
(1,'b6b0f61e59ea3754fbd7ad6be65c3dce9696f9c4cb518b3baab44d2c934d5f9a','R4','700','entrante','No se aplicó la reservación 700 (folio 70412) del sistema privado. La membresía 9999 no existe en el portal.','{\"idReservacionPrivado\":\"700\",\"membresiaNo\":\"9999\",\"motivo\":\"membresia_no_localizada\",\"replicaVersion\":\"3\",\"reservacionNo\":\"70412\",\"retenida\":\"sí\"}',1,1798376787396,1798376787396,0,0,0,'',1798376787396,1798376788415),
(2,'12c0bbdaea586ea3b45df8673e6551de3a4432d7649fa9978bc955d63891fd1c','R9','600','entrante','No se aplicó la reservación 600 (folio 70412) del sistema privado. El catálogo del portal no tiene idTipoHabitacion 99.','{\"idReservacionPrivado\":\"600\",\"membresiaNo\":\"1001\",\"motivo\":\"catalogo_desconocido\",\"replicaVersion\":\"3\",\"reservacionNo\":\"70412\",\"retenida\":\"sí\"}',1,1798376788922,1798376788922,1798376789138,0,0,'nueva',1798376788922,0),
(3,'4695648d8facfbcde8ed2078b0ffe85d297f5f4949d64e69a3cb098e44c57776','E16','1','cancelar','Solicitud 1 (CANCELAR). La membresía 1001 tiene la reservación con folio 70412, del 2027-03-12 al 2027-03-15, y pide cancelarla.','{\"idReservacion\":\"2\",\"membresiaNo\":\"1001\",\"reservacionNo\":\"70412\"}',1,1798376789399,1798376789399,0,0,0,'nueva',1798376789399,0),
(4,'888385e4d051aa9b58de0e39cd5ec513c6e1db48d3a12b146c789890864012d1','E1','800','entrante','No se aplicó la reservación 800 (folio 70412) del sistema privado. La solicitud no cumple el contrato. reservacion.reservacionEstado: Debe ser uno de: Pendiente, Reservado, Cancelado, Rechazado.','{\"idReservacionPrivado\":\"800\",\"membresiaNo\":\"1001\",\"motivo\":\"contrato\",\"replicaVersion\":\"3\",\"reservacionNo\":\"70412\"}',1,1798376789532,1798376789532,1798376789724,0,0,'nueva',1798376789532,0);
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
('AAMA74GEJNSRSLDXM5YYYKURSI',7,1798376789532);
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
('E12','',1798463189237);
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
  PRIMARY KEY (`id`),
  UNIQUE KEY `espejo_integraciones_nombre` (`nombre`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_integraciones` VALUES
('326556be5e3b0499adfb18771d63e5e2','agencia',1),
('7d333bc2888694982864956853ad6054','sitio',0);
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
('7d333bc2888694982864956853ad6054','pago-0001','a862141e34b9f3778a1d3f4fa5e5ddad6e4044d7fca449c1760737f61c93abdf',2,'2026-12-27 07:06:27.102187'),
('7d333bc2888694982864956853ad6054','reserva-apartada','2eba415cec5378feb3252881467f8ce82e0fd849f48dbd7b9ff08e862650d8e1',NULL,'2026-12-27 07:06:29.312852'),
('7d333bc2888694982864956853ad6054','reserva-pagada','936f98c4e946d1e736cb4d922fa8f3e7734b64f90183d53daa6de9b436d89199',NULL,'2026-12-27 07:06:27.059826'),
('7d333bc2888694982864956853ad6054','reserva-pendiente','82b7b532ed27d2bfe17b6c6a96cdcfadee89ff2aabc3bb0ff433b102a25962e9',NULL,'2026-12-27 07:06:27.193967'),
('7d333bc2888694982864956853ad6054','solicitud-2','1685d63cabc4c663725d0832784dba44e1b54b1bd8ba017e3141f40f9502501f',2,'2026-12-27 07:06:29.275104');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_monitor_migraciones` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_monitor_migraciones` VALUES
(1,0,1,'2026-12-27 07:06:24'),
(2,1,1,'2026-12-27 07:06:24'),
(3,2,1,'2026-12-27 07:06:24'),
(4,3,1,'2026-12-27 07:06:24'),
(5,4,1,'2026-12-27 07:06:24');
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
  PRIMARY KEY (`idPago`),
  KEY `ix_pago_reservacion` (`idReservacion`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_pagos` VALUES
(1,2,'cobro-1',9270.00,'CONFIRMADO','2026-12-27 07:06:27.129909');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_portal_creacion` (
  `id` int(11) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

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
  PRIMARY KEY (`tx`),
  UNIQUE KEY `uk_puntos_externo` (`integracion`,`idExterno`),
  KEY `ix_puntos_ajuste` (`txAjustada`),
  KEY `idMembresia` (`idMembresia`,`tx`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_puntos` VALUES
(1,'7d333bc2888694982864956853ad6054','T-9001',NULL,NULL,1,'1001',1500.50,1500,'2026-12-27 07:06:27.218046'),
(2,NULL,NULL,1,'Error de captura',1,'1001',1200.00,-300,'2026-12-27 07:06:27.323141'),
(3,'7d333bc2888694982864956853ad6054','T-9002',NULL,NULL,1,'1001',300.00,300,'2026-12-27 07:06:29.339309'),
(4,NULL,NULL,NULL,NULL,1,'1001',-300.00,-300,'2026-12-27 07:06:29.369806');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_reservaciones_migraciones` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=12 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_reservaciones_migraciones` VALUES
(1,0,1,'2026-12-27 07:06:25'),
(2,1,1,'2026-12-27 07:06:25'),
(3,2,1,'2026-12-27 07:06:25'),
(4,3,1,'2026-12-27 07:06:25'),
(5,4,1,'2026-12-27 07:06:25'),
(6,5,1,'2026-12-27 07:06:25'),
(7,6,1,'2026-12-27 07:06:25'),
(8,7,1,'2026-12-27 07:06:25'),
(9,8,1,'2026-12-27 07:06:25'),
(10,9,1,'2026-12-27 07:06:25'),
(11,10,1,'2026-12-27 07:06:25');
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
CREATE TABLE `espejo_resumenes` (
  `semana` char(10) NOT NULL,
  PRIMARY KEY (`semana`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_resumenes` VALUES
('2026-12-14');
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
  PRIMARY KEY (`idReservacionPrivado`),
  KEY `ix_retenida_espera` (`espera`,`recibida`),
  KEY `ix_retenida_motivo` (`motivo`,`recibida`,`replicaVersion`),
  KEY `ix_retenida_folio` (`reservacionNo`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_retenidas` VALUES
(600,3,70412,'1001','catalogo_desconocido','El catálogo del portal no tiene idTipoHabitacion 99.','catalogo 99 rsv_tipohabitacion',1798376788,1798376788,4406482262092389326,'{\"habitaciones\":[{\"extras\":[{\"idExtra\":1,\"idReservacionHabitacionExtraPrivado\":830001,\"reservacionHabitacionExtraCantidad\":1,\"reservacionHabitacionExtraFechaFin\":\"2027-03-14\",\"reservacionHabitacionExtraFechaInicio\":\"2027-03-12\",\"reservacionHabitacionExtraImporte\":870.00,\"reservacionHabitacionExtraNoDias\":3,\"reservacionHabitacionExtraTipoPersona\":\"Adulto\"}],\"idReservacionHabitacionPrivado\":610001,\"idTipoHabitacion\":99,\"paquetes\":[{\"fechaLlegada\":\"2027-03-12 15:00:00\",\"fechaSalida\":\"2027-03-15 12:00:00\",\"idPaquete\":12,\"idReservacionHabitacionPaquetePrivado\":720001,\"importeHabitacionPaquete\":8400.50,\"reservacionHabitacionPaqueteEstado\":\"Activo\"}],\"reservacionHabitacionCantidad\":1,\"reservacionHabitacionEstado\":\"Activo\",\"reservacionHabitacionFechaLlegada\":\"2027-03-12 15:00:00\",\"reservacionHabitacionFechaSalida\":\"2027-03-15 12:00:00\",\"reservacionHabitacionImporte\":8400.50,\"reservacionHabitacionNoAdultos\":2,\"reservacionHabitacionNoMenores\":1,\"reservacionHabitacionNotas\":null,\"reservacionHabitacionTipo\":\"Socio\"}],\"idReservacionPrivado\":600,\"replicaVersion\":3,\"reservacion\":{\"beneficiarioNombreCompleto\":\"Socio de ejemplo\",\"membresiaNo\":\"1001\",\"reservacionEstado\":\"Reservado\",\"reservacionFechaLlegada\":\"2027-03-12\",\"reservacionFechaSalida\":\"2027-03-15\",\"reservacionImporte\":9270.50,\"reservacionNo\":70412,\"reservacionNoHabitaciones\":1,\"reservacionNotas\":\"Llegan después de las 20:00\",\"reservacionRecibo\":null,\"reservacionTipo\":\"Socio\"},\"reservacionHashReplica\":\"7d1a54127b222502f5b79b5fb0803061152a44f92b37e23c6527baf665d4da9a\"}'),
(700,3,70412,'9999','membresia_no_localizada','La membresía 9999 no existe en el portal.','socio 9999',1798376787,1798376787,7375020602981824270,'{\"habitaciones\":[{\"extras\":[{\"idExtra\":1,\"idReservacionHabitacionExtraPrivado\":830001,\"reservacionHabitacionExtraCantidad\":1,\"reservacionHabitacionExtraFechaFin\":\"2027-03-14\",\"reservacionHabitacionExtraFechaInicio\":\"2027-03-12\",\"reservacionHabitacionExtraImporte\":870.00,\"reservacionHabitacionExtraNoDias\":3,\"reservacionHabitacionExtraTipoPersona\":\"Adulto\"}],\"idReservacionHabitacionPrivado\":610001,\"idTipoHabitacion\":1,\"paquetes\":[{\"fechaLlegada\":\"2027-03-12 15:00:00\",\"fechaSalida\":\"2027-03-15 12:00:00\",\"idPaquete\":12,\"idReservacionHabitacionPaquetePrivado\":720001,\"importeHabitacionPaquete\":8400.50,\"reservacionHabitacionPaqueteEstado\":\"Activo\"}],\"reservacionHabitacionCantidad\":1,\"reservacionHabitacionEstado\":\"Activo\",\"reservacionHabitacionFechaLlegada\":\"2027-03-12 15:00:00\",\"reservacionHabitacionFechaSalida\":\"2027-03-15 12:00:00\",\"reservacionHabitacionImporte\":8400.50,\"reservacionHabitacionNoAdultos\":2,\"reservacionHabitacionNoMenores\":1,\"reservacionHabitacionNotas\":null,\"reservacionHabitacionTipo\":\"Socio\"}],\"idReservacionPrivado\":700,\"replicaVersion\":3,\"reservacion\":{\"beneficiarioNombreCompleto\":\"Socio de ejemplo\",\"membresiaNo\":\"9999\",\"reservacionEstado\":\"Reservado\",\"reservacionFechaLlegada\":\"2027-03-12\",\"reservacionFechaSalida\":\"2027-03-15\",\"reservacionImporte\":9270.50,\"reservacionNo\":70412,\"reservacionNoHabitaciones\":1,\"reservacionNotas\":\"Llegan después de las 20:00\",\"reservacionRecibo\":null,\"reservacionTipo\":\"Socio\"},\"reservacionHashReplica\":\"7d1a54127b222502f5b79b5fb0803061152a44f92b37e23c6527baf665d4da9a\"}');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_retenidas_notas` (
  `idReservacionPrivado` int(11) NOT NULL,
  `versionAplicada` int(11) NOT NULL,
  `versionMalformada` int(11) NOT NULL,
  `porResolver` tinyint(4) NOT NULL,
  PRIMARY KEY (`idReservacionPrivado`),
  KEY `ix_nota_resolver` (`porResolver`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_retenidas_notas` VALUES
(800,0,3,0);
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
  `heredada` tinyint(4) NOT NULL,
  `plazo` datetime DEFAULT NULL,
  `vencida` tinyint(4) NOT NULL,
  `cubierto` decimal(18,2) DEFAULT NULL,
  `total` decimal(18,2) NOT NULL,
  `aviso` varchar(40) NOT NULL,
  `pagoAvisado` tinyint(4) NOT NULL,
  `revisarEn` datetime DEFAULT NULL,
  `cambios` bigint(20) NOT NULL,
  PRIMARY KEY (`idReservacion`),
  KEY `ix_seguimiento_revisar` (`revisarEn`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_seguimiento` VALUES
(2,1,2,'2027-03-12','2026-12-27 07:06:27.076666',0,'2026-12-28 13:06:27',0,9270.00,9270.00,'',0,NULL,2),
(3,1,3,'2027-03-12','2026-12-27 07:06:27.202534',0,NULL,0,NULL,9270.00,'',0,NULL,0),
(4,1,4,'2027-03-12',NULL,0,'2026-12-27 15:06:29',0,NULL,9270.00,'',0,'2026-12-27 15:06:29',0);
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
  `vigilada` tinyint(4) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_solicitud_abierta` (`abierta`),
  KEY `ix_solicitud_reservacion` (`idReservacion`),
  KEY `ix_solicitud_vigilada` (`vigilada`,`fechaCierre`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_solicitudes` VALUES
(1,2,1,5,'CANCELAR',NULL,NULL,NULL,'sitio',1798376789284798,'ABIERTA',NULL,NULL,2,1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_sondeo` (
  `id` int(11) NOT NULL,
  `ultimo` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_sondeo` VALUES
(1,1798376787);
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
CREATE TABLE `espejo_ventas` (
  `idReservacion` int(11) NOT NULL,
  `idReplicacion` int(11) NOT NULL,
  `integracion` varbinary(64) NOT NULL,
  `llave` varbinary(100) NOT NULL,
  `pago` varchar(20) NOT NULL,
  `vigilancia` tinyint(4) NOT NULL DEFAULT 0,
  PRIMARY KEY (`idReservacion`),
  UNIQUE KEY `uk_venta_llave` (`integracion`,`llave`),
  KEY `ix_venta_vigilancia` (`vigilancia`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_ventas` VALUES
(2,1,'7d333bc2888694982864956853ad6054','reserva-pagada','CONFIRMADO',1),
(3,2,'7d333bc2888694982864956853ad6054','reserva-pendiente','',0),
(4,0,'7d333bc2888694982864956853ad6054','reserva-apartada','PENDIENTE',0);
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
(1,2,1,'2026-12-27 07:06:27.154025',0,0);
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
(1,'617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e','{\"tipohabitacion\":4,\"paquete\":9,\"extra\":2}','2026-12-27 07:06:26.400561',2027,'{\"insertados\":0,\"actualizados\":0,\"apagados\":1,\"borrados\":0}','[\"617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e\",\"a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf\"]');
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
(1,2,'Replicado',1,NULL,NULL,NULL,'2026-12-27 07:06:27.076666','2026-12-27 07:06:27.186108'),
(2,3,'Pendiente',0,NULL,NULL,NULL,'2026-12-27 07:06:27.202534',NULL);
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
(1,1,'Reservado','Socio','2027-03-12','2027-03-15',9270.50,1,'Llegan después de las 20:00','Socio de ejemplo',500123,70412,'Privado',3,'7d1a54127b222502f5b79b5fb0803061152a44f92b37e23c6527baf665d4da9a','2026-12-27 07:06:26'),
(2,1,'Reservado','Socio','2027-03-12','2027-03-15',9270.00,1,'Llegan después de las 20:00',NULL,500200,70412,'Privado',0,NULL,NULL),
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

