# The folder that bazelw uses too; see docs/setup.md.
CACHE := $(or $(RULES_OFFLOAD_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/rules_offload)

# Each tool has a folder named after its version, and none is in go.mod, whose
# requirements reach our users' builds.
GAZELLE := $(CACHE)/bin/gazelle-v0.47.0/gazelle

$(GAZELLE): PACKAGE := github.com/bazelbuild/bazel-gazelle/cmd/gazelle
$(GAZELLE):
	GOBIN=$(@D) go install $(PACKAGE)@$(patsubst $(@F)-%,%,$(notdir $(@D)))

# The folders that hold other workspaces. .bazelignore takes no patterns.
OTHER_WORKSPACES = { echo examples; find . -path ./examples -prune -o -name testdata -prune -printf '%P\n'; } | LC_ALL=C sort

# Writes the BUILD files of the Go packages, and .bazelignore.
.PHONY: gazelle
gazelle: $(GAZELLE)
	$(OTHER_WORKSPACES) >.bazelignore
	$(GAZELLE) -lang=go

# Moves the toolkits' lock files to the newest packages that they allow.
.PHONY: relock
relock:
	go run ./tools/relock rules/private/toolkits/locks/*.json
