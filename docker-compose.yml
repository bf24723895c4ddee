# Every service as its own container, on PostgreSQL and NATS, with traces and metrics. See docs/operations.md.
# There are no default secrets: `make secrets` writes random ones to .env. Ports open on loopback only.
name: roundtable

x-service: &service
  build: {context: ., dockerfile: deploy/Dockerfile}
  image: roundtable
  pull_policy: build
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 6m # a write that has started is seen through, for up to tool_timeout
  env_file: [{path: deploy/keys.env, required: false}] # the variables that the teams name
  environment: &environment
    ROUNDTABLE_DATABASE_URL: postgres://roundtable@postgres/roundtable?sslmode=disable
    PGPASSWORD: ${POSTGRES_PASSWORD:?run make secrets}
    ROUNDTABLE_NATS_URL: nats://nats:4222
    ROUNDTABLE_NATS_TOKEN: ${ROUNDTABLE_NATS_TOKEN:?run make secrets}
    ROUNDTABLE_LOG_FORMAT: json
    OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4318
    OTEL_METRIC_EXPORT_INTERVAL: "15000"
  depends_on:
    postgres: {condition: service_healthy}
    nats: {condition: service_healthy}

services:
  api:
    <<: *service
    command: [serve, --services, api, --teams, /teams]
    environment:
      <<: *environment
      ROUNDTABLE_TOKEN: ${ROUNDTABLE_TOKEN:?run make secrets}
    volumes: ["./deploy/teams:/teams:ro"]
    ports: ["127.0.0.1:7420:7420"]
  dispatcher: {<<: *service, command: [serve, --services, dispatcher]}
  seatworker: {<<: *service, command: [serve, --services, seatworker], deploy: {replicas: 3}}
  qualitygate: {<<: *service, command: [serve, --services, qualitygate]}
  reviewer: {<<: *service, command: [serve, --services, reviewer]}
  finalizer: {<<: *service, command: [serve, --services, finalizer]}
  learner: {<<: *service, command: [serve, --services, learner]}
  sweeper: {<<: *service, command: [serve, --services, sweeper]}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: roundtable
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make secrets}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1, -U, roundtable], interval: 2s, retries: 30}
  nats:
    image: nats:2.15-alpine
    restart: unless-stopped
    command: [-js, -sd, /data, -m, "8222", --auth, "${ROUNDTABLE_NATS_TOKEN:?run make secrets}"]
    volumes: ["nats:/data"]
    ports: ["127.0.0.1:4222:4222"]
    healthcheck: {test: [CMD, wget, -qO-, "http://127.0.0.1:8222/healthz"], interval: 2s, retries: 30}

  collector:
    image: otel/opentelemetry-collector-contrib:0.165.0
    restart: unless-stopped
    volumes: ["./deploy/collector.yml:/etc/otelcol-contrib/config.yaml:ro"]
  jaeger:
    image: jaegertracing/all-in-one:1.76.0
    restart: unless-stopped
    command: [--memory.max-traces=50000]
    ports: ["127.0.0.1:16686:16686"]
  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes: ["./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro", "./deploy/alerts.yml:/etc/prometheus/alerts.yml:ro"]
  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run make secrets}
    volumes:
      - ./deploy/grafana/datasources.yml:/etc/grafana/provisioning/datasources/roundtable.yml:ro
      - ./deploy/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/roundtable.yml:ro
      - ./deploy/grafana/dashboard.json:/etc/grafana/dashboards/roundtable.json:ro
    ports: ["127.0.0.1:3000:3000"]

volumes:
  postgres:
  nats:
