"""The routes of the API, one module for each subject. Each module lists its own in `routes`."""
