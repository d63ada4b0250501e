"""What every other folder uses: errors, settings, kernels, tasks and the cache."""
