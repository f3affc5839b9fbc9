"""The routes of the API, one module for each subject.

To add a route, write its handler in the module of its subject and list it in that module's `routes`. A new module's
routes are passed to `build_app` in `serve.py`, and in `watch.py` too if they only read.
"""
