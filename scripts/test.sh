#!/bin/bash
# Runs "go test" with these arguments against fresh servers, and stops them.
set -euo pipefail
cd "$(dirname "$0")/.."

FEDPROXY_TEST_DIR=$(mktemp -d)
export FEDPROXY_TEST_DIR
chmod 711 "$FEDPROXY_TEST_DIR" # under root, PostgreSQL runs as another user
trap 'go run ./internal/testenv/stop && rm -rf "$FEDPROXY_TEST_DIR"' EXIT
go test -timeout 30m "$@"
