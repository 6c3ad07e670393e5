TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/fedproxy

.PHONY: build test lint bench

build:
	go build ./cmd/fedproxy

# make test ARGS='-run TestName ./catalog'
test:
	scripts/install.sh test
	scripts/test.sh $(or $(ARGS),./...)

lint:
	scripts/install.sh lint
	go vet ./...
	$(TOOLS)/bin/golangci-lint run ./...

# make bench ARGS='--layout reversed --queries 3,9'; ARGS=--help lists the rest.
bench:
	scripts/install.sh bench
	go run ./bench $(ARGS)
