"""The posterior by Markov chain Monte Carlo: `sampling` runs `tempered` or `untempered` chains of the moves here."""
