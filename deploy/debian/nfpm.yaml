# One description for all five packages. scripts/package fills in the variables.
name: ${PACKAGE}
arch: ${ARCH}
version: ${VERSION}
section: net
priority: optional
maintainer: The Espejo project <espejo-replica@users.noreply.github.com>
homepage: https://github.com/espejo-replica/espejo
description: |-
  ${SUMMARY}
  Espejo is the portal's end of the link between a club's front desk and its
  public booking portal: reservations in both directions, and the rates.
depends: [passwd]
recommends: [ca-certificates]

scripts:
  postinstall: deploy/debian/postinst
  preremove: deploy/debian/prerm
  postremove: deploy/debian/postrm

# This stays last: espejo-only.yaml continues it.
contents:
  - src: ${BINARY}
    dst: /usr/bin/${PACKAGE}
    expand: true
    file_info: {mode: 0755}
  - src: deploy/systemd/espejo.service
    dst: /lib/systemd/system/${PACKAGE}.service
    expand: true
    file_info: {mode: 0644}
  - src: deploy/espejo.env.example
    dst: /usr/share/${PACKAGE}/espejo.env.example
    expand: true
    file_info: {mode: 0644}
  - src: deploy/nginx/espejo.conf
    dst: /usr/share/${PACKAGE}/nginx.conf
    expand: true
    file_info: {mode: 0644}
  - src: deploy/prometheus/alerts.yml
    dst: /usr/share/${PACKAGE}/alerts.yml
    expand: true
    file_info: {mode: 0644}
