"""Joins text and Stardoc's output into one page. Stardoc alone takes one file, and sorts it by kind."""

load("@bazel_skylib//rules:write_file.bzl", "write_file")
load("@stardoc//stardoc:stardoc.bzl", "stardoc")

_TEMPLATES = {kind + "_template": "templates/{}.vm".format(kind) for kind in ["aspect", "func", "header", "module_extension", "provider", "rule"]}

def text(*paragraphs):
    """Returns the parts for some Markdown."""
    return [struct(text = "\n" + "\n\n".join(paragraphs) + "\n")]

def symbols(file, *names):
    """Returns the parts that describe some symbols of a file in //rules, or else all of them."""
    return [struct(input = "//rules:" + file, names = names, templates = {})]

def macro_over_rule(name):
    """Returns the parts for a macro that passes its arguments on to a rule: the macro's description, and the rule's attributes."""
    return [
        struct(input = "//rules:defs.bzl", names = [name], templates = {"func_template": "templates/description.vm"}),
        struct(input = "wrapped_rules.bzl", names = [name], templates = {"rule_template": "templates/attributes.vm"}),
    ]

def page(name, out, title, sections, deps):
    """Makes a Markdown file.

    Args:
      name: the target's name.
      out: the file.
      title: its heading.
      sections: results of `text`, `symbols` and `macro_over_rule`, in order.
      deps: the `bzl_library` targets of the files that are described.
    """
    parts = [struct(text = "# {}\n".format(title))] + [part for section in sections for part in section]
    names = ["{}.{}".format(name, index) for index in range(len(parts))]
    for part_name, part in zip(names, parts):
        if hasattr(part, "text"):
            write_file(name = part_name, out = part_name + ".md", content = [part.text])
        else:
            stardoc(name = part_name, out = part_name + ".md", input = part.input, symbol_names = part.names, deps = deps, **(_TEMPLATES | part.templates))
    native.genrule(name = name, srcs = names, outs = [out], cmd = "cat -s $(SRCS) >$@")
