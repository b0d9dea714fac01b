# The four services apart, on their own MariaDB, with Mailpit to catch the alerts.
# Only the gateway and the console are published, on this machine. docs/deployment.md has the steps.
name: espejo

x-service: &service
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 60s
  depends_on:
    mariadb: {condition: service_healthy}

x-settings: &settings
  DB_CONNECTION: mariadb
  DB_HOST: mariadb
  DB_DATABASE: portal
  DB_USERNAME: espejo
  DB_PASSWORD: ${DB_PASSWORD:?set it in deploy/docker/.env}
  GATEWAY_SECRETO_INTERNO: ${GATEWAY_SECRETO_INTERNO:?set it in deploy/docker/.env}
  RESERVACIONES_URL: http://reservaciones:8080
  CATALOGOS_URL: http://catalogos:8080
  MONITOR_URL: http://monitor:8080
  ADMIN_ADDR: 0.0.0.0:9090
  APP_TIMEZONE: ${APP_TIMEZONE:-America/Mexico_City}
  REPLICACION_INVERSA_HABILITADA: ${REPLICACION_INVERSA_HABILITADA:-true}
  REPLICACION_MEMBRESIAS_HABILITADA: ${REPLICACION_MEMBRESIAS_HABILITADA:-false}
  REPLICACION_CATALOGOS_HABILITADA: ${REPLICACION_CATALOGOS_HABILITADA:-true}
  API_HABILITADA: ${API_HABILITADA:-false}

services:
  gateway:
    <<: *service
    build: {context: ../.., dockerfile: deploy/docker/Dockerfile, args: {PROGRAM: gateway/cmd/gateway}}
    ports: ["${ESPEJO_PUBLISH:-127.0.0.1:8080}:8080"]
    # It keeps the revoked keys, which a restore of the portal must not bring back.
    volumes: ["claves:/var/lib/espejo"]
    environment:
      <<: *settings
      REPLICACION_SECRETO: ${REPLICACION_SECRETO:?set it in deploy/docker/.env}
      REPLICACION_IPS: ${REPLICACION_IPS:?set it in deploy/docker/.env}
      GATEWAY_PROXIES: ${GATEWAY_PROXIES:-}

  reservaciones:
    <<: *service
    build: {context: ../.., dockerfile: deploy/docker/Dockerfile, args: {PROGRAM: reservaciones/cmd/reservaciones}}
    # It keeps the highest ids handed out, which must outlive both the container and a restore of the portal.
    volumes: ["estado:/var/lib/espejo"]
    environment:
      <<: *settings
      API_PAQUETE_PRECIO: ${API_PAQUETE_PRECIO:-}
      API_ANTICIPO_MINIMO: ${API_ANTICIPO_MINIMO:-}

  catalogos:
    <<: *service
    build: {context: ../.., dockerfile: deploy/docker/Dockerfile, args: {PROGRAM: catalogos/cmd/catalogos}}
    environment: *settings

  monitor:
    <<: *service
    build: {context: ../.., dockerfile: deploy/docker/Dockerfile, args: {PROGRAM: monitor/cmd/monitor}}
    ports: ["${CONSOLA_PUBLISH:-127.0.0.1:9090}:9090"]
    environment:
      <<: *settings
      MAIL_HOST: ${MAIL_HOST:-mailpit}
      MAIL_PORT: ${MAIL_PORT:-1025}
      MAIL_FROM_ADDRESS: ${MAIL_FROM_ADDRESS:-espejo@example.com}
      REPLICACION_MONITOREO_CORREOS: ${REPLICACION_MONITOREO_CORREOS:-sistemas@example.com}
      RECEPCION_CORREOS: ${RECEPCION_CORREOS:-}
      RESUMEN_CORREOS: ${RESUMEN_CORREOS:-}
      MAIL_URL: ${MAIL_URL:-}
      MAIL_USERNAME: ${MAIL_USERNAME:-}
      MAIL_PASSWORD: ${MAIL_PASSWORD:-}
      MAIL_ENCRYPTION: ${MAIL_ENCRYPTION:-}
      MAIL_SCHEME: ${MAIL_SCHEME:-}
      MAIL_REQUIRE_TLS: ${MAIL_REQUIRE_TLS:-}
      MAIL_FROM_NAME: ${MAIL_FROM_NAME:-}
      MAIL_EHLO_DOMAIN: ${MAIL_EHLO_DOMAIN:-}
      MAIL_VERIFY_PEER: ${MAIL_VERIFY_PEER:-}
      MONITOR_WEBHOOK_URL: ${MONITOR_WEBHOOK_URL:-}
      MONITOR_LATIDO_URL: ${MONITOR_LATIDO_URL:-}
      ADMIN_PASSWORD: ${ADMIN_PASSWORD:-}
      CAJA_PASSWORD: ${CAJA_PASSWORD:-}
      RECEPCION_PASSWORD: ${RECEPCION_PASSWORD:-}
      MAIL_OAUTH_CLIENT_ID: ${MAIL_OAUTH_CLIENT_ID:-}
      MAIL_OAUTH_CLIENT_SECRET: ${MAIL_OAUTH_CLIENT_SECRET:-}
      MAIL_OAUTH_SCOPE: ${MAIL_OAUTH_SCOPE:-}
      MAIL_OAUTH_TENANT: ${MAIL_OAUTH_TENANT:-}
      MAIL_OAUTH_TOKEN_URL: ${MAIL_OAUTH_TOKEN_URL:-}

  mariadb:
    image: mariadb:10.11
    restart: unless-stopped
    environment:
      MARIADB_DATABASE: portal
      MARIADB_USER: espejo
      MARIADB_PASSWORD: ${DB_PASSWORD:?set it in deploy/docker/.env}
      MARIADB_RANDOM_ROOT_PASSWORD: "yes"
    volumes: ["portal:/var/lib/mysql"]
    healthcheck:
      test: [CMD, healthcheck.sh, --connect, --innodb_initialized]
      interval: 5s
      retries: 24

  mailpit:
    image: axllent/mailpit
    restart: unless-stopped

volumes:
  claves:
  estado:
  portal:
