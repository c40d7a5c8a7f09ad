"""Questions, mostly to the tea shop, each far from the thresholds that choose an answer's path."""

# One `generate`, streamed as it comes. With no key, the passage is quoted.
CONFIDENT = "Is shipping free?"
CONFIDENT_ZH = "电热水壶保修多久？"
# `classify`, `grade` and a held draft. With no key, choices are offered.
UNSURE = "Does tea from Australia taste of glass?"
# For the guide. Its FAQ has no such entry, so a model writes the answer.
IN_THE_MANUAL = "What happens to merged cells in a spreadsheet?"
