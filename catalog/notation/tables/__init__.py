"""Users' files of boards or of games.

A *format* cuts a file into rows (`formats`). The first rows, the *sample*, show where the header
and the board are (`sniffing`) and what other columns say of a position (`context`). All the rows
decide how cells are coded (`codings`). By that `plan` the file is read a batch at a time (`table`).
"""
