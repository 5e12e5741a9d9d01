# One image for every process; compose.yaml gives each its command.

FROM rust:1-slim-bookworm AS rust

FROM python:3.11-slim-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
COPY --from=rust /usr/local/cargo /usr/local/cargo
COPY --from=rust /usr/local/rustup /usr/local/rustup
ENV CARGO_HOME=/usr/local/cargo RUSTUP_HOME=/usr/local/rustup PATH=/usr/local/cargo/bin:$PATH
WORKDIR /source
COPY requirements.txt pyproject.toml ./
# The CPU build of torch saves some 5 GB. This layer changes only with the dependencies.
RUN pip install --constraint requirements.txt uv \
    && uv venv /opt/versus \
    && uv pip install --python /opt/versus --compile-bytecode --torch-backend cpu \
        --constraint requirements.txt --requirement pyproject.toml
COPY . .
# The binding is optional to pip, so its absence has to be made an error here.
RUN uv pip install --python /opt/versus --compile-bytecode --no-deps . \
    && /opt/versus/bin/python -P -c "import scheduling.redb._native"

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium chromium-sandbox fonts-liberation tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home versus \
    && install -d -o versus -g versus /data /data/downloads /models
COPY --from=build /opt/versus /opt/versus
ENV PATH=/opt/versus/bin:$PATH VERSUS_HOME=/data HF_HOME=/models SCRAPY_SETTINGS_MODULE=spiders.settings
USER versus
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["tini", "--"]
CMD ["versus", "up", "--host", "0.0.0.0"]
