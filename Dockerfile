# docker build -t relflow .
# docker run -p 7474:7474 -e RELFLOW_TOKEN=... -v relflow:/data relflow

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --features kafka

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libssl3 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 relflow \
    && install -d -o relflow /data
COPY --from=build /source/target/release/relflow /usr/local/bin/
USER relflow
# The user has no home, so models are kept on the volume.
ENV HF_HOME=/data/huggingface
WORKDIR /data
VOLUME /data
EXPOSE 7474
ENTRYPOINT ["relflow"]
CMD ["serve", "--listen", "0.0.0.0:7474"]
