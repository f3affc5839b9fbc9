"""The HTTP API and the web page. Each route is in `routes/`."""
