# `docker compose up`, then open http://127.0.0.1:8083. Settings go in a .env file beside this one.
name: feida

services:
  feida:
    build:
      context: .
      args: [NODE_IMAGE, PYTHON_IMAGE, NPM_REGISTRY, PIP_INDEX_URL, TORCH_INDEX_URL, ENCODER, HF_ENDPOINT]
    restart: unless-stopped
    depends_on:
      mysql: { condition: service_healthy }
    env_file:
      - { path: .env, required: false }
    environment:
      FEIDA_DATABASE_URL: mysql://feida@mysql:3306/feida
      FEIDA_DATABASE_PASSWORD_FILE: /secrets/mysql-password
      ANTHROPIC_API_KEY:
      ANTHROPIC_BASE_URL:
      OPENAI_API_KEY:
      OPENAI_BASE_URL:
      HF_ENDPOINT:
    ports:
      - ${WEB_ADDRESS:-127.0.0.1:8083}:8083
      - ${TCP_ADDRESS:-127.0.0.1:9001}:9001
    networks: [default, database]
    volumes:
      - feida-data:/data
      - secrets:/secrets:ro
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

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

networks:
  database:
    internal: true

volumes:
  feida-data:
  mysql-data:
  secrets:
