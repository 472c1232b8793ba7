"""The browser edition: the same lessons on JupyterLite, as static files.

`build` makes it, with `downloads`, `python` and `lessons`. `kernel` and `files` run in the browser.
"""
