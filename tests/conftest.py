from hypothesis import settings

# Seeded, and with no deadline, since the first example may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
