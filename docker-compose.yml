# Settings come from a .env file beside this one; see docs/deploying.md.
name: deskhand

services:
  app:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      - 127.0.0.1:8000:8000
    env_file: .env
    environment:
      DESKHAND_DATABASE_URL: postgresql://deskhand@postgres/deskhand
      PGPASSWORD: ${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD in .env}
      DESKHAND_REDIS_URL: redis://redis
      DESKHAND_ACTION_URL: ${DESKHAND_ACTION_URL:-http://actions:5055/webhook}
      # Only the proxy and this machine can reach the port, so the address that they forward is believed.
      FORWARDED_ALLOW_IPS: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    volumes:
      - models:/models
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  # The sample shop's rasa-sdk actions, until ACTIONS_FOLDER in .env names a folder with your own actions.py.
  actions:
    build: .
    init: true
    restart: unless-stopped
    working_dir: /srv
    command: [python, -m, rasa_sdk, --actions, actions.actions]
    volumes:
      - ${ACTIONS_FOLDER:-./bot/demo}:/srv/actions:ro
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:5055/health')"]
      interval: 10s

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: deskhand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=deskhand]
      interval: 5s
      retries: 12

  redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

  # docker compose --profile https up -d: gets and renews a certificate for DESKHAND_PUBLIC_URL.
  https:
    image: caddy:2-alpine
    profiles: [https]
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${DESKHAND_PUBLIC_URL:-https://localhost}", --to, "app:8000"]
    ports:
      - 80:80
      - 443:443
    volumes:
      - certificates:/data
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
      interval: 10s
    depends_on:
      app:
        condition: service_healthy

volumes:
  certificates:
  models:
  postgres:
  redis:
