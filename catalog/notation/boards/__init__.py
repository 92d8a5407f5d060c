"""One board as a person, a program or a language model writes it.

Reading has three steps. A reader cuts the input into rows of *cells* (`layouts`, `lists`), each
cell becomes a *mark*, X, O or empty (`marks`, `planes`), and the rows fill a board (`shape`).
"""

from catalog.notation.boards.reading import MAX_BOARD_CHARACTERS, read_board
from catalog.notation.boards.written import Written

__all__ = ["MAX_BOARD_CHARACTERS", "Written", "read_board"]
