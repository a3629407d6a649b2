"""A program that is built as build tools are."""

def link_to_actual(ctx):
    """Implements a rule that runs the program in its attribute `actual`."""
    link = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = link, target_file = ctx.executable.actual, is_executable = True)
    return [DefaultInfo(executable = link)]

exec_tool = rule(
    implementation = link_to_actual,
    doc = """Runs a program that was built in the exec configuration.

rules_go compiles Go's standard library once for each configuration, which takes minutes.
This way Gazelle shares the link wrapper's, and no change of target flags rebuilds it.""",
    attrs = {"actual": attr.label(doc = "The program.", allow_single_file = True, cfg = "exec", executable = True, mandatory = True)},
    executable = True,
)
