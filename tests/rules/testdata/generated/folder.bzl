"""A generator whose outputs are known only once it has run."""

def _folder_impl(ctx):
    out = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run_shell(outputs = [out], command = 'cd "$1" && ' + ctx.attr.script, arguments = [out.path])
    return [DefaultInfo(files = depset([out]))]

folder = rule(implementation = _folder_impl, attrs = {"script": attr.string()})
