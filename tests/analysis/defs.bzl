"""Tests that end in Bazel's analysis phase. No action runs, and so the sources that they name need not exist."""

def _flag(name):
    return str(Label("//rules:" + name))

def _words(text):
    return text.split(",")

def _true(text):
    return text == "true"

# The settings that a test may give, each with the function that reads its value.
_SETTINGS = {
    "archs": (_flag("archs"), _words),
    "compress": (_flag("compress"), str),
    "cuda_compiler": (_flag("cuda_compiler"), str),
    "cxxopt": ("//command_line_option:cxxopt", _words),
    "device_lto": (_flag("device_lto"), _true),
    "drop_relocatable_cubins": (_flag("drop_relocatable_cubins"), _true),
    "hip_platform": (_flag("hip_platform"), str),
    "hip_runtime": (str(Label("//rules/libs:hip_runtime")), Label),
}
_LABELS = [label for label, _ in _SETTINGS.values()]

_ALWAYS = {
    # A rule that fails then gives its message as a provider.
    "//command_line_option:allow_analysis_failures": True,
    # The real one would have Go analysed again for each set of flags.
    _flag("linkwrapper"): Label(":never_run"),
}

def _configured_impl(settings, attr):
    for name in attr.flags:
        if name not in _SETTINGS:
            fail("the flag {} has no row in _SETTINGS, in tests/analysis/defs.bzl. Add one.".format(name))
    given = {"archs": "sm_80,gfx90a,spirv64,cpu"} | attr.flags
    return settings | {_SETTINGS[name][0]: _SETTINGS[name][1](text) for name, text in given.items()} | _ALWAYS

# Skylib's analysistest fixes the flags for each rule, and refuses a target with as many files as a toolkit has.
_configured = transition(implementation = _configured_impl, inputs = _LABELS, outputs = _LABELS + _ALWAYS.keys())

_ATTRS = {
    "flags": attr.string_dict(doc = "Settings by their names in `_SETTINGS`, with values as on the command line."),
    "subjects": attr.label_list(doc = "The targets to look at.", cfg = _configured, allow_empty = False),
}

def _failures(ctx):
    return [cause.message for target in ctx.attr.subjects if AnalysisFailureInfo in target for cause in target[AnalysisFailureInfo].causes.to_list()]

def _verdict(problems):
    return [AnalysisTestResultInfo(success = not problems, message = "\n".join(problems))]

def _refusal_test_impl(ctx):
    # A failure's message starts with a trace that quotes the source, in which a part might be found too.
    said = "\n".join([message.rpartition("Error in fail: ")[2] for message in _failures(ctx)])
    if not said:
        return _verdict(["nothing was refused"])
    missing = [part for part in ctx.attr.says if part not in said]
    return _verdict(["{} is missing from: {}".format(missing, said)] if missing else [])

refusal_test = rule(
    implementation = _refusal_test_impl,
    doc = "Passes if a subject fails in analysis, with a certain message.",
    attrs = _ATTRS | {"says": attr.string_list(doc = "Parts of the message.", allow_empty = False)},
    analysis_test = True,
)

def _describe(action):
    """Returns an action's command line, files and environment, with a space around each word."""
    inputs = ["input:" + file.short_path for file in action.inputs.to_list()]
    outputs = ["output:" + file.basename for file in action.outputs.to_list()]
    environment = ["env:{}={}".format(name, value) for name, value in (action.env or {}).items()]
    return " {} ".format(" ".join((action.argv or []) + inputs + outputs + environment))

def _actions_test_impl(ctx):
    problems = _failures(ctx)
    if problems:
        return _verdict(problems)
    actions = {}
    for target in ctx.attr.subjects:
        for action in target.actions:
            actions.setdefault(action.mnemonic, []).append(action)
    for mnemonic, count in ctx.attr.counts.items():
        found = len(actions.get(mnemonic, []))
        if found != int(count):
            problems.append("{} actions are {}, and not {}".format(found, mnemonic, count))
    for wanted, table in [(True, ctx.attr.each_has), (False, ctx.attr.none_has)]:
        for mnemonic, parts in table.items():
            if mnemonic not in actions:
                problems.append("no action is {}. There are: {}".format(mnemonic, ", ".join(actions.keys())))
            for action in actions.get(mnemonic, []):
                wrong = [part for part in parts if (part in _describe(action)) != wanted]
                if wrong:
                    problems.append("{} {} {}: {}".format(mnemonic, "lacks" if wanted else "has", wrong, action.argv))
    return _verdict(problems)

actions_test = rule(
    implementation = _actions_test_impl,
    doc = "Passes if the subjects' own actions are as described. Each dict is by mnemonic.",
    attrs = _ATTRS | {
        "counts": attr.string_dict(doc = "How many actions there are."),
        "each_has": attr.string_list_dict(doc = "Texts that each action's command line has. `input:PATH`, `output:NAME` and `env:NAME=VALUE` count as words of it."),
        "none_has": attr.string_list_dict(doc = "Texts that none has."),
    },
    analysis_test = True,
)

def subject(name, rule, **kwargs):
    """Declares a target that only tests look at, and that `//...` leaves out."""
    rule(name = name, tags = ["manual"], **kwargs)

def refuses(name, rule, says, flags = {}, **kwargs):
    """Declares a target, and NAME_test, which passes if it is refused with a message that has each part of `says`."""
    subject(name = name, rule = rule, **kwargs)
    refusal_test(name = name + "_test", subjects = [name], flags = flags, says = says)

# A test itself, since Bazel 7 would analyse the tests again for any other rule, and find their actions twice.
_group_test = rule(
    implementation = lambda _ctx: _verdict([]),
    attrs = {"tests": attr.label_list(doc = "The tests.", allow_empty = False)},
    analysis_test = True,
)

def every_test(name):
    """Groups the package's tests. A test whose subject is incompatible is skipped, unless the command line names this group."""
    tests = [rule["name"] for rule in native.existing_rules().values() if rule["kind"] in ["actions_test", "refusal_test"]]
    _group_test(name = name, tests = tests)
