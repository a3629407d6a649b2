# The folder that bazelw uses too; see CONTRIBUTING.md.
CACHE := $(or $(RULES_OFFLOAD_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/rules_offload)

# Shows Gazelle at work. Then builds the examples for two NVIDIA and two AMD GPUs,
# checks them with no GPU, and shows the kernels that take the most registers.
.PHONY: demo
demo:
	@echo '== What Gazelle writes for a copy of the sources of examples/heat, with no BUILD file'
	bare=$$(mktemp -d) && trap 'rm -r "$$bare"' EXIT && cd examples && \
		tar --create --exclude=BUILD.bazel MODULE.bazel heat | tar --extract --directory "$$bare" && \
		../bazelw run @rules_offload//gazelle_ext:gazelle -- -repo_root "$$bare" "$$bare" && \
		cd "$$bare" && tail -n +1 heat/BUILD.bazel heat/*/BUILD.bazel
	@echo "== The examples' own BUILD files are current"
	cd examples && ../bazelw run @rules_offload//gazelle_ext:gazelle -- -mode=diff
	cd examples && ../bazelw test --config=report --spawn_strategy=linux-sandbox //...
	@echo '== The kernels, on one GPU of each vendor. Each program has a page with all GPUs, such as examples/bazel-bin/heat/heat.kernels.html'
	@go run ./tools/linkwrapper inspect --arch sm_90 --arch gfx90a --sort registers --top 16 \
		$(patsubst %,examples/bazel-bin/%.kernels.json,pi/pi statistics/statistics heat/heat heat/heat_hip)

# The three tiers of tests; see CONTRIBUTING.md.
.PHONY: check test test-all bazel-test
check: bazel-test lint
	go test -count=1 -run 'Links|Layout' ./tests/docs

# The groups are named, since //... would skip an incompatible test.
bazel-test:
	./bazelw test --test_summary=terse //... //tests/analysis/actions:every_test //tests/analysis/refusals:every_test

# The Go packages to test, in the order in which they start.
PACKAGES := ./...

# Three packages at once fill the time in which one waits for Bazel to start, or for a workspace that they share.
test: bazel-test
	go test -count=1 -p 3 -timeout 60m $(PACKAGES)

# The slow packages start first, so that the run does not end with a queue for the shared workspace.
test-all: PACKAGES := $(addprefix ./,tests/hip tests/rules tests/hermetic tools/linkwrapper/tests tests/toolkits tests/module_setup \
	tests/openmp tests/stock_compilers tests/arm tests/docs tests/install tests/python gazelle_ext gazelle_ext/scan tests/opencl ...)
test-all: bazel-test
	go test -count=1 -p 3 -timeout 180m -tags all $(PACKAGES)
	go test -count=1 -timeout 60m -run TestHandWritten ./gazelle_ext -built_seeds 30

# Builds the corpus of tests/stock_compilers with the rules and with stock nvcc, for a machine that has an sm_90 GPU.
.PHONY: gpu-corpus
gpu-corpus:
	rm -rf gpu-corpus
	go test -count=1 -timeout 60m -tags all -run TestPackForGPU ./tests/stock_compilers -pack '$(CURDIR)/gpu-corpus'
	@echo "Copy gpu-corpus ($$(du -sh gpu-corpus | cut -f 1)) to the machine with the GPU, and run compare_on_gpu.sh in it."

# Each benchmark is a target of its own, and a prerequisite of this one. They
# run one at a time, even under -j, so that none disturbs another's timings.
.PHONY: bench
.NOTPARALLEL:
bench:

# Builds against CMake with Ninja, analysis against cc_library, and a new user's wait.
.PHONY: bench-build
bench: bench-build
bench-build:
	go test -v -run '^$$' -bench 'Nvcc|HIP|Thrust|ClangEdit|TinySources' -benchtime 3x -timeout 120m ./tests/bench
	go test -v -run '^$$' -bench 'Analysis|FirstProgram' -benchtime 1x -timeout 30m ./tests/bench

# The link wrapper against clang-nvlink-wrapper and clang's HIP driver.
.PHONY: bench-link
bench: bench-link
bench-link:
	go test -run '^$$' -bench . -benchtime 1x -timeout 30m ./tools/bench/link

.PHONY: bench-gazelle
bench: bench-gazelle
bench-gazelle:
	go run ./gazelle_ext/internal/bench

# Each tool is installed in a folder named after its version. None is in go.mod,
# whose requirements reach our users' builds.
BUILDIFIER := $(CACHE)/bin/v0.0.0-20250930140053-2eb4fccefb52/buildifier
GAZELLE := $(CACHE)/bin/v0.47.0/gazelle
STATICCHECK := $(CACHE)/bin/v0.8.2/staticcheck
SHELLCHECK_VERSION := 0.11.0
SHELLCHECK := $(CACHE)/bin/shellcheck-$(SHELLCHECK_VERSION)/bin/shellcheck

$(BUILDIFIER): PACKAGE := github.com/bazelbuild/buildtools/buildifier
$(GAZELLE): PACKAGE := github.com/bazelbuild/bazel-gazelle/cmd/gazelle
$(STATICCHECK): PACKAGE := honnef.co/go/tools/cmd/staticcheck
$(BUILDIFIER) $(GAZELLE) $(STATICCHECK):
	GOTOOLCHAIN=auto GOBIN=$(@D) go install $(PACKAGE)@$(notdir $(@D))

CONDA = $(or $(firstword $(shell for client in micromamba mamba conda; do command -v $$client || true; done)),$(MAMBA_EXE),\
	$(error no conda client was found: install micromamba, mamba or conda, and put it on PATH))
$(SHELLCHECK):
	rm -rf $(@D:/bin=)
	$(CONDA) create --yes --quiet --override-channels --channel conda-forge --prefix $(@D:/bin=) shellcheck==$(SHELLCHECK_VERSION)

# $(call sources,PATTERN) lists the project's files that match, less test inputs.
sources = $(wildcard $(shell git ls-files --cached --others --exclude-standard | grep -vE '(^|/)testdata/' | grep -E '$(1)'))

.PHONY: lint lint-go lint-starlark lint-shell lint-generated
lint: lint-go lint-starlark lint-shell lint-generated

lint-go: $(STATICCHECK)
	@echo gofmt; ! gofmt -d $(call sources,\.go$$) 2>&1 | grep ''
	go mod tidy -diff
	go vet -tags all ./...
	$(STATICCHECK) -tags all ./...

lint-starlark: $(BUILDIFIER)
	@echo buildifier; $(BUILDIFIER) -mode=check -lint=warn $(call sources,\.(bzl|bazel)$$|(^|/)(BUILD|WORKSPACE)$$)

lint-shell: $(SHELLCHECK)
	$(SHELLCHECK) bazelw .ci/run $(call sources,\.(sh|bash)$$)

lint-generated: $(GAZELLE)
	@$(OTHER_WORKSPACES) | diff -u .bazelignore - && $(GAZELLE) -lang=go -mode=diff || \
		{ echo 'These files are out of date: run "make gazelle".'; exit 1; }

# Writes the reference with Stardoc. //tools/reference:reference_test fails when it is out of date.
.PHONY: docs
docs:
	./bazelw build //tools/reference
	install -m 644 bazel-bin/tools/reference/reference.md docs/reference.md

# The folders that hold other workspaces. .bazelignore takes no patterns.
OTHER_WORKSPACES = printf '%s\n' e2e examples tests/*/testdata | LC_ALL=C sort

# Writes the BUILD files of the Go packages, and .bazelignore.
.PHONY: gazelle
gazelle: $(GAZELLE)
	$(OTHER_WORKSPACES) >.bazelignore
	$(GAZELLE) -lang=go

# Moves the toolkits' lock files to the newest packages that they allow.
.PHONY: relock
relock:
	go run ./tools/relock rules/private/toolkits/locks/*.json

# The archives for a registry, archive_override and http_archive; see docs/releases.md.
.PHONY: dist
dist:
	@go run ./tools/dist dist
