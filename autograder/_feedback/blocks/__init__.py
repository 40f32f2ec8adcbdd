"""A report as a list of blocks, which text.py draws for a terminal and markup.py for a page.

A hand-out carries this package, so it needs no template library.
"""
