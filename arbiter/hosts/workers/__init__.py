"""Games in worker processes, so that neither the store nor the console runs in a loop that keeps time."""
