# From the repository's root:
#
#     docker build -f deploy/docker/Dockerfile -t espejo .
#
# For one service alone, add --build-arg PROGRAM=catalogos/cmd/catalogos.

FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
ARG PROGRAM=deploy/cmd/espejo
ARG VERSION=dev
ARG TARGETARCH
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -tags=nomsgpack \
    -ldflags "-s -w -X github.com/espejo-replica/espejo/internal/app.version=$VERSION" \
    -o /espejo ./$PROGRAM

FROM alpine:3.22
RUN adduser -D -u 10001 -h /var/lib/espejo espejo
COPY --from=build /espejo /usr/local/bin/espejo
USER 10001
WORKDIR /var/lib/espejo
# The state files, which must outlive both the container and a restore of the portal.
VOLUME /var/lib/espejo
ENV HTTP_ADDR=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=10s CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["espejo"]
CMD ["serve"]
