"""A flag that collects compiler options."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")

options_flag = rule(
    implementation = lambda ctx: [BuildSettingInfo(value = ctx.build_setting_value)],
    doc = "Takes one option each time it is given, like `--copt`, since options have commas of their own.",
    build_setting = config.string_list(flag = True, repeatable = True),
)
