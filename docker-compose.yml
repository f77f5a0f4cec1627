# Labelr for a lab. It needs three values in .env: see docs/deployment.md.
x-labelr: &labelr
  build: .
  init: true
  restart: unless-stopped
  environment:
    LABELR_URL: ${LABELR_URL:?set it in .env to the address that people will open}
    LABELR_SECRET_KEY: ${LABELR_SECRET_KEY:?set it in .env to 50 or more random characters}
    LABELR_LOG_FORMAT: json
    LABELR_LOG_LEVEL: info
    DATABASE_URL: postgres://labelr@postgres:5432/labelr
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env to a random password}
    REDIS_URL: redis://redis:6379/0
    # Without a bucket, files live in the volume `data`.
    LABELR_S3_BUCKET:
    LABELR_S3_ENDPOINT:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_DEFAULT_REGION:
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

x-timing: &timing
  interval: 10s
  timeout: 10s
  retries: 5
  start_period: 2m

x-worker-health: &worker-health
  <<: *timing
  test: [CMD-SHELL, "find /tmp/labelr-alive -mmin -1 | grep -q ."]

services:
  web:
    <<: *labelr
    command: [labelr, serve, --no-worker, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${LABELR_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      <<: *timing
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz/ready')

  import-worker:
    <<: *labelr
    command: [labelr, worker, --queue, imports, --alive-file, /tmp/labelr-alive]
    healthcheck: *worker-health

  training-worker:
    <<: *labelr
    command:
      [labelr, worker, --queue, training, --queue, analysis, --alive-file, /tmp/labelr-alive]
    healthcheck: *worker-health

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: labelr
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *timing
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, labelr]

  redis:
    image: redis:7.2
    restart: unless-stopped
    # It carries only the ids of jobs, so it needs no disk.
    command: [redis-server, --port, "6379", --save, ""]
    healthcheck:
      <<: *timing
      test: [CMD, redis-cli, -p, "6379", ping]

volumes:
  data:
  postgres:
