openapi: 3.0.3
info:
  title: Espejo
  version: "1"
  description: |
    Every route of the gateway. The replication routes are for the club's front desk, and are signed;
    the member API, under `/api/v1`, is for the portal's site, partners and tills, and takes a key.
    Every reply is JSON and has an `X-Request-Id` header, under which the log tells of the request.
    Keys that a request schema does not name are ignored.
servers:
  - url: /
tags:
  - {name: reservations, description: "Replication of reservations, both ways. See reservations.md."}
  - {name: catalogues, description: "Replication of the rate catalogues. See catalogues.md."}
  - {name: monitor, description: "Incidents of the front desk. See incidents.md."}
  - {name: bookings, description: "The member API. See member-api.md."}
  - {name: tills, description: "Points for till sales. See member-api.md."}

paths:
  /reservaciones/replicacion/pendientes:
    get:
      operationId: poll
      tags: [reservations]
      summary: Lease the oldest bookings that wait for a verdict
      description: Signature mode `path`. Delivery is at least once.
      security: &signed [{signature: [], timestamp: []}]
      parameters:
        - {name: wait, in: query, description: "Seconds to hold the connection while there is none; clamped to 0 to 30.", schema: {type: number, default: 0}}
        - {name: limit, in: query, description: "The most items; clamped to 1 to 200.", schema: {type: number, default: 50}}
      responses:
        "200":
          description: The leased marks, or none.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Accepted"
                  - properties:
                      data:
                        type: object
                        required: [items]
                        properties:
                          items: {type: array, maxItems: 200, items: {$ref: "#/components/schemas/PendingItem"}}
        "401": {$ref: "#/components/responses/BadSignature"}
        "403": {$ref: "#/components/responses/BadAddress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/Compressed"}
        "422": {$ref: "#/components/responses/Malformed"}
        "429": {$ref: "#/components/responses/TooMany"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /reservaciones/replicacion/veredicto:
    post:
      operationId: verdict
      tags: [reservations]
      summary: Answer for one leased booking
      description: Signature mode `path`.
      security: *signed
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Verdict"}}}
      responses:
        "200":
          description: Recorded; `sin_cambios` if it had been already.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Accepted"
                  - properties:
                      data:
                        type: object
                        required: [idReplicacion, idReservacion]
                        properties:
                          idReplicacion: {type: integer}
                          idReservacion: {type: integer}
                          replicacionEstado: {type: string, enum: [Replicado, SinCupo, Error]}
        "401": {$ref: "#/components/responses/BadSignature"}
        "403": {$ref: "#/components/responses/BadAddress"}
        "409":
          description: The mark is closed with another verdict, or another reservation holds the remote id.
          content: {application/json: {schema: {allOf: [&refusal {$ref: "#/components/schemas/Refusal"}, {properties: {motivo: {enum: [veredicto_contradictorio]}}}]}}}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/Compressed"}
        "422":
          description: A malformed verdict, or a mark that is unknown or of another reservation.
          content: {application/json: {schema: {allOf: [*refusal, {properties: {motivo: {enum: [contrato, replicacion_desconocida, rechazo_base]}}}]}}}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /reservaciones/replicacion/entrante:
    post:
      operationId: sendReservation
      tags: [reservations]
      summary: Apply a snapshot of one of the front desk's reservations
      description: Signature mode `cuerpo`. Needs `REPLICACION_INVERSA_HABILITADA`.
      security: *signed
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Snapshot"}}}
      responses:
        "200":
          description: Applied; `sin_cambios` if its hash is the applied one, or if Espejo has applied this version after holding it.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Accepted"
                  - properties:
                      data: {type: object, required: [idReservacionPortal], properties: {idReservacionPortal: {type: integer}}}
        "401": {$ref: "#/components/responses/BadSignature"}
        "403": {$ref: "#/components/responses/BadAddress"}
        "404": {$ref: "#/components/responses/SwitchedOff"}
        "409":
          description: Retry `maestria_portal`; close the mark on `version_obsoleta`.
          content: {application/json: {schema: {allOf: [*refusal, {properties: {motivo: {enum: [maestria_portal, version_obsoleta]}}}]}}}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/Compressed"}
        "422":
          description: Not applied, and a person is told. Unless it is `contrato`, Espejo holds the snapshot and applies it when it can.
          content:
            application/json:
              schema: {allOf: [*refusal, {properties: {motivo: {enum: [contrato, membresia_no_localizada, membresia_distinta, catalogo_desconocido, rechazo_base]}}}]}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /reservaciones/replicacion/membresias:
    post:
      operationId: sendMembers
      tags: [reservations]
      summary: Add and update members
      description: Signature mode `cuerpo`. Needs `REPLICACION_MEMBRESIAS_HABILITADA`. A bad value is left out, listed in `data.problems` and raises E1.
      security: *signed
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [membresias]
              properties:
                membresias:
                  type: array
                  maxItems: 1000
                  items:
                    type: object
                    required: [membresiaNo]
                    properties: {membresiaNo: {type: string}, membresiaNombre: {type: string}, membresiaCorreo: {type: string}, membresiaEstado: {type: string}}
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Accepted"}]}}}
        "401": {$ref: "#/components/responses/BadSignature"}
        "403": {$ref: "#/components/responses/BadAddress"}
        "404": {$ref: "#/components/responses/SwitchedOff"}
        "422": {$ref: "#/components/responses/Malformed"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /reservaciones/replicacion/agente:
    post:
      operationId: agentCheckIn
      tags: [reservations]
      summary: Take the check-in of `espejo agent`
      description: Signature mode `cuerpo`. Its body is the agent's own, and may change with any release.
      security: *signed
      requestBody: {required: true, content: {application/json: {schema: {type: object}}}}
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Accepted"}]}}}
        "401": {$ref: "#/components/responses/BadSignature"}
        "403": {$ref: "#/components/responses/BadAddress"}
        "422": {$ref: "#/components/responses/Malformed"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /reservaciones/replicacion/inventario:
    get:
      operationId: agentInventory
      tags: [reservations]
      summary: Tell `espejo agent` which ids the portal knows
      description: Signature mode `path`. Its query and reply are the agent's own, and may change with any release.
      security: *signed
      parameters: [{name: despues, in: query, schema: {type: integer}}, {name: sinPuntero, in: query, schema: {type: integer}}]
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Accepted"}]}}}
        "401": {$ref: "#/components/responses/BadSignature"}
        "403": {$ref: "#/components/responses/BadAddress"}
        "422": {$ref: "#/components/responses/Malformed"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /reservaciones/replicacion/estado:
    get:
      operationId: reservationStates
      tags: [reservations]
      summary: Tell which version of some reservations the portal has
      description: Signature mode `path`. Needs `REPLICACION_INVERSA_HABILITADA`.
      security: *signed
      parameters:
        - {name: ids, in: query, required: true, description: "Up to 200 distinct private ids, with commas between.", schema: {type: string}, example: "163290,163291"}
      responses:
        "200":
          description: In the order of their private ids. Unknown ids are left out.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Accepted"
                  - properties:
                      data:
                        type: object
                        required: [items]
                        properties:
                          items: {type: array, maxItems: 200, items: {$ref: "#/components/schemas/ReservationState"}}
        "401": {$ref: "#/components/responses/BadSignature"}
        "403": {$ref: "#/components/responses/BadAddress"}
        "404": {$ref: "#/components/responses/SwitchedOff"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/Compressed"}
        "422": {$ref: "#/components/responses/Malformed"}
        "429": {$ref: "#/components/responses/TooMany"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /reservaciones/catalogo/aplicar:
    post:
      operationId: applyCatalogues
      tags: [catalogues]
      summary: Make the portal's catalogues equal to a snapshot
      description: Signature mode `cuerpo`. Needs `REPLICACION_CATALOGOS_HABILITADA`.
      security: *signed
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CatalogueSnapshot"}}}
      responses:
        "200":
          description: Applied; or not, as `sin_cambios` or `version_anterior`.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Accepted"
                  - required: [aplicado]
                    properties:
                      aplicado: {type: boolean}
                      data:
                        type: object
                        required: [hash, resumen]
                        properties:
                          hash: {$ref: "#/components/schemas/Hash"}
                          resumen: {$ref: "#/components/schemas/Summary"}
        "401": {$ref: "#/components/responses/BadSignature"}
        "403": {$ref: "#/components/responses/BadAddress"}
        "404": {$ref: "#/components/responses/SwitchedOff"}
        "409": {$ref: "#/components/responses/Busy"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/Compressed"}
        "422": {$ref: "#/components/responses/BadCatalogues"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /reservaciones/catalogo/comparar:
    post:
      operationId: compareCatalogues
      tags: [catalogues]
      summary: List what applying a snapshot would write
      description: Signature mode `cuerpo`. Needs `REPLICACION_CATALOGOS_HABILITADA`. Writes nothing.
      security: *signed
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CatalogueSnapshot"}}}
      responses:
        "200":
          description: The counts, and the first 1,000 differences.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Accepted"
                  - properties:
                      data:
                        type: object
                        required: [resumen, diferencias]
                        properties:
                          resumen: {$ref: "#/components/schemas/Summary"}
                          diferencias: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Difference"}}
        "401": {$ref: "#/components/responses/BadSignature"}
        "403": {$ref: "#/components/responses/BadAddress"}
        "404": {$ref: "#/components/responses/SwitchedOff"}
        "409": {$ref: "#/components/responses/Busy"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/Compressed"}
        "422": {$ref: "#/components/responses/BadCatalogues"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /reservaciones/catalogo/estado:
    get:
      operationId: catalogueState
      tags: [catalogues]
      summary: Give the seal, and the hash of the rows as they are now
      description: Signature mode `path`. Needs `REPLICACION_CATALOGOS_HABILITADA`.
      security: *signed
      responses:
        "200":
          description: A bare object. If `hash` is not `hashVivo`, someone wrote behind the channel.
          content: {application/json: {schema: {$ref: "#/components/schemas/CatalogueState"}}}
        "401": {$ref: "#/components/responses/BadSignature"}
        "403": {$ref: "#/components/responses/BadAddress"}
        "404": {$ref: "#/components/responses/SwitchedOff"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/Compressed"}
        "429": {$ref: "#/components/responses/TooMany"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /reservaciones/monitor/incidencias:
    post:
      operationId: reportIncident
      tags: [monitor]
      summary: Have the monitor tell a person
      description: Signature mode `cuerpo`.
      security: *signed
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [codigo]
              properties:
                codigo: {description: "R1 to R18, or a code of the sender's own.", anyOf: [{type: string}, {type: number}]}
                causa: {$ref: "#/components/schemas/Tolerant"}
                sujeto: {$ref: "#/components/schemas/Tolerant"}
                mensaje: {$ref: "#/components/schemas/Tolerant"}
                contexto: {nullable: true, description: An object of details.}
      responses:
        "202":
          description: Stored.
          content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Accepted"}]}}}
        "401": {$ref: "#/components/responses/BadSignature"}
        "403": {$ref: "#/components/responses/BadAddress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/Compressed"}
        "422": {$ref: "#/components/responses/Malformed"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/catalogo:
    get:
      operationId: catalogue
      tags: [bookings]
      summary: List what is on sale, with this and later years' prices
      description: Scope `catalogo`.
      security: &keyed [{key: []}]
      responses:
        "200":
          description: The active room types, packages and extras.
          content: {application/json: {schema: {allOf: [&success {$ref: "#/components/schemas/Success"}, {properties: {datos: {$ref: "#/components/schemas/Catalogue"}}}]}}}
        "4XX": &failure {$ref: "#/components/responses/Failure"}
        "500": *failure

  /api/v1/disponibilidad:
    get:
      operationId: availability
      tags: [bookings]
      summary: Count the free rooms of each type on a stay's worst night
      description: Scope `catalogo`.
      security: *keyed
      parameters:
        - {name: llegada, in: query, required: true, schema: {$ref: "#/components/schemas/Date"}}
        - {name: salida, in: query, required: true, schema: {$ref: "#/components/schemas/Date"}}
        - {name: idTipoHabitacion, in: query, allowEmptyValue: true, description: Only this room type., schema: {type: integer}}
      responses:
        "200":
          description: The counts. They hold no room.
          content: {application/json: {schema: {allOf: [*success, {properties: {datos: {$ref: "#/components/schemas/Availability"}}}]}}}
        "4XX": *failure
        "500": *failure

  /api/v1/calendario:
    get:
      operationId: calendar
      tags: [bookings]
      summary: Give the free rooms and the prices of each night
      description: Scope `catalogo`. It covers the nights from `desde` up to but not including `hasta`, at most 366. Past nights are left out.
      security: *keyed
      parameters:
        - {name: desde, in: query, required: true, schema: {$ref: "#/components/schemas/Date"}}
        - {name: hasta, in: query, required: true, schema: {$ref: "#/components/schemas/Date"}}
        - {name: idTipoHabitacion, in: query, allowEmptyValue: true, description: Only this room type., schema: {type: integer}}
      responses:
        "200":
          description: The nights of each active room type.
          content: {application/json: {schema: {allOf: [*success, {properties: {datos: {$ref: "#/components/schemas/Calendar"}}}]}}}
        "4XX": *failure
        "500": *failure

  /api/v1/cotizaciones:
    post:
      operationId: quote
      tags: [bookings]
      summary: Price a booking, line by line
      description: Scope `catalogo`. It fails as the booking would, and saves nothing. For a public key, `membresiaNo` is ignored.
      security: *keyed
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
      responses:
        "200":
          description: The prices.
          content: {application/json: {schema: {allOf: [*success, {properties: {datos: {allOf: [{$ref: "#/components/schemas/Quote"}]}}}]}}}
        "4XX": *failure
        "500": *failure

  /api/v1/reservaciones:
    get:
      operationId: listBookings
      tags: [bookings]
      summary: List a member's reservations, latest arrival first
      description: Scope `reservaciones`. An integration sees only its own, unless the key also has the scope `socios`.
      security: *keyed
      parameters: [&member {$ref: "#/components/parameters/Member"}, &limit {$ref: "#/components/parameters/Limit"}, &after {$ref: "#/components/parameters/After"}]
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {allOf: [*success, {properties: {datos: {$ref: "#/components/schemas/Bookings"}}}]}}}
        "4XX": *failure
        "500": *failure
    post:
      operationId: book
      tags: [bookings]
      summary: Book
      description: Scope `reservaciones`. A repeat answers the booking as it stands now, with `duplicado`.
      security: *keyed
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        required: true
        content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Order"}, {required: [membresiaNo]}]}}}
      responses:
        "200": {$ref: "#/components/responses/Booking"}
        "4XX": *failure
        "500": *failure

  /api/v1/reservaciones/{id}:
    parameters: [{$ref: "#/components/parameters/BookingID"}]
    get:
      operationId: readBooking
      tags: [bookings]
      summary: Read a reservation
      description: Scope `reservaciones`. It must be the integration's own, unless the key also has the scope `socios`.
      security: *keyed
      responses:
        "200": {$ref: "#/components/responses/Booking"}
        "4XX": *failure
        "500": *failure

  /api/v1/reservaciones/{id}/cancelar:
    parameters: [{$ref: "#/components/parameters/BookingID"}]
    post:
      operationId: cancelBooking
      tags: [bookings]
      summary: Cancel a booking that the front desk does not hold
      description: Scope `reservaciones`. It may be repeated.
      security: *keyed
      responses:
        "200": {$ref: "#/components/responses/Booking"}
        "4XX": *failure
        "500": *failure

  /api/v1/reservaciones/{id}/pago:
    parameters: [{$ref: "#/components/parameters/BookingID"}]
    post:
      operationId: payBooking
      tags: [bookings]
      summary: Record what the payment provider said
      description: Scope `pagos`. A payment that is not what is due gets a 409, but is recorded and counts.
      security: *keyed
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [referencia, importe, estado]
              properties:
                referencia: {description: "The provider's, of up to 255 characters.", anyOf: [{type: string}, {type: number}]}
                importe: {$ref: "#/components/schemas/LooseAmount"}
                estado: {type: string, enum: [CONFIRMADO, INCIERTO, RECHAZADO]}
      responses:
        "200": {$ref: "#/components/responses/Booking"}
        "4XX": *failure
        "500": *failure

  /api/v1/reservaciones/{id}/reembolsos:
    parameters: [{$ref: "#/components/parameters/BookingID"}]
    post:
      operationId: refundBooking
      tags: [bookings]
      summary: Record money that went back to the member
      description: Scope `pagos`. A refund that comes before its payment is kept, and counts when the payment does.
      security: *keyed
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [referencia, pago, importe, tipo]
              properties:
                referencia: {description: "The refund's own, of up to 255 characters.", anyOf: [{type: string}, {type: number}]}
                pago: {description: The `referencia` of the payment., anyOf: [{type: string}, {type: number}]}
                importe: {$ref: "#/components/schemas/LooseAmount"}
                tipo: {type: string, enum: [REEMBOLSO, CONTRACARGO]}
      responses:
        "200": {$ref: "#/components/responses/Booking"}
        "4XX": *failure
        "500": *failure

  /api/v1/reservaciones/{id}/solicitudes:
    parameters: [{$ref: "#/components/parameters/BookingID"}]
    post:
      operationId: askReception
      tags: [bookings]
      summary: Ask reception to cancel a reservation or change its dates
      description: Scope `reservaciones`. It changes nothing in the reservation, and replaces an open request.
      security: *keyed
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [tipo]
              properties:
                tipo: {type: string, enum: [CANCELAR, CAMBIAR]}
                llegada: &newDate {type: string, format: date, nullable: true, description: Required with `CAMBIAR`.}
                salida: *newDate
                notas: {nullable: true, description: Up to 500 characters., anyOf: [{type: string}, {type: number}]}
      responses:
        "200": {$ref: "#/components/responses/Booking"}
        "4XX": *failure
        "500": *failure

  /api/v1/reservaciones/{id}/cotizacion:
    post:
      operationId: quoteChange
      tags: [bookings]
      summary: Price a reservation at other dates
      description: Scope `reservaciones`. It counts the reservation's own rooms as free, fails as a booking would, and saves nothing.
      security: *keyed
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [llegada, salida], properties: {llegada: {type: string, format: date}, salida: {type: string, format: date}}}}}
      responses:
        "200":
          description: The prices, and what they add to the present total, which may be negative.
          content:
            application/json:
              schema:
                allOf:
                  - *success
                  - properties:
                      datos: {allOf: [{$ref: "#/components/schemas/Quote"}, {type: object, required: [diferencia], properties: {diferencia: {type: string, pattern: '^-?\d+\.\d\d$'}}}]}
        "4XX": *failure
        "500": *failure

  /api/v1/socios/{membresiaNo}:
    get:
      operationId: member
      tags: [bookings]
      summary: Look a member up
      description: Scope `socios`.
      security: *keyed
      parameters: [{name: membresiaNo, in: path, required: true, schema: {type: string}}]
      responses:
        "200":
          description: The member, active or not.
          content:
            application/json:
              schema:
                allOf:
                  - *success
                  - properties:
                      datos:
                        type: object
                        required: [membresiaNo, nombre, correo, estado]
                        properties: {membresiaNo: {type: string}, nombre: {type: string, nullable: true}, correo: {type: string, nullable: true}, estado: {type: string}}
        "4XX": *failure
        "500": *failure

  /api/v1/eventos:
    get:
      operationId: events
      tags: [bookings]
      summary: Wait for changes to the reservations that the key may see
      description: Scope `reservaciones`. A reader that follows the cursor gets each event once. With no cursor it starts at the oldest kept, and with `despues=ahora` from now.
      security: *keyed
      parameters:
        - *after
        - *limit
        - {name: wait, in: query, allowEmptyValue: true, description: Seconds to wait if there is nothing; more than 30 counts as 30., schema: {type: integer, minimum: 0, default: 0}}
      responses:
        "200":
          description: The next events, oldest first. There may be none.
          content: {application/json: {schema: {allOf: [*success, {properties: {datos: {$ref: "#/components/schemas/Events"}}}]}}}
        "4XX": *failure
        "500": *failure

  /api/v1/puntos:
    get:
      operationId: statement
      tags: [tills]
      summary: Give a member's points and their movements, newest first
      description: Scope `socios`.
      security: *keyed
      parameters: [*member, *limit, *after]
      responses:
        "200":
          description: The balance, and one page.
          content: {application/json: {schema: {allOf: [*success, {properties: {datos: {$ref: "#/components/schemas/Statement"}}}]}}}
        "4XX": *failure
        "500": *failure

  /api/v1/tx:
    post:
      operationId: tillSale
      tags: [tills]
      summary: Credit a member one point for each whole unit of money
      description: Scope `tx`. A new sale needs all three fields; a repeat needs only `id_externo`.
      security: *keyed
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id_externo]
              properties:
                id_externo: {description: The till's own id of the sale., anyOf: [{type: string, minLength: 1, maxLength: 100}, {type: number}]}
                fan: {nullable: true, description: The member's number., example: "1001"}
                importe: {nullable: true, description: "A positive number, or text as a till prints it.", example: "$1,500.50"}
      responses:
        "200":
          description: Credited; or, with `duplicado`, the original sale and the current balance.
          content: &receipt
            application/json:
              schema:
                type: object
                required: [ok, data]
                properties:
                  ok: {type: boolean, enum: [true]}
                  data:
                    type: object
                    required: [duplicado, tx, puntos_otorgados, saldo, fan]
                    properties:
                      duplicado: {type: boolean}
                      tx: {type: integer, minimum: 1}
                      puntos_otorgados: {type: integer}
                      saldo: {type: integer}
                      fan: {$ref: "#/components/schemas/Fan"}
        "4XX": *failure
        "500": *failure

  /api/v1/tx/canje:
    post:
      operationId: tillSpend
      tags: [tills]
      summary: Spend a member's points
      description: Scope `tx`. More than the balance is `OPERACION_NO_PERMITIDA`. A repeat needs only `id_externo`.
      security: *keyed
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id_externo]
              properties:
                id_externo: {description: "The till's own id of the redemption, which may equal a sale's.", anyOf: [{type: string, minLength: 1, maxLength: 100}, {type: number}]}
                fan: {nullable: true, description: The member's number., example: "1001"}
                puntos: {nullable: true, description: A whole number from 1., example: 200}
      responses:
        "200":
          description: Spent, as negative points; or, with `duplicado`, the original redemption and the current balance.
          content: *receipt
        "4XX": *failure
        "500": *failure

  /api/v1/tx/devolucion:
    post:
      operationId: tillRefund
      tags: [tills]
      summary: Take back the points of a refund, or give back those of a redemption
      description: Scope `tx`. The sale keeps the points of the amount that remains. A repeat needs only `id_externo`.
      security: *keyed
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id_externo]
              properties:
                id_externo: {description: "The till's own id of the refund, which may equal a sale's.", anyOf: [{type: string, minLength: 1, maxLength: 100}, {type: number}]}
                venta: {nullable: true, description: The `id_externo` of a sale of the same integration., example: T-9001}
                canje: {nullable: true, description: "The `id_externo` of a redemption, in place of `venta` and `importe`.", example: C-1}
                importe: {nullable: true, description: "A positive number, or text as a till prints it.", example: "500.75"}
      responses:
        "200":
          description: Taken back, as negative points; or, with `duplicado`, the original refund and the current balance.
          content: *receipt
        "4XX": *failure
        "500": *failure

  /api/v1/fan/resolve:
    post:
      operationId: resolveFan
      tags: [tills]
      summary: Find a member and their points
      description: Scope `tx`.
      security: *keyed
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [fan]
              properties:
                fan: {description: The member's number or e-mail address., anyOf: [{type: string}, {type: number}]}
      responses:
        "200":
          description: The member.
          content:
            application/json:
              schema:
                type: object
                required: [ok, data]
                properties:
                  ok: {type: boolean, enum: [true]}
                  data:
                    type: object
                    required: [saldo, fan]
                    properties:
                      saldo: {type: integer, minimum: 0}
                      fan: {$ref: "#/components/schemas/Fan"}
        "4XX": *failure
        "500": *failure

  /api/v1/ping:
    get:
      operationId: ping
      tags: [tills]
      summary: Try a key
      description: Any scope.
      security: *keyed
      responses:
        "200":
          description: The key works, and the engine answers.
          content:
            application/json:
              schema:
                type: object
                required: [ok, data]
                properties:
                  ok: {type: boolean, enum: [true]}
                  data:
                    type: object
                    required: [integracion, hora]
                    properties:
                      integracion: {type: string, description: The integration's id.}
                      hora: {type: string, format: date-time}
        "4XX": *failure
        "500": *failure

components:
  securitySchemes:
    signature:
      type: apiKey
      in: header
      name: X-Signature
      description: |
        Hex HMAC-SHA256 of some lines joined by `\n`. Mode `path`: timestamp, method, path. Mode `cuerpo`: those and
        the body's hex SHA-256. On any route, `v2=<hex>` signs `v2`, timestamp, method, path, raw query and the body's hex SHA-256.
    timestamp: {type: apiKey, in: header, name: X-Timestamp, description: "Unix seconds, within 300 s of the gateway's clock."}
    key:
      type: http
      scheme: bearer
      description: A secret key (`sk_…`) from a server, or a public key (`pk_…`) from a page of its origins. A CORS preflight needs none.

  parameters:
    BookingID: {name: id, in: path, required: true, description: The booking's `idReservacion`., schema: {type: integer, minimum: 1}}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      required: true
      description: New for each thing that the member means to do, and the same in every retry of it. Double quotes around it are dropped.
      schema: {type: string, pattern: '^([A-Za-z0-9._:-]{8,100}|"[A-Za-z0-9._:-]{8,100}")$'}
    Member: {name: membresiaNo, in: query, required: true, schema: {type: string}}
    Limit: {name: limite, in: query, allowEmptyValue: true, description: The most items of a page; more than 200 counts as 200., schema: {type: integer, minimum: 1, default: 50}}
    After: {name: despues, in: query, allowEmptyValue: true, description: The `siguiente` or `cursor` of the page before., schema: {type: string}}

  responses:
    BadSignature:
      description: A wrong or stale signature. A stale one gives `contexto.horaServidor`.
      content: {application/json: {schema: {allOf: [*refusal, {properties: {motivo: {enum: [firma_invalida]}}}]}}}
    BadAddress:
      description: The caller's address, given in `contexto`, is not allowed.
      content: {application/json: {schema: {allOf: [*refusal, {properties: {motivo: {enum: [ip_no_permitida]}}}]}}}
    SwitchedOff:
      description: The route's switch is off.
      content: {application/json: {schema: {allOf: [*refusal, {properties: {motivo: {enum: [no_encontrado]}}}]}}}
    TooLarge:
      description: A body over 1 MiB, or 32 MiB for the catalogues.
      content: {application/json: {schema: {allOf: [*refusal, {properties: {motivo: {enum: [cuerpo_excedido]}}}]}}}
    Busy:
      description: A lock was not free in time, another large body was being worked on, or `aplicar` cannot reach the channel. Retry.
      content: {application/json: {schema: {allOf: [*refusal, {properties: {motivo: {enum: [contencion]}}}]}}}
    Compressed:
      description: The body has a `Content-Encoding`.
      content: {application/json: {schema: {allOf: [*refusal, {properties: {motivo: {enum: [codificacion_no_admitida]}}}]}}}
    Malformed:
      description: Bad fields, each named in `errors`.
      content: {application/json: {schema: {allOf: [*refusal, {required: [errors], properties: {motivo: {enum: [contrato]}}}]}}}
    BadCatalogues:
      description: The snapshot failed a check, and nothing was written.
      content:
        application/json:
          schema:
            allOf:
              - *refusal
              - properties:
                  motivo: {enum: [contrato, ventana_invalida, enum_desconocido, llave_duplicada, integridad_snapshot, fuera_de_ventana, hash_no_coincide, rechazo_base]}
    TooMany:
      description: Past the rate limit.
      headers: {Retry-After: {required: true, schema: {type: integer, minimum: 1}}}
      content: {application/json: {schema: {allOf: [*refusal, {properties: {motivo: {enum: [limite_excedido]}}}]}}}
    Internal:
      description: An unexpected fault. Retry.
      content: {application/json: {schema: {allOf: [*refusal, {properties: {motivo: {enum: [interno]}}}]}}}
    Unavailable:
      description: The channel or its database is away, or a POST is past the rate limit. Retry.
      headers: {Retry-After: {schema: {type: integer, minimum: 1}}}
      content: {application/json: {schema: {allOf: [*refusal, {properties: {motivo: {enum: [interno, limite_excedido]}}}]}}}
    Booking:
      description: The booking as it stands now.
      content: {application/json: {schema: {allOf: [*success, {properties: {datos: {$ref: "#/components/schemas/Booking"}}}]}}}
    Failure:
      description: "`error.recuperacion` says what to do next. api-reference.md gives each code's status and cause."
      headers: {Retry-After: {description: With `LIMITE_USO`., schema: {type: integer, minimum: 1}}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Failure"}}}

  schemas:
    # Values as Espejo writes them.
    Date: {type: string, format: date, example: "2027-03-12"}
    DateTime: {type: string, pattern: '^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$', description: Wall-clock time at the club., example: "2027-03-12 15:00:00"}
    Money: {type: string, pattern: '^-?\d+\.\d\d$', example: "9270.00"}
    Hash: {type: string, pattern: "^[0-9a-f]{64}$"}

    # Values as Espejo reads them: a number may come as text.
    NumericText: {type: string, pattern: '^\s*[-+]?[0-9.]+([eE][-+]?\d+)?\s*$'}
    LooseID: {anyOf: [{type: integer, minimum: 1, maximum: 2147483647}, &numeric {$ref: "#/components/schemas/NumericText"}]}
    LooseCount: {anyOf: [{type: integer, minimum: 0}, *numeric]}
    LooseAmount: {anyOf: [{type: number, minimum: 0}, *numeric]}
    OptionalInteger: {nullable: true, anyOf: [{type: integer, minimum: 0}, *numeric, {type: string, pattern: '^\s*$'}]}
    LooseDate:
      type: string
      pattern: '^\s*\d{4}-\d\d-\d\d'
      description: A date, a date and time at the club, or an RFC 3339 instant. An instant in a date field must be the first of that day at the club.
      example: "2027-03-12"
    MemberNumber: {description: "Compared as text, letter case aside.", anyOf: [{type: string, minLength: 1}, {type: number}]}
    Tolerant: {nullable: true, description: Text that is cut to fit.}
    Rate: {type: string, description: "`Socio` or `Invitado`, unless the portal's column has others.", example: Socio}
    Person: {type: string, description: "`Adulto` or `Menor`, unless the portal's column has others.", example: Adulto}
    State: {type: string, description: "`Pendiente`, `Reservado`, `Cancelado` or `Rechazado`, unless the portal's column has others.", example: Pendiente}
    DetailState: {type: string, description: "`Activo` or `Cancelado`, unless the portal's column has others.", example: Activo}

    # Replication.
    Accepted:
      type: object
      required: [success, code, motivo, message, data]
      properties:
        success: {type: boolean, enum: [true]}
        code: {type: integer, description: The status again.}
        motivo: {type: string, nullable: true, enum: [null, sin_cambios, version_anterior]}
        message: {type: string, description: In Spanish.}
        data: {type: object}
    Refusal:
      type: object
      required: [success, code, motivo, message]
      properties:
        success: {type: boolean, enum: [false]}
        code: {type: integer, description: The status again.}
        motivo: {type: string, description: The stable word for programs.}
        message: {type: string, description: In Spanish.}
        data: {type: object}
        contexto: {type: object, description: "The offending value, and what is admitted."}
        errors:
          type: object
          description: With `contrato`, the first 100 bad fields by their dotted paths.
          maxProperties: 100
          additionalProperties: {type: array, items: {type: string}}

    Snapshot:
      type: object
      required: [idReservacionPrivado, replicaVersion, reservacionHashReplica, reservacion, habitaciones]
      properties:
        idReservacionPrivado: &id {$ref: "#/components/schemas/LooseID"}
        replicaVersion: *id
        restaurada: {type: integer, description: "1 after a restore of the front desk, so that reception hears of what this undoes."}
        reservacionHashReplica: {type: string, nullable: true, pattern: '^\s*([0-9a-fA-F]{64})?\s*$', description: Opaque to Espejo. Empty means none.}
        reservacion:
          type: object
          required: [reservacionEstado, reservacionTipo, membresiaNo, reservacionFechaLlegada, reservacionFechaSalida, reservacionImporte, reservacionNoHabitaciones]
          properties:
            reservacionEstado: {$ref: "#/components/schemas/State"}
            reservacionTipo: &rate {$ref: "#/components/schemas/Rate"}
            membresiaNo: {$ref: "#/components/schemas/MemberNumber"}
            reservacionNo: &optionalInteger {$ref: "#/components/schemas/OptionalInteger"}
            reservacionFechaLlegada: &looseDate {$ref: "#/components/schemas/LooseDate"}
            reservacionFechaSalida: *looseDate
            reservacionImporte: &looseAmount {$ref: "#/components/schemas/LooseAmount"}
            reservacionNoHabitaciones: &count {$ref: "#/components/schemas/LooseCount"}
            reservacionNotas: &tolerant {$ref: "#/components/schemas/Tolerant"}
            beneficiarioNombreCompleto: *tolerant
        habitaciones:
          description: Rooms that it lacks are cancelled. PHP writes a filtered list as an object whose keys are all digits.
          anyOf:
            - {type: array, maxItems: 500, items: &snapshotRoom {$ref: "#/components/schemas/SnapshotRoom"}}
            - {type: object, minProperties: 1, maxProperties: 500, additionalProperties: *snapshotRoom}
    SnapshotRoom:
      type: object
      description: A room without `paquetes` or `extras` keeps those that it has.
      required:
        - idReservacionHabitacionPrivado
        - idTipoHabitacion
        - reservacionHabitacionEstado
        - reservacionHabitacionTipo
        - reservacionHabitacionFechaLlegada
        - reservacionHabitacionFechaSalida
        - reservacionHabitacionNoAdultos
        - reservacionHabitacionCantidad
        - reservacionHabitacionImporte
      properties:
        idReservacionHabitacionPrivado: *id
        idTipoHabitacion: *id
        reservacionHabitacionEstado: &detailState {$ref: "#/components/schemas/DetailState"}
        reservacionHabitacionTipo: *rate
        reservacionHabitacionFechaLlegada: *looseDate
        reservacionHabitacionFechaSalida: *looseDate
        reservacionHabitacionNoAdultos: *count
        reservacionHabitacionNoMenores: {nullable: true, description: Null or missing is 0., anyOf: [*count]}
        reservacionHabitacionCantidad: *count
        reservacionHabitacionImporte: *looseAmount
        reservacionHabitacionNotas: *tolerant
        paquetes:
          nullable: true
          anyOf:
            - {type: array, items: &snapshotPackage {$ref: "#/components/schemas/SnapshotPackage"}}
            - {type: object, minProperties: 1, additionalProperties: *snapshotPackage, description: A filtered list.}
        extras:
          nullable: true
          anyOf:
            - {type: array, items: &snapshotExtra {$ref: "#/components/schemas/SnapshotExtra"}}
            - {type: object, minProperties: 1, additionalProperties: *snapshotExtra, description: A filtered list.}
    SnapshotPackage:
      type: object
      required: [idReservacionHabitacionPaquetePrivado, idPaquete, fechaLlegada, fechaSalida, importeHabitacionPaquete, reservacionHabitacionPaqueteEstado]
      properties:
        idReservacionHabitacionPaquetePrivado: *id
        idPaquete: *id
        fechaLlegada: *looseDate
        fechaSalida: *looseDate
        importeHabitacionPaquete: *looseAmount
        reservacionHabitacionPaqueteEstado: *detailState
    SnapshotExtra:
      type: object
      required:
        - idReservacionHabitacionExtraPrivado
        - idExtra
        - reservacionHabitacionExtraCantidad
        - reservacionHabitacionExtraImporte
        - reservacionHabitacionExtraFechaInicio
        - reservacionHabitacionExtraFechaFin
        - reservacionHabitacionExtraNoDias
        - reservacionHabitacionExtraTipoPersona
      properties:
        idReservacionHabitacionExtraPrivado: *id
        idExtra: *id
        reservacionHabitacionExtraCantidad: *count
        reservacionHabitacionExtraImporte: *looseAmount
        reservacionHabitacionExtraFechaInicio: *looseDate
        reservacionHabitacionExtraFechaFin: *looseDate
        reservacionHabitacionExtraNoDias: *count
        reservacionHabitacionExtraTipoPersona: &person {$ref: "#/components/schemas/Person"}

    PendingItem:
      type: object
      required: [idReplicacion, idReservacion, intento, reservacion, habitaciones]
      properties:
        idReplicacion: {type: integer}
        idReservacion: {type: integer}
        intento: {type: integer, minimum: 1}
        reservacion:
          type: object
          required: [reservacionEstado, reservacionTipo, membresiaNo, reservacionFechaLlegada, reservacionFechaSalida, reservacionImporte, reservacionNoHabitaciones, reservacionNotas, beneficiarioNombreCompleto]
          properties:
            reservacionEstado: {$ref: "#/components/schemas/State"}
            reservacionTipo: *rate
            membresiaNo: {type: string}
            reservacionFechaLlegada: &date {$ref: "#/components/schemas/Date"}
            reservacionFechaSalida: *date
            reservacionImporte: {type: number}
            reservacionNoHabitaciones: {type: integer}
            reservacionNotas: {type: string, nullable: true}
            beneficiarioNombreCompleto: {type: string, nullable: true}
        pago:
          type: object
          description: Only for a booking made with `pagoEnLinea`. It is how the payment stood at this delivery.
          required: [estado, importe, saldo, referencia]
          properties:
            estado: {type: string, enum: [PENDIENTE, CONFIRMADO, INCIERTO, EN_REVISION]}
            importe: {type: number, description: What has been paid so far.}
            saldo: {type: number, description: What the member still has to pay.}
            referencia: {type: string, nullable: true}
        habitaciones: {type: array, items: {$ref: "#/components/schemas/PendingRoom"}}
    PendingRoom:
      type: object
      required:
        - idReservacionHabitacion
        - idTipoHabitacion
        - reservacionHabitacionEstado
        - reservacionHabitacionTipo
        - reservacionHabitacionFechaLlegada
        - reservacionHabitacionFechaSalida
        - reservacionHabitacionNoAdultos
        - reservacionHabitacionNoMenores
        - reservacionHabitacionCantidad
        - reservacionHabitacionImporte
        - reservacionHabitacionNotas
        - paquetes
        - extras
      properties:
        idReservacionHabitacion: {type: integer}
        idTipoHabitacion: {type: integer}
        reservacionHabitacionEstado: *detailState
        reservacionHabitacionTipo: *rate
        reservacionHabitacionFechaLlegada: &dateTime {$ref: "#/components/schemas/DateTime"}
        reservacionHabitacionFechaSalida: *dateTime
        reservacionHabitacionNoAdultos: {type: integer}
        reservacionHabitacionNoMenores: {type: integer}
        reservacionHabitacionCantidad: {type: integer}
        reservacionHabitacionImporte: {type: number}
        reservacionHabitacionNotas: {type: string, nullable: true}
        paquetes:
          type: array
          items:
            type: object
            required: [idReservacionHabitacionPaquete, idPaquete, fechaLlegada, fechaSalida, importeHabitacionPaquete, reservacionHabitacionPaqueteEstado]
            properties:
              idReservacionHabitacionPaquete: {type: integer}
              idPaquete: {type: integer}
              fechaLlegada: *dateTime
              fechaSalida: *dateTime
              importeHabitacionPaquete: {type: number}
              reservacionHabitacionPaqueteEstado: *detailState
        extras:
          type: array
          items:
            type: object
            required:
              - idReservacionHabitacionExtra
              - idExtra
              - reservacionHabitacionExtraCantidad
              - reservacionHabitacionExtraImporte
              - reservacionHabitacionExtraFechaInicio
              - reservacionHabitacionExtraFechaFin
              - reservacionHabitacionExtraNoDias
              - reservacionHabitacionExtraTipoPersona
            properties:
              idReservacionHabitacionExtra: {type: integer}
              idExtra: {type: integer}
              reservacionHabitacionExtraCantidad: {type: integer}
              reservacionHabitacionExtraImporte: {type: number}
              reservacionHabitacionExtraFechaInicio: *date
              reservacionHabitacionExtraFechaFin: *date
              reservacionHabitacionExtraNoDias: {type: integer}
              reservacionHabitacionExtraTipoPersona: *person

    Verdict:
      type: object
      required: [idReplicacion, idReservacion, estado]
      properties:
        idReplicacion: *id
        idReservacion: *id
        estado: {type: string, enum: [OK, SIN_CUPO, ERROR]}
        mensaje: *tolerant
        idReservacionRemoto: {nullable: true, description: "With `OK`, an id, null or empty; anything else is refused. Otherwise it is ignored."}
        reservacionNoRemoto: {nullable: true, description: "With `OK`, an integer from 0, null or empty; anything else is refused. Otherwise it is ignored."}
        tiposSinCupo: {nullable: true, description: "A list of room types' ids, which may be a filtered one. Whatever is no id is left out.", example: [1]}
        mapeo:
          nullable: true
          description: The private ids of the detail. Read only with `OK`, while the reverse channel is on.
          anyOf:
            - type: object
              properties:
                habitaciones: &links {$ref: "#/components/schemas/Links"}
            - {description: "What cannot be read is skipped with incident E6, and the verdict stands. PHP's empty object, `[]`, maps nothing."}
    Links:
      nullable: true
      anyOf:
        - {type: array, items: &link {$ref: "#/components/schemas/Link"}}
        - {type: object, minProperties: 1, additionalProperties: *link, description: A filtered list.}
    Link:
      type: object
      description: Only a room's has `paquetes` and `extras`.
      required: [portal, privado]
      properties: {portal: *id, privado: *id, paquetes: *links, extras: *links}

    ReservationState:
      type: object
      required: [idReservacionPrivado, idReservacionPortal, reservacionEstado, reservacionMaestro, reservacionVersionReplica, reservacionHashReplica, reservacionFechaReplica]
      properties:
        idReservacionPrivado: {type: integer}
        idReservacionPortal: {type: integer}
        reservacionEstado: {$ref: "#/components/schemas/State"}
        reservacionMaestro: {type: string, enum: [Portal, Privado]}
        reservacionVersionReplica: {type: integer}
        reservacionHashReplica: {type: string, nullable: true}
        reservacionFechaReplica: {type: string, nullable: true, example: "2026-08-18 16:58:09"}

    CatalogueSnapshot:
      type: object
      required: [version, ventana, versiones, hash, catalogos]
      properties:
        version: {anyOf: [{type: integer, enum: [2]}, *numeric]}
        ventana: {type: object, required: [anioDesde], properties: {anioDesde: *count}}
        versiones: {type: object, required: [tipohabitacion, paquete, extra], properties: {tipohabitacion: *count, paquete: *count, extra: *count}}
        hash: {type: string, pattern: "^[0-9a-fA-F]{64}$", description: Of the canonical form of `catalogos`.}
        generadoEn: {nullable: true, description: "When the snapshot was read, by which one that was overtaken on its way is known."}
        origen: {nullable: true, description: Not read.}
        forzar: {nullable: true, description: Apply even if the counters went back., anyOf: &flag [{type: boolean}, {enum: [0, 1, "0", "1", ""]}]}
        reparar: {nullable: true, description: Compare the rows even if the hash is the sealed one., anyOf: *flag}
        catalogos:
          type: object
          required: [tipoHabitacion, paquete, extra, tipoHabitacionPrecio, tipoHabitacionPaquete, extraPrecio]
          properties:
            tipoHabitacion:
              type: array
              items:
                type: object
                required: [idTipoHabitacion, tipoHabitacionAlias, tipoHabitacionCantidad, tipoHabitacionHotel, tipoHabitacionEstado]
                properties:
                  idTipoHabitacion: *id
                  tipoHabitacionAlias: &text {anyOf: [{type: string}, {type: number}]}
                  tipoHabitacionCantidad: *count
                  tipoHabitacionHotel: {type: string}
                  tipoHabitacionOrden: &optionalText {nullable: true, anyOf: [{type: string}, {type: number}]}
                  tipoHabitacionEstado: &headerState {type: string, description: "`Activo`, `Inactivo` or `Eliminado`, unless the portal's column has others."}
            paquete:
              type: array
              items:
                type: object
                required: [idPaquete, paqueteAlias, paqueteEstado]
                properties:
                  idPaquete: *id
                  paqueteAlias: *text
                  paqueteFechaInicio: {type: string, nullable: true}
                  paqueteFechaFin: {type: string, nullable: true}
                  paqueteDiaInicio: *optionalText
                  paqueteDiaFin: *optionalText
                  paqueteDiasMinimo: *optionalInteger
                  paqueteDiasMaximo: *optionalInteger
                  paqueteBloqueo: *optionalText
                  paqueteEstado: *headerState
            extra:
              type: array
              items: {type: object, required: [idExtra, extraAlias, extraEstado], properties: {idExtra: *id, extraAlias: *text, extraEstado: *headerState}}
            tipoHabitacionPrecio:
              type: array
              items:
                type: object
                required: [idTipoHabitacion, tipoHabitacionPrecioTipo, tipoHabitacionPrecioAnioAplicacion, tipoHabitacionPrecioImporte]
                properties: {idTipoHabitacion: *id, tipoHabitacionPrecioTipo: *rate, tipoHabitacionPrecioAnioAplicacion: *count, tipoHabitacionPrecioImporte: *looseAmount}
            tipoHabitacionPaquete:
              type: array
              items:
                type: object
                required: [idTipoHabitacion, idPaquete, tipoHabitacionPaqueteAnioAplicacion, tipoHabitacionPaqueteImporte]
                properties: {idTipoHabitacion: *id, idPaquete: *id, tipoHabitacionPaqueteAnioAplicacion: *count, tipoHabitacionPaqueteImporte: *looseAmount}
            extraPrecio:
              type: array
              items:
                type: object
                required: [idExtra, extraPrecioTipo, extraPrecioAnioAplicacion, extraPrecioImporte]
                properties: {idExtra: *id, extraPrecioTipo: *rate, extraPrecioAnioAplicacion: *count, extraPrecioImporte: *looseAmount}
    Summary:
      type: object
      required: [insertados, actualizados, apagados, borrados]
      properties: {insertados: {type: integer}, actualizados: {type: integer}, apagados: {type: integer}, borrados: {type: integer}}
    Difference:
      type: object
      required: [catalogo, llave, accion, antes, despues]
      properties:
        catalogo: {type: string, enum: [tipoHabitacion, paquete, extra, tipoHabitacionPrecio, tipoHabitacionPaquete, extraPrecio]}
        llave: {type: object}
        accion: {type: string, enum: [insertar, actualizar, apagar, borrar]}
        antes: {type: object, nullable: true, description: A canonical row.}
        despues: {type: object, nullable: true, description: A canonical row.}
    CatalogueState:
      type: object
      required: [hash, hashVivo, versiones, aplicadoEn, ventana, conteos, fueraDeVentana, hashesPorCatalogo, ultimoResumen, ausentes]
      properties:
        hash: {type: string, nullable: true, description: The sealed one; null before the first apply.}
        hashVivo: {$ref: "#/components/schemas/Hash"}
        versiones:
          type: object
          required: [tipohabitacion, paquete, extra]
          properties: {tipohabitacion: {type: integer}, paquete: {type: integer}, extra: {type: integer}}
        aplicadoEn: {type: string, format: date-time, nullable: true}
        ventana: {type: object, required: [anioDesde], properties: {anioDesde: {type: integer}}}
        conteos: {type: object, description: Rows of each catalogue; of prices only those in the window., additionalProperties: {type: integer}}
        fueraDeVentana: {type: object, description: Prices of a null or earlier year., additionalProperties: {type: integer}}
        hashesPorCatalogo: {type: object, additionalProperties: {$ref: "#/components/schemas/Hash"}}
        ultimoResumen: {nullable: true, allOf: [{$ref: "#/components/schemas/Summary"}]}
        ausentes: {type: object, description: Ids of the headers that the last snapshot lacked., additionalProperties: {type: array, items: {type: integer}}}

    # The member API.
    Success:
      type: object
      required: [version, ok, progreso, requiereRevision, datos]
      properties:
        version: {type: integer, enum: [1]}
        ok: {type: boolean, enum: [true]}
        progreso: {$ref: "#/components/schemas/Progress"}
        requiereRevision: {type: boolean}
        datos: {type: object}
    Failure:
      type: object
      required: [version, ok, progreso, requiereRevision, error]
      properties:
        version: {type: integer, enum: [1]}
        ok: {type: boolean, enum: [false]}
        progreso: {$ref: "#/components/schemas/Progress"}
        requiereRevision: {type: boolean}
        error: {$ref: "#/components/schemas/Error"}
    Progress:
      type: object
      description: Never claims more than is known.
      required: [principal]
      properties:
        principal: {type: string, enum: [CONSULTADO, NO_GUARDADO, GUARDADO, CONFIRMADO, DESCONOCIDO]}
        pago: {type: string, enum: [PENDIENTE, CONFIRMADO, EN_REVISION, INCIERTO], description: "Only for a booking made with `pagoEnLinea`, or one that has money to give back."}
    Error:
      type: object
      required: [dominio, codigo, mensaje, categoria, reintentable, recuperacion]
      properties:
        dominio: {type: string, enum: [api, compras]}
        codigo:
          type: string
          enum:
            - AGENDA_OCUPADA
            - API_NO_HABILITADA
            - CATALOGO_NO_DISPONIBLE
            - CLAVE_SECRETA_EN_NAVEGADOR
            - COMPRA_GUARDADA_REVISAR
            - CONFIGURACION_INCOMPLETA
            - CONFLICTO_INTENCION
            - CONSULTA_RECHAZADA
            - CREDENCIAL_FALTANTE
            - CREDENCIAL_INVALIDA
            - CREDENCIAL_REVOCADA
            - DATOS_INCONSISTENTES
            - DESCUENTO_NO_APLICABLE
            - ENTRADA_INVALIDA
            - ERROR_TECNICO
            - ESTADO_CAMBIO
            - HORARIO_NO_DISPONIBLE
            - IDEMPOTENCY_KEY_FALTANTE
            - IDEMPOTENCY_KEY_INVALIDA
            - IMPORTE_NO_CORRESPONDE
            - LIMITE_USO
            - NO_ENCONTRADO
            - OPERACION_NO_PERMITIDA
            - ORIGEN_NO_PERMITIDO
            - PAGO_NO_VERIFICADO
            - PLAN_SIN_API
            - SCOPE_FALTANTE
            - SERVICIO_DERIVADO_WHATSAPP
            - SIN_ACCESO
            - SOLICITUD_NO_PERMITIDA
        mensaje: {type: string, description: "In Spanish, fit to show to a member."}
        categoria: {type: string, enum: [ENTRADA, ACCESO, ESTADO, IDENTIDAD, PROVEEDOR, TECNICO]}
        reintentable: {type: boolean}
        recuperacion: {type: string, enum: [NO_REINTENTAR, REINTENTAR_MISMA_INTENCION, CORREGIR_ENTRADA, RELEER_Y_CONFIRMAR, CONSULTAR_ESTADO, REVISION_HUMANA]}
        campos:
          type: array
          description: With `ENTRADA_INVALIDA`, and with `SOLICITUD_NO_PERMITIDA` for a sales rule.
          items:
            type: object
            required: [campo, codigo, mensaje]
            properties:
              campo: {type: string, description: A dotted path; empty for the whole body., example: habitaciones.0.adultos}
              codigo: {type: string, enum: [REQUERIDO, FORMATO_INVALIDO, FUERA_DE_RANGO, AMBIGUO, DESCONOCIDO, CERRADO, ESTANCIA_MINIMA, ESTANCIA_MAXIMA, OCUPACION_MAXIMA, FUERA_DE_PLAZO, LIMITE_POR_SOCIO]}
              mensaje: {type: string}
        idReservacion: {type: integer, description: The stored booking that the refusal is about.}
        referenciaDiagnostico: {type: string, description: "With a technical error, the request's id in the log."}

    Order:
      type: object
      description: Up to 60 nights, 20 rooms and 100 extra lines, from today on. An optional field may be null.
      required: [llegada, salida, habitaciones]
      properties:
        membresiaNo: {nullable: true, anyOf: [{type: string}, {type: number}]}
        tipo: {type: string, nullable: true, description: "`Socio`, which is the default, or `Invitado`."}
        llegada: *date
        salida: *date
        habitaciones:
          type: array
          minItems: 1
          items:
            type: object
            required: [idTipoHabitacion, adultos]
            properties:
              idTipoHabitacion: *id
              cantidad: &optionalID {nullable: true, allOf: [*id]}
              adultos: *id
              menores: {nullable: true, allOf: [*count]}
              idPaquete: *optionalID
              tipo: {type: string, nullable: true, description: "`Socio` or `Invitado`; by default the booking's."}
              extras:
                type: array
                nullable: true
                items:
                  type: object
                  required: [idExtra]
                  properties:
                    idExtra: *id
                    cantidad: *optionalID
                    tipoPersona: {type: string, nullable: true, description: "`Adulto`, which is the default, or `Menor`."}
                    desde: {type: string, format: date, nullable: true, description: Its first night; by default the arrival.}
                    hasta: {type: string, format: date, nullable: true, description: The day after its last night; by default the departure.}
        notas: {nullable: true, anyOf: [{type: string}, {type: number}]}
        importeEsperado: {nullable: true, description: The total that the member saw; any other total is refused., allOf: [*looseAmount]}
        pagoEnLinea: {type: boolean, nullable: true}
        anticipo: {description: "With `pagoEnLinea` only: the deposit, from `API_ANTICIPO_MINIMO` percent of the total.", allOf: [{$ref: "#/components/schemas/LooseAmount"}]}
        apartarMinutos: {nullable: true, description: "From 1 to the club's limit, by default 120, with `pagoEnLinea` only: hold the rooms this long, and go to the front desk only once paid.", allOf: [*id]}
        beneficiario: {nullable: true, description: The guest's name., anyOf: [{type: string}, {type: number}]}
    Quote:
      type: object
      required: [tipo, llegada, salida, importe, habitaciones]
      properties:
        tipo: *rate
        llegada: *date
        salida: *date
        importe: &money {$ref: "#/components/schemas/Money"}
        habitaciones: {type: array, items: {$ref: "#/components/schemas/Line"}}
    Booking:
      type: object
      required: [idReservacion, estado, reservacionNo, duplicado, membresiaNo, beneficiario, pagado, apartadaHasta, vencida, solicitud, tipo, llegada, salida, importe, habitaciones]
      properties:
        idReservacion: {type: integer}
        estado: {$ref: "#/components/schemas/State"}
        reservacionNo: {type: integer, nullable: true, description: "The front desk's number, once it has given one."}
        duplicado: {type: boolean}
        membresiaNo: {type: string}
        beneficiario: {type: string, nullable: true}
        notas: {type: string, nullable: true}
        motivo: {type: string, enum: [SIN_CUPO, VENCIDA, CANCELADA, DESCARTADA], description: Why the booking ended; only if it has.}
        pagado: *money
        saldo: *money
        porDevolver: *money
        anticipo: *money
        pagos:
          description: The ledger, oldest first. Like `saldo` and `porDevolver`, it is only for a booking that is paid online or has had money reported.
          type: array
          items:
            type: object
            required: [tipo, referencia, pago, importe, estado, fecha]
            properties:
              tipo:
                description: The first three are the site's reports. The others are staff's, of money paid or given back outside the site, never paid, kept or forgiven, and accepted as a deposit.
                type: string
                enum: [PAGO, REEMBOLSO, CONTRACARGO, COBRO, DEVOLUCION, NO_PAGADO, AJUSTE, ANTICIPO]
              referencia: {type: string, nullable: true}
              pago: {type: string, nullable: true, description: The payment that it takes from.}
              importe: {type: string, pattern: '^-?\d+\.\d\d$', description: Negative only in an `AJUSTE` that forgives.}
              estado: {type: string, nullable: true, enum: [CONFIRMADO, INCIERTO, RECHAZADO, null]}
              fecha: {type: string, format: date-time}
        apartadaHasta: {type: string, format: date-time, nullable: true, description: The deadline of a hold.}
        vencida: {type: boolean, description: The hold ended unpaid.}
        solicitud:
          type: object
          nullable: true
          description: The latest request to reception.
          required: [id, tipo, estado, motivo, llegada, salida]
          properties:
            id: {type: integer}
            tipo: {type: string, enum: [CANCELAR, CAMBIAR]}
            estado: {type: string, enum: [ABIERTA, ATENDIDA, DENEGADA]}
            motivo: {type: string, nullable: true}
            llegada: {type: string, format: date, nullable: true}
            salida: {type: string, format: date, nullable: true}
        tipo: *rate
        llegada: *date
        salida: *date
        importe: *money
        habitaciones: {type: array, items: {$ref: "#/components/schemas/Line"}}
    Line:
      type: object
      description: Its `importe` covers all its rooms and nights, and not its extras.
      required: [idTipoHabitacion, alias, tipo, idPaquete, paquetes, cantidad, adultos, menores, llegada, salida, importe, extras]
      properties:
        alias: {type: string}
        tipo: *rate
        idTipoHabitacion: {type: integer}
        idPaquete: {type: integer, nullable: true, description: The last of `paquetes`.}
        paquetes:
          type: array
          items: {type: object, required: [idPaquete, llegada, salida, importe], properties: {idPaquete: {type: integer}, alias: {type: string}, llegada: *date, salida: *date, importe: *money}}
        cantidad: {type: integer}
        adultos: {type: integer}
        menores: {type: integer}
        llegada: *date
        salida: *date
        importe: *money
        extras:
          type: array
          items:
            type: object
            required: [idExtra, cantidad, tipoPersona, importe]
            properties: {idExtra: {type: integer}, alias: {type: string}, desde: *date, hasta: *date, cantidad: {type: integer}, tipoPersona: *person, importe: *money}
    Catalogue:
      type: object
      required: [tipos, paquetes, extras]
      properties:
        tipos:
          type: array
          items:
            type: object
            required: [idTipoHabitacion, alias, hotel, soloWhatsApp, precios]
            properties:
              idTipoHabitacion: {type: integer}
              alias: {type: string}
              hotel: {type: string}
              maximoPersonas: {type: integer, nullable: true, description: The most guests in one room. A rule for some nights may allow fewer.}
              soloWhatsApp: {type: boolean}
              precios: {type: array, items: {$ref: "#/components/schemas/NightPrice"}}
        paquetes:
          type: array
          items:
            type: object
            required: [idPaquete, alias, fechaInicio, fechaFin, nochesMinimo, nochesMaximo, reservable, precioPor, precios]
            properties:
              idPaquete: {type: integer}
              alias: {type: string}
              fechaInicio: {type: string, nullable: true, description: Its first night.}
              fechaFin: {type: string, nullable: true, description: Its last night.}
              nochesMinimo: {type: integer, nullable: true}
              nochesMaximo: {type: integer, nullable: true}
              reservable: {type: boolean, description: False if it is sold only at the desk.}
              precioPor: {type: string, nullable: true, enum: [noche, estancia, null]}
              precios:
                type: array
                items: {type: object, required: [anio, idTipoHabitacion, importe], properties: {anio: {type: integer}, idTipoHabitacion: {type: integer}, importe: *money}}
        extras:
          type: array
          items:
            type: object
            required: [idExtra, alias, precios]
            properties:
              idExtra: {type: integer}
              alias: {type: string}
              precios: {type: array, items: {$ref: "#/components/schemas/NightPrice"}}
    NightPrice: {type: object, required: [anio, tipo, importe], properties: {anio: {type: integer}, tipo: *rate, importe: *money}}
    Availability:
      type: object
      required: [llegada, salida, tipos]
      properties:
        llegada: *date
        salida: *date
        tipos:
          type: array
          items:
            type: object
            required: [idTipoHabitacion, alias, disponibles]
            properties: {idTipoHabitacion: {type: integer}, alias: {type: string}, disponibles: {type: integer, minimum: 0}}
    Calendar:
      type: object
      required: [tipos]
      properties:
        tipos:
          type: array
          items:
            type: object
            required: [idTipoHabitacion, noches]
            properties:
              idTipoHabitacion: {type: integer}
              noches:
                type: array
                items:
                  type: object
                  required: [fecha, disponibles, minimoNoches, maximoNoches, precioSocio, precioInvitado]
                  properties:
                    fecha: *date
                    disponibles: {type: integer, minimum: 0}
                    minimoNoches: {type: integer}
                    maximoNoches: {type: integer}
                    precioSocio: &nightPrice {type: string, pattern: '^\d+\.\d\d$', nullable: true, description: Null where there is no price.}
                    precioInvitado: *nightPrice
    Bookings:
      type: object
      required: [reservaciones, siguiente]
      properties:
        reservaciones: {type: array, items: {$ref: "#/components/schemas/Booking"}}
        siguiente: &next {type: string, nullable: true, description: "The `despues` of the next page, or null on the last."}
    Events:
      type: object
      required: [eventos, cursor]
      properties:
        eventos:
          type: array
          items:
            type: object
            required: [id, tipo, idReservacion, membresiaNo, fecha]
            properties:
              id: {type: string, description: It tells the event from every other.}
              tipo: {type: string, description: "`recibida`, `cambiada`, `reparada`, `vendida`, `entregada`, `veredicto`, `pago`, `cancelada`, `vencida`, `solicitud` or `operador`. Ignore any other."}
              idReservacion: {type: integer}
              membresiaNo: {type: string}
              fecha: {type: string, format: date-time}
        cursor: {type: string, description: The `despues` of the next call.}
    Statement:
      type: object
      required: [membresiaNo, saldo, movimientos, siguiente]
      properties:
        membresiaNo: {type: string}
        saldo: {type: integer}
        movimientos:
          type: array
          items:
            type: object
            required: [tx, tipo, importe, puntos, fecha]
            properties:
              tx: {type: integer}
              tipo: {type: string, enum: [VENTA, DEVOLUCION, AJUSTE, CANJE, TRASPASO]}
              importe: *money
              puntos: {type: integer}
              fecha: {type: string, format: date-time}
        siguiente: *next
    Fan:
      type: object
      required: [id, correo]
      properties:
        id: {type: string, description: The member's number.}
        correo: {type: string, nullable: true}
