"""The variants of one catalogue file: naming them, and finding them solved."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from shlex import quote

from sqlalchemy import select

from catalog.rules.game import game_of
from catalog.rules.spec import RulesFile, parse_spec, rules_from_json, stored_options
from catalog.rules.variant import PRESETS, Rules
from catalog.store import schema
from catalog.store.database import Database
from catalog.store.rows.reader import RowTable
from catalog.store.table import StoredTable, build_command
from catalog.support.errors import (
    InputError,
    LimitError,
    NotBuiltError,
    StorageError,
    quoted,
    unknown,
)

Spec = str | os.PathLike[str]

_INSTANT_BUILD_SECONDS = 2


class Tablebases:
    """With `files` off, a spec can never make it read a file."""

    def __init__(self, database: Database, files: bool = True) -> None:
        self.database = database
        self._files = files
        self._open: dict[str, StoredTable] = {}
        self._sources: dict[Rules, str] = {}

    def close(self) -> None:
        self._open.clear()
        self.database.close()

    def rules(self, spec: Spec) -> Rules:
        """The rules that a spec names. A rules file is read afresh each time."""
        if isinstance(spec, os.PathLike):
            spec = os.fspath(spec)
        if isinstance(spec, str) and len(spec) < 200 and (built_in := _built_in(spec)):
            return built_in
        parts: str | list[str] = spec
        if self._files and isinstance(spec, str) and ".toml" in spec.lower():
            from catalog.notation.rules_file import split_spec

            parts = split_spec(spec)
        rules = parse_spec(parts, self._find_file)
        if ".toml" in spec.lower():
            self._sources[rules] = spec
        return rules

    def built(self) -> list[Rules]:
        """The rules of every built variant, oldest first."""
        return [rules for rules, state in self._stored() if state == schema.BUILT]

    def unfinished(self) -> list[Rules]:
        """The variants whose packed build is running, or stopped and ready to resume."""
        names = {name for name, state, storage in self.states() if is_resumable(state, storage)}
        return [rules for rules, _ in self._stored() if rules.name in names]

    def find(self, rules: Rules) -> StoredTable | None:
        if not self.database.exists():
            return None
        rows = self.database.rows(
            "SELECT id, storage, options FROM stored_variants WHERE name = ? AND state = 'built'",
            [rules.name],
        )
        solved = self._open.get(rules.name)
        if not rows:
            self._open.pop(rules.name, None)
            return None
        build_id, storage, options = rows[0]
        held = solved and (solved.build_id, solved.stamp, solved.rules)
        if not solved or held != (build_id, self.database.stamp, rules):
            if options != rules.to_json():
                raise StorageError(
                    f"{rules.name} is stored with other rules. Build it again with --force."
                )
            if storage == "packed":
                from catalog.store.packed.reader import PackedTable

                solved = PackedTable(self.database, build_id, rules)
            else:
                solved = RowTable(self.database, build_id, rules)
            self._open[rules.name] = solved
        return solved

    def fresh(self, rules: Rules) -> StoredTable:
        """The built variant, with nothing cached from earlier reads."""
        self._open.pop(rules.name, None)
        if solved := self.find(rules):
            return solved
        raise self.not_built(rules, f"Run: {self._command(rules)}")

    def solved(self, rules: Rules) -> StoredTable:
        """The solved variant, built on the spot if that takes only a moment."""
        if solved := self.find(rules):
            return solved
        if self.database.read_only:
            raise self.not_built(rules, f"Run: {self._command(rules)}")
        from catalog.store.building import SHORT_PATIENCE, build
        from catalog.store.sizing import plan_build

        try:
            plan = plan_build(game_of(rules))
        except LimitError as error:
            raise self.not_built(rules, " ".join(str(error).splitlines())) from None
        if plan.seconds > _INSTANT_BUILD_SECONDS or plan.storage == "packed":
            raise self.not_built(rules, f"Run: {self._command(rules)}   ({plan.cost})")
        build(self, [rules], patience=SHORT_PATIENCE)
        return self.solved(rules)

    def states(self) -> Sequence[tuple[str, str, str]]:
        """The name, state and store of every build, readable even if its rules are not."""
        if not self.database.exists():
            return []
        return self.database.rows("SELECT name, state, storage FROM stored_variants")

    def _stored(self) -> list[tuple[Rules, str]]:
        if not self.database.exists():
            return []
        table = schema.variants
        query = select(table.c.options, table.c.stem, table.c.state).order_by(table.c.id)
        rows = self.database.rows(query)
        try:
            return [(_stored_rules(options, stem), state) for options, stem, state in rows]
        except (InputError, ValueError, TypeError, AttributeError):
            raise self.database.damaged("a variant's rules are unreadable") from None

    def _find_file(self, part: str) -> RulesFile | None:
        if part.lower().endswith(".toml"):
            if not self._files:
                raise InputError("Rules files cannot be named here. Use the variant's built name.")
            from catalog.notation.rules_file import read_rules_file

            return read_rules_file(part)
        from difflib import get_close_matches

        stored = [rules for rules, state in self._stored() if state != schema.DROPPED]
        matches = {
            rules.name: rules for rules in stored if rules.stem and part in (rules.stem, rules.name)
        }
        if len(matches) > 1:
            raise InputError(f"{quoted(part)} may be {' or '.join(matches)}. Use the full name.")
        for rules in matches.values():
            return RulesFile(rules.stem or part, stored_options(rules.to_json()))
        if near := get_close_matches(part, {rules.stem for rules in stored if rules.stem}, 1, 0.8):
            raise unknown("variant", part, [*near, *PRESETS])
        if "@" in part:
            raise NotBuiltError(f"{quoted(part)} is not built. Run ttt build on its rules file.")
        return None

    def _command(self, rules: Rules) -> str:
        source = self._sources.get(rules)
        return f"ttt build {quote(source)}" if source else build_command(rules)

    def not_built(self, rules: Rules, remedy: str) -> NotBuiltError:
        alike = [other.name for other in self.built() if other.size == rules.size]
        others = f" Built at this size, for -v: {' or '.join(alike)}." if alike else ""
        begun = " Its build is unfinished, and will resume." if rules in self.unfinished() else ""
        return NotBuiltError(f"{rules.name} is not built.{begun}{others}\n{remedy}")


def is_resumable(state: str, storage: str) -> bool:
    return (state, storage) == (schema.BUILDING, "packed")


_stored_rules = lru_cache(maxsize=256)(rules_from_json)


@lru_cache(maxsize=256)
def _built_in(spec: str) -> Rules | None:
    """The rules of a spec that names no file, which are the same every time."""
    with suppress(InputError):
        return parse_spec(spec)
    return None
