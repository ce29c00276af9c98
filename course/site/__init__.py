"""`course site`: the course as static files. `build` is the order of things.

downloads   what comes through pip and npm, by the pins in pins/
runtime     Python for the browser, and the course's own packages
bytecode    that Python's imports, compiled ahead by warm_up
lite        JupyterLite, which is the notebook's screen
examples    the examples' real outputs
pages       the front page and the reading pages, from templates/
licences    third parties' terms
static/     what runs in the page
"""
