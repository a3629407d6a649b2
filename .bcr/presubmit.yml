bcr_test_module:
  module_path: e2e
  matrix:
    platform: [debian12, ubuntu2204, ubuntu2404]
    bazel: [7.x, 8.x, 9.x]
  tasks:
    each_language:
      name: Build and check a program in each language
      platform: ${{ platform }}
      bazel: ${{ bazel }}
      build_targets: ["@rules_offload//gazelle_ext:gazelle", "@rules_offload//tools/compile_commands"]
      test_targets: ["//..."]
