# From the top of the repository: docker build -f cmd/shipgrade/Dockerfile -t shipgrade .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION="$VERSION" && mkdir /data

# This base has the root certificates, /tmp and the user 65532, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /src/bin/shipgrade /usr/local/bin/shipgrade
COPY --from=build --chown=65532:65532 /data /data
ENV SHIPGRADE_DB=/data/shipgrade.db SHIPGRADE_LISTEN=:8080
USER 65532:65532
WORKDIR /data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/shipgrade"]
CMD ["serve"]
