# Build from the repository's root: docker build -f deploy/Dockerfile -t boxman .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
COPY --from=build /source/target/release/boxman /usr/local/bin/
COPY --from=build /usr/share/zoneinfo /usr/share/zoneinfo
WORKDIR /bundle
USER 1000:1000
ENTRYPOINT ["boxman"]
CMD ["serve", "--config", "boxman.toml"]
