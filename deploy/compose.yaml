# Waypost with PostgreSQL. Copy env.example to .env first. Ports are published on loopback only.
name: waypost

services:
  waypost:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --host, 0.0.0.0, --workers, "${WORKERS:-2}"]
    env_file: .env
    environment:
      WAYPOST_DATABASE_URL: postgresql://waypost@postgres/waypost
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["home:/var/lib/waypost"]
    tmpfs: [/tmp]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    stop_grace_period: 1m
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:15
    command: [postgres, -c, shared_buffers=512MB, -c, max_wal_size=4GB]
    environment:
      POSTGRES_USER: waypost
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=waypost]
      interval: 5s
      retries: 24
    restart: unless-stopped

  # One broker without authentication, for senders on this machine (localhost:9094).
  kafka:
    profiles: [kafka]
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:9092,CONTROLLER://:9093,HOST://:9094
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,HOST://localhost:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,HOST:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9094:9094"]
    volumes: ["kafka:/var/lib/kafka/data"]
    restart: unless-stopped

  kafka-topic:
    profiles: [kafka]
    image: apache/kafka:4.1.0
    command: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092 --create --if-not-exists --topic xapi --partitions 6
    depends_on: [kafka]
    restart: on-failure

  # SQL LRS. Its passwords are checked as it starts, since Compose would demand them even without this profile.
  lrs:
    profiles: [lrs]
    image: yetanalytics/lrsql:${LRS_VERSION:-latest}
    command:
      - sh
      - -c
      - >-
        : "$${LRSQL_API_SECRET_DEFAULT:?set WAYPOST_LRS_PASSWORD}" "$${LRSQL_ADMIN_PASS_DEFAULT:?set LRS_ADMIN_PASSWORD}"
        && exec /lrsql/bin/run_sqlite.sh
    environment:
      LRSQL_API_KEY_DEFAULT: ${WAYPOST_LRS_USERNAME:-waypost}
      LRSQL_API_SECRET_DEFAULT: ${WAYPOST_LRS_PASSWORD:-}
      LRSQL_ADMIN_USER_DEFAULT: admin
      LRSQL_ADMIN_PASS_DEFAULT: ${LRS_ADMIN_PASSWORD:-}
      LRSQL_DB_NAME: db/lrsql.sqlite.db
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["lrs:/lrsql/db"]
    restart: unless-stopped

volumes:
  home:
  postgres:
  kafka:
  lrs:
