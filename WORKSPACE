# Empty: users of WORKSPACE mode call rules/repositories.bzl from their own file.
