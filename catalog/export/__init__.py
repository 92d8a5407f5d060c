"""Datasets and pictures.

An export goes through three folders in turn: `choosing` picks the positions, `rows` makes them
into columns, and `files` writes those. `exports` is the way in. `pictures` stands apart.
"""
