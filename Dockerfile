# The mirror arguments are optional. docs/deployment.md describes them.
ARG NODE_IMAGE=node:22-slim
ARG PYTHON_IMAGE=python:3.11-slim

FROM ${NODE_IMAGE} AS web
ARG NPM_REGISTRY
WORKDIR /client_web
COPY client_web/package.json client_web/package-lock.json client_web/.npmrc ./
RUN npm ci --omit=dev ${NPM_REGISTRY:+--registry "$NPM_REGISTRY"}
COPY client_web ./
RUN npm run build

FROM ${PYTHON_IMAGE} AS build
ARG PIP_INDEX_URL
ARG TORCH_INDEX_URL
ENV PATH=/opt/feida/bin:$PATH PIP_NO_CACHE_DIR=1 UV_NO_CACHE=1
WORKDIR /source
COPY constraints.txt ./
RUN python -m venv /opt/feida
# First and from the CPU index, or the extra below would bring gigabytes of CUDA.
RUN if [ -n "$TORCH_INDEX_URL" ]; then \
      pip install --constraint constraints.txt --no-deps --index-url "$TORCH_INDEX_URL" torch; \
    else \
      pip install uv && \
      uv pip install --python /opt/feida --constraint constraints.txt --no-deps --torch-backend cpu torch && \
      pip uninstall --yes uv; \
    fi
COPY . .
COPY --from=web /client_web/dist client_web/dist
RUN HATCH_BUILD_NO_HOOKS=true pip install --constraint constraints.txt '.[semantic]'
# With an encoder named here, the image holds it and starts offline.
ARG ENCODER
ARG HF_ENDPOINT
RUN if [ -n "$ENCODER" ]; then \
      FEIDA_ENCODER="$ENCODER" feida encoder --to /opt/feida/encoder && \
      chmod -R a+rX /opt/feida/encoder; \
    fi

FROM ${PYTHON_IMAGE}
RUN useradd --system --uid 10001 --home-dir /data feida && install -d -o feida -m 700 /data /encoders
COPY --from=build /opt/feida /opt/feida
ARG ENCODER
ENV PATH=/opt/feida/bin:$PATH FEIDA_DATA=/data FEIDA_HOST=0.0.0.0 \
    FEIDA_ENCODER=${ENCODER:+/opt/feida/encoder}
USER feida
WORKDIR /data
VOLUME /data
EXPOSE 8083 9001
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["python", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8083/ready')"]
CMD ["feida", "serve"]
