# `docker compose up`, then open http://127.0.0.1:8083. Settings go in a .env file beside this one.
# The profiles are `https`, `cluster` and `cluster-https`. Choose one: see docs/deployment.md.
name: feida

x-server: &server
  build:
    context: .
    args: [NODE_IMAGE, PYTHON_IMAGE, NPM_REGISTRY, PIP_INDEX_URL, TORCH_INDEX_URL, ENCODER, HF_ENDPOINT]
  restart: unless-stopped
  stop_grace_period: 30s  # FEIDA_DRAIN_SECONDS, and time to close.
  env_file:
    - { path: .env, required: false }
  networks: [default, database]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-settings: &settings
  FEIDA_DATABASE_URL: mysql://feida@mysql:3306/feida
  FEIDA_DATABASE_PASSWORD_FILE: /secrets/mysql-password
  FEIDA_PUBLIC_URL: ${FEIDA_PUBLIC_URL:-${HTTPS_DOMAIN:+https://${HTTPS_DOMAIN:-}}}
  ANTHROPIC_API_KEY:
  ANTHROPIC_BASE_URL:
  OPENAI_API_KEY:
  OPENAI_BASE_URL:
  HF_ENDPOINT:

x-caddy: &caddy
  image: ${CADDY_IMAGE:-caddy:2.11-alpine}
  restart: unless-stopped
  command:
    - sh
    - -c
    - ': "$${HTTPS_DOMAIN:?set it in .env}" && exec caddy run --config /etc/caddy/Caddyfile'
  ports: ["80:80", "443:443", "443:443/udp"]
  volumes:
    - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
    - ${HTTPS_CERT:-/dev/null}:/tls/cert.pem:ro
    - ${HTTPS_KEY:-${HTTPS_CERT:-/dev/null}}:/tls/key.pem:ro
    - caddy-data:/data

x-tls: &tls
  HTTPS_DOMAIN:
  TLS: ${HTTPS_CERT:+tls /tls/cert.pem /tls/key.pem}

services:
  feida:
    <<: *server
    # "" is the profile when none is named. With no list, this would start beside the cluster too.
    profiles: ["", https]
    depends_on:
      mysql: { condition: service_healthy }
    environment:
      <<: *settings
      # Docker picks its networks from these. Caddy passes on no address that a client claims.
      FEIDA_TRUSTED_PROXIES: ${FEIDA_TRUSTED_PROXIES:-${HTTPS_DOMAIN:+10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}}
    ports:
      - ${WEB_ADDRESS:-127.0.0.1:8083}:8083
      - ${TCP_ADDRESS:-127.0.0.1:9001}:9001
    volumes:
      - feida-data:/data
      - secrets:/secrets:ro

  mysql:
    image: &mysql-image ${MYSQL_IMAGE:-mysql:8.4}
    restart: unless-stopped
    depends_on:
      password: { condition: service_completed_successfully }
    environment:
      MYSQL_DATABASE: feida
      MYSQL_USER: feida
      MYSQL_PASSWORD_FILE: /secrets/mysql-password
      MYSQL_ROOT_PASSWORD_FILE: /secrets/mysql-password
      MYSQL_ROOT_HOST: localhost
    networks: [database]
    volumes:
      - mysql-data:/var/lib/mysql
      - secrets:/secrets:ro
    healthcheck:
      # Over TCP, which the image keeps closed until it has finished setting up.
      test: MYSQL_PWD=$$(cat /secrets/mysql-password) mysql -h 127.0.0.1 -u feida feida -e 'SELECT 1'
      interval: 5s
      timeout: 5s
      start_period: 120s

  # Makes this installation's own database password, once.
  password:
    image: *mysql-image
    network_mode: none
    volumes:
      - secrets:/secrets
    entrypoint:
      - sh
      - -c
      - test -s /secrets/mysql-password || head -c 24 /dev/urandom | base64 > /secrets/mysql-password

  caddy:
    <<: *caddy
    profiles: [https]
    environment: { <<: *tls, UPSTREAM: "feida:8083" }

  cluster-caddy:
    <<: *caddy
    profiles: [cluster-https]
    environment: { <<: *tls, UPSTREAM: "nginx:8081" }

  nginx:
    image: ${NGINX_IMAGE:-nginx:1.30-alpine}
    profiles: &cluster [cluster, cluster-https]
    restart: unless-stopped
    ports:
      - ${WEB_ADDRESS:-127.0.0.1:8083}:${NGINX_PORT:-8080}
      - ${TCP_ADDRESS:-127.0.0.1:9001}:9000
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/nginx.conf:ro

  # Each has a data folder of its own, in the image's unnamed volume. Nothing in it must be kept.
  node:
    <<: *server
    profiles: *cluster
    deploy: { replicas: "${NODES:-2}" }
    depends_on:
      mysql: { condition: service_healthy }
      redis: { condition: service_started }
      media: { condition: service_healthy }
    working_dir: /secrets  # Its feida.toml names Redis and the bucket, and .env can override it.
    environment:
      <<: *settings
      FEIDA_TRUSTED_PROXIES: ${FEIDA_TRUSTED_PROXIES:-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
      FEIDA_TCP_PROXY_PROTOCOL: "on"
      FEIDA_ENCODER_CACHE: /encoders
    volumes:
      - encoders:/encoders
      - secrets:/secrets:ro

  redis:
    image: ${REDIS_IMAGE:-redis:7-alpine}
    profiles: *cluster
    restart: unless-stopped
    depends_on:
      cluster-password: { condition: service_completed_successfully }
    user: redis
    entrypoint:
      - sh
      - -c
      - exec redis-server --save "" --requirepass "$$(cat /secrets/cluster-password)"
    networks: [database]
    volumes:
      - secrets:/secrets:ro

  # Uploaded files, in SeaweedFS. Only its S3 port is open to the nodes.
  media:
    image: ${SEAWEEDFS_IMAGE:-chrislusf/seaweedfs:4.09}
    profiles: *cluster
    restart: unless-stopped
    depends_on:
      cluster-password: { condition: service_completed_successfully }
    entrypoint:
      - sh
      - -c
      - >-
        AWS_ACCESS_KEY_ID=feida AWS_SECRET_ACCESS_KEY="$$(cat /secrets/cluster-password)"
        exec weed server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.peers=none
        -master.telemetry=false -master.volumeSizeLimitMB=1024 -volume.max=0
        -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    networks: [database]
    volumes:
      - media:/data
      - secrets:/secrets:ro
    healthcheck:
      test: wget -q -O /dev/null http://127.0.0.1:8333/healthz
      interval: 5s
      start_period: 60s

  cluster-password:
    image: *mysql-image
    profiles: *cluster
    network_mode: none
    volumes:
      - secrets:/secrets
    entrypoint:
      - sh
      - -ec
      - |
        cd /secrets
        test -s cluster-password || od -An -tx1 -N24 /dev/urandom | tr -d ' \n' > cluster-password
        cat > feida.toml.new <<END
        redis_url = "redis://:$$(cat cluster-password)@redis:6379/0"
        s3_endpoint = "http://media:8333"
        s3_bucket = "feida"
        s3_access_key = "feida"
        s3_secret_key = "$$(cat cluster-password)"
        END
        mv feida.toml.new feida.toml

networks:
  database:
    internal: true

volumes:
  feida-data:
  mysql-data:
  secrets:
  caddy-data:
  encoders:
  media:
