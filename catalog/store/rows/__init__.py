"""The row store: a row for each position, value and edge, for SQL to query.

A *layer* is the stored positions of one ply, in the order of their keys, which is also the order
of their ids. Scheme rows-2 keeps each layer a second time in checksummed chunks, and answers from
those. Scheme rows-1, from format 0001, has only the rows.
"""
