"""The compiled half of the search. It answers one kind of question, about one position:

    Can the *attacker* force a win within so many plies?

The other player is the *defender*. `proof` walks the tree of moves and asks a module of *tactics*
about each node: `placing`, `falling` or `general`. `state` lays out the memory that they share.
"""
