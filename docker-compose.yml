# Needs POSTGRES_PASSWORD in .env; see docs/deployment.md.
name: weblogmine

x-app: &app
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://weblogmine@postgres:5432/weblogmine
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://redis:6379/0
    WEBLOGMINE_URL: ${WEBLOGMINE_URL:-}
    WEBLOGMINE_PROXIES: ${WEBLOGMINE_PROXIES:-}
    WEBLOGMINE_CONCURRENCY: ${WEBLOGMINE_CONCURRENCY:-}
    WEBLOGMINE_MAIL_FROM: ${WEBLOGMINE_MAIL_FROM:-}
    WEBLOGMINE_WATCH_ROOT: ${WATCH_FOLDER:+/watch}
    EMAIL_URL: ${EMAIL_URL:-}
  volumes:
    - data:/data
    - ${WATCH_FOLDER:-watch}:/watch:ro
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy
  healthcheck:
    test: [CMD, weblogmine, health]
    interval: 60s
    timeout: 20s
    start_period: 60s

services:
  web:
    <<: *app
    command: [weblogmine, web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health?web')"]
      interval: 30s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *app
    command: [weblogmine, worker]

  beat:
    <<: *app
    command: [weblogmine, beat]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: weblogmine
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, weblogmine]
      interval: 5s
      retries: 12

  # Jobs live in PostgreSQL, so Redis has nothing to keep.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

volumes:
  data:
  postgres:
  watch:
