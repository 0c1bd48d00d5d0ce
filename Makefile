# IMAGE is the photograph that `make demo` filters, and REGISTRY the cl.xml that `make generate` reads.
export IMAGE
REGISTRY ?= cl.xml
export CGO_ENABLED = 0

# Results depend on the drivers, which Go's test cache does not see. Packages take turns, since some tests
# keep every core busy and others check deadlines.
GO_TEST = go test -count=1 -shuffle=on -p 1
GL_PACKAGES = libegl1 libgl1 libgl1-mesa-dri libx11-6 xvfb
TEST_PACKAGES = gcc libc6-dev clinfo libclblast1 $(GL_PACKAGES)
BENCH_PACKAGES = g++ opencl-c-headers libboost-dev python3-pyopencl $(GL_PACKAGES)
LINT = github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
SCRIPTS = cross dist test-arm64 test-install test-remote test-window

.PHONY: demo test test-all test-race test-load lint bench generate $(SCRIPTS)

demo:
	@scripts/need device
	@if [ -n "$$IMAGE" ]; then go run ./examples/sobel -- "$$IMAGE" edges.png; else go run ./examples/sobel -draw 1600x1000 edges.png; fi

test:
	@scripts/need device $(TEST_PACKAGES)
	$(GO_TEST) ./...

test-all: test
	scripts/on pocl7 $(GO_TEST) ./...
	scripts/on intel $(GO_TEST) ./...
	scripts/on oclgrind $(GO_TEST) ./...
	scripts/on discrete $(GO_TEST) ./...

# The tests in which goroutines meet.
test-race:
	@scripts/need device $(TEST_PACKAGES)
	CGO_ENABLED=1 $(GO_TEST) -race ./cl/... ./clgl ./pool ./examples/server ./internal/cache ./internal/crew
	CGO_ENABLED=1 $(GO_TEST) -race -run 'Concurrent|Faults|Reused' ./algo

# Ten minutes of random calls, then ten million launches and a thousand contexts.
test-load:
	@scripts/need device gcc libc6-dev
	CGO_ENABLED=1 GOCL_TEST_LOAD=10m $(GO_TEST) -race -timeout 30m -v -run RandomCalls ./cl
	GOCL_TEST_LOAD=10m $(GO_TEST) -timeout 30m -v -run LongRuns ./cl

lint:
	@scripts/need gcc libc6-dev libgl-dev xorg-dev
	GOBIN=$(CURDIR)/build go install $(LINT)
	go vet -tags remote ./...
	build/golangci-lint run --build-tags remote ./...
	cd examples/window && CGO_ENABLED=1 go vet ./... && CGO_ENABLED=1 ../../build/golangci-lint run ./...

bench:
	@scripts/need device $(BENCH_PACKAGES)
	go run ./bench/core
	go run ./bench/growth
	go run ./bench/algo
	go run ./bench/pool
	go run ./bench/gl
	GOCL_TEST_DRIVER=off go test -run '^$$' -bench Call ./cmd/gocl/internal/sample

generate:
	go run ./internal/rawgen $(REGISTRY)
	go generate ./cmd/... ./examples/gamma

$(SCRIPTS):
	scripts/$@
