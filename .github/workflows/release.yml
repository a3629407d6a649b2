# Publishes the archives of a tag such as v0.1.0, and proposes the release to the Bazel Central Registry; see CONTRIBUTING.md.
name: Release

on:
  push:
    tags: ["v*.*.*"]

permissions:
  contents: write

jobs:
  archives:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - id: go
        name: Read the pinned version of Go
        run: sed -n 's/^go_sdk.download(version = "\(.*\)")$/version=\1/p' MODULE.bazel >>"$GITHUB_OUTPUT"
      - uses: actions/setup-go@v5
        with:
          go-version: ${{ steps.go.outputs.version }}
      - name: Write the archives
        run: make dist | sed 's/^/    /' >"$RUNNER_TEMP/notes.md"
        shell: bash
      - name: Test the release archive, which must have the tag's version
        run: |
          tar --extract --file "dist/rules_offload-${GITHUB_REF_NAME#v}.tar.gz" --directory "$RUNNER_TEMP"
          version=$(cat .bazelversion)
          cd "$RUNNER_TEMP/rules_offload-${GITHUB_REF_NAME#v}/e2e"
          USE_BAZEL_VERSION=$version bazel test //... @rules_offload//gazelle_ext:gazelle @rules_offload//tools/compile_commands
      - name: Publish them
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file "$RUNNER_TEMP/notes.md" dist/*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}

  registry:
    needs: archives
    if: vars.REGISTRY_FORK != ''
    uses: bazel-contrib/publish-to-bcr/.github/workflows/publish.yaml@v1.2.0
    with:
      tag_name: ${{ github.ref_name }}
      registry_fork: ${{ vars.REGISTRY_FORK }}
      attest: false
    secrets:
      publish_token: ${{ secrets.PUBLISH_TOKEN }}
