# Settings come from a .env file beside this one; see docs/deploying.md.
name: deskhand

x-deskhand: &deskhand
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 60s
  env_file: .env
  environment:
    DESKHAND_DATABASE_URL: postgresql://deskhand@postgres/deskhand
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD in .env}
    DESKHAND_REDIS_URL: redis://redis
    DESKHAND_ACTION_URL: ${DESKHAND_ACTION_URL:-http://actions:5055/webhook}
    DESKHAND_METRICS_HOST: 0.0.0.0
    DESKHAND_METRICS_PORT: 9100
    # Only the proxies and this machine can reach a replica, so the address that they forward is believed.
    FORWARDED_ALLOW_IPS: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  # Neither has to be shared. That saves downloading the models again, and keeps the backups in one place.
  volumes:
    - models:/models
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

x-caddy: &caddy
  image: caddy:2-alpine
  restart: unless-stopped
  configs:
    - source: caddy
      target: /etc/caddy/Caddyfile
  depends_on:
    app:
      condition: service_healthy

services:
  app:
    <<: *deskhand
    command: [deskhand, serve, --host, 0.0.0.0, --no-worker]
    deploy:
      replicas: ${REPLICAS:-2}

  worker:
    <<: *deskhand
    command: [deskhand, worker]
    deploy:
      replicas: ${WORKERS:-1}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9100')"]
      interval: 30s
      start_period: 20m

  # The replicas at one address on this machine, for you or for a proxy of your own.
  proxy:
    <<: *caddy
    environment:
      SITE: ":8000"
      TRUST: trusted_proxies private_ranges
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "8000"]
      interval: 10s

  # docker compose --profile https up -d: gets and renews a certificate for DESKHAND_PUBLIC_URL.
  https:
    <<: *caddy
    profiles: [https]
    environment:
      SITE: ${DESKHAND_PUBLIC_URL:-https://localhost}
    ports:
      - 80:80
      - 443:443
    volumes:
      - certificates:/data
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
      interval: 10s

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
    command: [postgres, -c, max_connections=300]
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
    # Nothing in it needs to last, and recent messages should not reach its disk.
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

configs:
  # The name "app" has an address for each replica. A request that one refuses to connect goes to another.
  caddy:
    content: |
      {$$SITE} {
        reverse_proxy {
          dynamic a app 8000 {
            refresh 2s
            versions ipv4
          }
          lb_policy random
          lb_try_duration 10s
          lb_try_interval 20ms
          transport http {
            dial_timeout 1s
          }
          {$$TRUST}
        }
      }

volumes:
  certificates:
  data:
  models:
  postgres:
