FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /image/usr/bin/tactus ./cmd/tactus
# The certificates are for webhooks and PostgreSQL; /tmp is for the demo and SQLite.
RUN install -D -m 644 -t /image/usr/share/doc/tactus LICENSE NOTICE \
 && deploy/licenses >/image/usr/share/doc/tactus/THIRD_PARTY_LICENSES \
 && install -D -m 644 -t /image/etc/ssl/certs /etc/ssl/certs/ca-certificates.crt \
 && install -d -m 1777 /image/tmp \
 && install -d -m 700 /data

FROM scratch
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
ENV PATH=/usr/bin TACTUS_DATA=/data TACTUS_LISTEN=:8080
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=1m CMD ["tactus", "health"]
ENTRYPOINT ["tactus"]
CMD ["serve"]
