# What the templates of earlier releases could use and today's cannot, with what to use instead.
# An error in a project's own template quotes the replacement.

# Templates, by their path under templates/.
templates: {}

# Names, macros and members, as a template spells them: `rate_format`, `m.outcome`, `.borderline`.
names:
  rate_format: Use `rate`.
  is_own: Remove the test, since a template that is running is the one in use.

# The first argument of `draw`.
figures: {}
