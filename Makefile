# Building and testing need only Go. lint and race-peers install their Python and R
# tools from conda-forge with micromamba, unless LINTERS or PEERS names a folder that has them.

LINTERS ?= .tools/linters
PEERS ?= .tools/peers
BENCHSTAT ?= go run golang.org/x/perf/cmd/benchstat@v0.0.0-20260929162123-406019bb8b68
# Built from source, because it can read no newer Go than the one that built it.
GOLANGCI_VERSION = v2.16.0
GOLANGCI ?= $(CURDIR)/.tools/golangci-$(GOLANGCI_VERSION)/golangci-lint

BENCH ?= .
COUNT ?= 1
OLD ?= HEAD
NEW ?=
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
VERSION ?= $(shell git describe --tags --always --dirty)

.PHONY: build test check lint generate bench bench-compare race-peers sweep dist clean

build:
	go build -o bin/ ./cmd/lowrank

test:
	go test ./...

# The accuracy gate. TAGS=purego or TAGS=netlib checks that build.
check:
	go run -tags '$(TAGS)' ./cmd/lowrank check

# The netlib pass needs the headers of OpenBLAS and LAPACKE.
lint: | $(LINTERS) $(GOLANGCI)
	for tags in '' purego netlib; do \
		go vet -tags "$$tags" ./... && $(GOLANGCI) run --build-tags "$$tags" || exit; \
	done
	GOARCH=arm64 go vet ./kernels/...
	GOARCH=arm64 $(GOLANGCI) run ./kernels/...
	cd kernels/_asm && go vet . && $(GOLANGCI) run
	$(LINTERS)/bin/ruff check .
	$(LINTERS)/bin/ruff format --check bench/race
	cd bench/race && $(abspath $(LINTERS))/bin/mypy .

generate:
	go generate ./...

bench:
	go test ./bench -run '^$$' -bench '$(value BENCH)' -benchmem -count $(COUNT) -timeout 0

# Fails if NEW, by default the work tree, is significantly slower than OLD.
bench-compare:
	BENCHSTAT='$(BENCHSTAT)' bench/compare.sh '$(value BENCH)' '$(OLD)' '$(NEW)'

# ARGS go to bench/race/race.py; ARGS=--help lists them.
race-peers: | $(PEERS)
	$(PEERS)/bin/python bench/race/race.py $(value ARGS)

sweep: | $(PEERS)
	$(PEERS)/bin/python bench/race/race.py --sweep $(value ARGS)

dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=lowrank-$(VERSION)-$$os-$$arch; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -buildvcs=auto -ldflags '-s -w' -o dist/$$name/ ./cmd/lowrank; \
		cp -R LICENSE $(wildcard *.md) docs dist/$$name; \
		if [ $$os = windows ]; then (cd dist && zip -qr $$name.zip $$name); else tar -C dist -czf dist/$$name.tar.gz $$name; fi; \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 lowrank-* >SHA256SUMS

clean:
	rm -rf bin dist .tools

$(GOLANGCI):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

.tools/linters: .ci/linters.yml
.tools/peers: bench/race/peers.yml
.tools/linters .tools/peers:
	@command -v micromamba >/dev/null || { \
		echo 'This needs micromamba: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html'; \
		echo 'Or install the packages of $^ some other way, and set LINTERS or PEERS to that folder.'; exit 1; }
	rm -rf $@
	micromamba create --quiet --yes --prefix $(abspath $@) --file $^ || { rm -rf $@; exit 1; }
