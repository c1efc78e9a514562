FROM golang:1.26.8-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# A cluster has its own Temporal, so the image leaves the embedded one out.
RUN CGO_ENABLED=0 go build -trimpath -tags noserver -o /pcsweep .

# It has glibc and certificates, and nothing else.
FROM gcr.io/distroless/base-debian12:nonroot
COPY --from=build /pcsweep /usr/local/bin/pcsweep
USER 65532:65532
ENTRYPOINT ["pcsweep"]
