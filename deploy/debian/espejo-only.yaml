# scripts/package appends this to the contents of nfpm.yaml for the one package that has the commands.
  - src: deploy/nginx/shadow.conf
    dst: /usr/share/espejo/nginx-shadow.conf
    file_info: {mode: 0644}
  - src: deploy/systemd/espejo-catalog-send.service
    dst: /lib/systemd/system/espejo-catalog-send.service
    file_info: {mode: 0644}
  - src: deploy/systemd/espejo-catalog-send.env.example
    dst: /usr/share/espejo/espejo-catalog-send.env.example
    file_info: {mode: 0644}

  - src: deploy/systemd/espejo-agent.service
    dst: /lib/systemd/system/espejo-agent.service
    file_info: {mode: 0644}
  - src: deploy/systemd/espejo-agent.env.example
    dst: /usr/share/espejo/espejo-agent.env.example
    file_info: {mode: 0644}
  - src: docs/examples/desk-link.sql
    dst: /usr/share/espejo/desk-link.sql
    file_info: {mode: 0644}
