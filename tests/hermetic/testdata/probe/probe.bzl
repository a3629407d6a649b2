"""Shows what an action can see."""

def _shell_output_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".txt")
    ctx.actions.run(executable = "/bin/sh", arguments = ["-c", "({}) >{}".format(ctx.attr.command, output.path)], outputs = [output])
    return [DefaultInfo(files = depset([output]))]

shell_output = rule(implementation = _shell_output_impl, attrs = {"command": attr.string()})
