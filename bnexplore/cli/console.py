"""The terminal. Results go to standard output; notes, progress and errors to standard error."""

from rich.console import Console

# Users' text stays text: no markup or emoji codes.
output = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
errors = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)
