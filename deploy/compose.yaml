# Tactus on PostgreSQL. The secrets come from .env beside this file; docs/install.md makes it.
name: tactus

services:
  tactus:
    build: ..
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    ports:
      - 127.0.0.1:8080:8080
    environment:
      TACTUS_DATABASE: postgres://tactus@postgres/tactus?sslmode=disable
      PGPASSWORD: ${DATABASE_PASSWORD:?see docs/install.md}
      TACTUS_ENCRYPTION_KEY: ${TACTUS_ENCRYPTION_KEY:?see docs/install.md}
      TACTUS_API_KEY: ${TACTUS_API_KEY:?see docs/install.md}
      # Passed on if set.
      TACTUS_ORIGIN:
      TACTUS_NEW_ENCRYPTION_KEY:
      TACTUS_CONSOLE_ADMIN_PASSWORD:
    networks: [default, database]
    stop_grace_period: 1m
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    # A volume that the first release made needs pgvector/pgvector:pg18; see CHANGELOG.md.
    image: ${POSTGRES_IMAGE:-postgres:18}
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/install.md}
      DATABASE_PASSWORD: ${DATABASE_PASSWORD:?see docs/install.md}
    volumes:
      # From version 18 the image keeps its data below this directory, not in .../data.
      - postgres:/var/lib/postgresql
      - ./initdb.sql:/docker-entrypoint-initdb.d/tactus.sql:ro
    networks: [database]
    shm_size: 1g
    healthcheck:
      # Over TCP, since the server that runs initdb.sql listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 5s
      start_period: 1m

networks:
  database:
    internal: true

volumes:
  postgres:
