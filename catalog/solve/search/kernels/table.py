"""The transposition table: what is proved of the positions met so far. Threads share it.

A *bucket* is one cache line of two entries. An *entry* is four words:

    header | key_x | key_o | zone

The header's bytes, lowest first, are the node's `wins_within`, `holds_for`, `best_move`,
`vain_effort` and `vain_plies`, then the *work* that the entry saves, and two for `key_kind`.
The whole key is compared, so a collision cannot give a wrong value. An entry is read or written
only by the thread that swapped LOCKED into its header; others pass it by, and nobody waits.
"""

from catalog.solve.compiled import kernel_step, prefetch
from catalog.solve.search.kernels.machine_words import exchange, load, store
from catalog.solve.search.kernels.state import Bitboard, Node, Search

ENTRY_BYTES = 32
BUCKET_BYTES = 2 * ENTRY_BYTES
BUSY_SLOTS = 1 << 12

_KEY_X, _KEY_O, _ZONE = 8, 16, 24
_WINS_WITHIN, _HOLDS_FOR, _BEST_MOVE, _VAIN_EFFORT, _VAIN_PLIES, _WORK, _KIND = range(0, 56, 8)
_BYTE = 255
_LOCKED = -1

# Any large odd numbers with well-mixed bits would do.
_MIX_X, _MIX_O, _MIX_AGAIN = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 0x369DEA0F31A53F85
_LOW_HALF = (1 << 32) - 1


@kernel_step
def hash_of(x: Bitboard, o: Bitboard) -> int:
    mixed = (x ^ ((x >> 32) & _LOW_HALF)) * _MIX_X
    mixed ^= (o ^ ((o >> 32) & _LOW_HALF)) * _MIX_O
    return (mixed ^ ((mixed >> 32) & _LOW_HALF)) * _MIX_AGAIN


@kernel_step
def _bucket(search: Search, key_x: Bitboard, key_o: Bitboard) -> int:
    number = (hash_of(key_x, key_o) >> 32) & (search.bucket_count - 1)
    address: int = search.table + number * BUCKET_BYTES
    return address


@kernel_step
def _has_key(entry: int, header: int, key_x: Bitboard, key_o: Bitboard, kind: int) -> bool:
    differences = (load(entry + _KEY_X) ^ key_x) | (load(entry + _KEY_O) ^ key_o)
    return bool(differences | ((header >> _KIND) ^ kind) == 0)


@kernel_step
def _likely_entry(bucket: int, key_x: Bitboard, key_o: Bitboard, kind: int) -> int:
    """The entry that seems to hold a key, or 0. It takes no lock, so it can be wrong."""
    if _has_key(bucket, load(bucket), key_x, key_o, kind):
        return bucket
    second = bucket + ENTRY_BYTES
    return second if _has_key(second, load(second), key_x, key_o, kind) else 0


@kernel_step
def expect(search: Search, key_x: Bitboard, key_o: Bitboard) -> None:
    """Start to fetch a key's bucket, which will soon be wanted."""
    prefetch(_bucket(search, key_x, key_o))


@kernel_step
def glance(search: Search, key_x: Bitboard, key_o: Bitboard, kind: int) -> tuple[int, int]:
    """A key's `wins_within` and `holds_for`, unlocked: good for ordering moves, not for proof."""
    entry = _likely_entry(_bucket(search, key_x, key_o), key_x, key_o, kind)
    header = load(entry) if entry else 0
    return (header >> _WINS_WITHIN) & _BYTE, (header >> _HOLDS_FOR) & _BYTE


@kernel_step
def recall(search: Search, node: Node) -> None:
    """Fill in what the table knows of the node's key."""
    bucket = _bucket(search, node.key_x, node.key_o)
    entry = _likely_entry(bucket, node.key_x, node.key_o, node.key_kind)
    known = 0
    if entry:
        header = exchange(entry, _LOCKED)
        if header != _LOCKED:
            if _has_key(entry, header, node.key_x, node.key_o, node.key_kind):
                known = header
                node.known_zone = load(entry + _ZONE)
            store(entry, header)
    node.wins_within = (known >> _WINS_WITHIN) & _BYTE
    node.holds_for = (known >> _HOLDS_FOR) & _BYTE
    node.best_move = (known >> _BEST_MOVE) & _BYTE
    node.vain_effort = (known >> _VAIN_EFFORT) & _BYTE
    node.vain_plies = (known >> _VAIN_PLIES) & _BYTE


@kernel_step
def remember(search: Search, node: Node, work: int) -> None:
    """Write what the node knows of its key. `work` is the logarithm of the nodes that it took."""
    header = (
        (node.wins_within << _WINS_WITHIN)
        | (node.holds_for << _HOLDS_FOR)
        | (node.best_move << _BEST_MOVE)
        | (node.vain_effort << _VAIN_EFFORT)
        | (node.vain_plies << _VAIN_PLIES)
        | (work << _WORK)
        | (node.key_kind << _KIND)
    )
    _write(search, header, node.key_x, node.key_o, node.known_zone)


@kernel_step
def _write(search: Search, header: int, key_x: Bitboard, key_o: Bitboard, zone: Bitboard) -> None:
    """Replace the key's own entry, or else the one of its bucket that saves less work."""
    bucket = _bucket(search, key_x, key_o)
    entry = _likely_entry(bucket, key_x, key_o, header >> _KIND)
    if not entry:
        first_work = (load(bucket) >> _WORK) & _BYTE
        second_work = (load(bucket + ENTRY_BYTES) >> _WORK) & _BYTE
        entry = bucket if first_work <= second_work else bucket + ENTRY_BYTES
    if exchange(entry, _LOCKED) != _LOCKED:
        store(entry + _KEY_X, key_x)
        store(entry + _KEY_O, key_o)
        store(entry + _ZONE, zone)
        store(entry, header)


@kernel_step
def copy_entries(search: Search, old_table: int, old_bucket_count: int) -> None:
    """Bring the entries of a smaller table into the search's own."""
    for number in range(2 * old_bucket_count):
        entry = old_table + number * ENTRY_BYTES
        header = exchange(entry, _LOCKED)
        if header != _LOCKED:
            key_x, key_o, zone = load(entry + _KEY_X), load(entry + _KEY_O), load(entry + _ZONE)
            store(entry, header)
            if header:
                _write(search, header, key_x, key_o, zone)


@kernel_step
def busy_slot(search: Search, x: Bitboard, o: Bitboard) -> tuple[int, int]:
    """Where a thread notes that it is searching a position, and the word that it puts there.

    The notes only change the order of moves, so a collision is harmless.
    """
    word = hash_of(x, o)
    return search.busy_list + 8 * ((word >> 32) & (BUSY_SLOTS - 1)), word
