"""The variants of one catalogue file: naming, finding, building and dropping them."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from shlex import quote

from sqlalchemy import Connection, select

from catalog.errors import (
    InputError,
    LimitError,
    NotBuiltError,
    StorageError,
    one_of,
    quoted,
    require_extra,
    unknown,
)
from catalog.progress import Progress, silent
from catalog.rules.game import game_of
from catalog.rules.spec import RulesFile, parse_spec, rules_from_json
from catalog.rules.variant import PRESETS, Rules
from catalog.store import schema
from catalog.store.database import Database
from catalog.store.rows import RowVariant
from catalog.store.solved import SolvedVariant, build_command

Spec = str | os.PathLike[str]

_INSTANT_BUILD_SECONDS = 2
_BUILD_PATIENCE, _LOOKUP_PATIENCE = 120, 20


class Shelf:
    """With `files` off, a spec can never make it read a file."""

    def __init__(self, database: Database, files: bool = True) -> None:
        self.database = database
        self._files = files
        self._open: dict[str, SolvedVariant] = {}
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
        names = {name for name, state, storage in self._states() if _resumable(state, storage)}
        return [rules for rules, _ in self._stored() if rules.name in names]

    def find(self, rules: Rules) -> SolvedVariant | None:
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
                from catalog.store.packed import PackedVariant

                solved = PackedVariant(self.database, build_id, rules)
            else:
                solved = RowVariant(self.database, build_id, rules)
            self._open[rules.name] = solved
        return solved

    def fresh(self, rules: Rules) -> SolvedVariant:
        """The built variant, with nothing cached from earlier reads."""
        self._open.pop(rules.name, None)
        if solved := self.find(rules):
            return solved
        raise self._not_built(rules, f"Run: {self._command(rules)}")

    def solved(self, rules: Rules) -> SolvedVariant:
        """The solved variant, built on the spot if that takes only a moment."""
        if solved := self.find(rules):
            return solved
        if self.database.read_only:
            raise self._not_built(rules, f"Run: {self._command(rules)}")
        from catalog.store.sizing import plan_build

        try:
            plan = plan_build(game_of(rules))
        except LimitError as error:
            raise self._not_built(rules, " ".join(str(error).splitlines())) from None
        if plan.seconds > _INSTANT_BUILD_SECONDS or plan.storage == "packed":
            raise self._not_built(rules, f"Run: {self._command(rules)}   ({plan.cost})")
        self.build([rules], patience=_LOOKUP_PATIENCE)
        return self.solved(rules)

    def build(
        self,
        variants: list[Rules],
        storage: str | None = None,
        force: bool = False,
        progress: Progress = silent,
        patience: float = _BUILD_PATIENCE,
    ) -> None:
        """Build those that are missing. All are sized before the first is started."""
        from catalog.store import builds
        from catalog.store.sizing import STORAGES, check_room, plan_build

        storage = storage and one_of("storage", storage, STORAGES)

        def wanted(rules: Rules) -> bool:
            solved = None if force else self.find(rules)
            return not solved or storage not in (None, solved.storage)

        plans = {r: plan_build(game_of(r), storage) for r in dict.fromkeys(variants) if wanted(r)}
        for rules, plan in plans.items():
            check_room(rules, plan, self.database.path, self._reusable_disk())
            if plan.storage == "packed":
                require_extra("big", f"Building {rules.name}", "numba")
        if not plans:
            self._tidy()
            return
        total, done = sum(plan.seconds for plan in plans.values()), 0.0
        with self.database.writing(patience, progress) as connection:
            builds.sweep(connection)
            for rules, plan in plans.items():

                def report(
                    stage: str,
                    part: float,
                    name: str = rules.name,
                    before: float = done,
                    size: float = plan.seconds,
                ) -> None:
                    progress(f"{name}: {stage}", (before + part * size) / total)

                # Another writer may have built it while this one waited.
                if wanted(rules):
                    self._build(connection, rules, plan.storage, plan.positions, report)
                done += plan.seconds
            builds.shrink(connection)

    def drop(self, variants: list[Rules]) -> list[str]:
        """Remove variants, or what stopped builds of them left, and give the space back."""
        from catalog.store import builds

        if not variants:
            raise InputError("Name the variant to drop, as in: ttt drop 4x4")
        stored = {name for name, _, _ in self._states()}
        for rules in variants:
            if rules.name not in stored:
                raise self._not_built(rules, "Nothing was dropped.")
        names = list(dict.fromkeys(rules.name for rules in variants))
        with self.database.writing(_LOOKUP_PATIENCE) as connection:
            builds.retire(connection, names)
            builds.sweep(connection)
            builds.shrink(connection)
        return names

    def _build(
        self, connection: Connection, rules: Rules, storage: str, size: float, progress: Progress
    ) -> None:
        from sqlalchemy.exc import DBAPIError

        from catalog.store import builds

        try:
            if storage == "packed":
                from catalog.store.packed_build import build_packed

                build_id = build_packed(connection, self.database, game_of(rules), progress)
            else:
                from catalog.store.rows_build import build_rows

                build_id = build_rows(connection, game_of(rules), size, progress)
            builds.publish(connection, build_id, rules.name)
        except MemoryError:
            raise LimitError(
                f"{rules.name} ran out of memory. Built variants are unchanged."
            ) from None
        except DBAPIError:
            # Most likely the disk is full, so do not leave the dead rows to the next build.
            with suppress(Exception):
                connection.rollback()
                builds.sweep(connection)
                builds.shrink(connection)
            raise
        builds.sweep(connection)

    def _tidy(self) -> None:
        """Sweep up after a dead build, if there was one and nobody is writing."""
        from catalog.store import builds

        dead = any(
            state != schema.BUILT and not _resumable(state, storage)
            for _, state, storage in self._states()
        )
        if dead or self.database.has_leftovers():
            with suppress(StorageError), self.database.writing(patience=0) as connection:
                builds.sweep(connection)
                builds.shrink(connection)

    def _reusable_disk(self) -> int:
        """The part of the file that the next build may sweep or resume, at most."""
        if all(state == schema.BUILT for _, state, _ in self._states()):
            return 0
        return self.database.path.stat().st_size

    def _states(self) -> Sequence[tuple[str, str, str]]:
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
            return RulesFile(rules.stem or part, json.loads(rules.to_json()))
        if near := get_close_matches(part, {rules.stem for rules in stored if rules.stem}, 1, 0.8):
            raise unknown("variant", part, [*near, *PRESETS])
        if "@" in part:
            raise NotBuiltError(f"{quoted(part)} is not built. Run ttt build on its rules file.")
        return None

    def _command(self, rules: Rules) -> str:
        source = self._sources.get(rules)
        return f"ttt build {quote(source)}" if source else build_command(rules)

    def _not_built(self, rules: Rules, remedy: str) -> NotBuiltError:
        alike = [other.name for other in self.built() if other.size == rules.size]
        others = f" Built at this size, for -v: {' or '.join(alike)}." if alike else ""
        begun = " Its build is unfinished, and will resume." if rules in self.unfinished() else ""
        return NotBuiltError(f"{rules.name} is not built.{begun}{others}\n{remedy}")


def _resumable(state: str, storage: str) -> bool:
    return (state, storage) == (schema.BUILDING, "packed")


_stored_rules = lru_cache(maxsize=256)(rules_from_json)


@lru_cache(maxsize=256)
def _built_in(spec: str) -> Rules | None:
    """The rules of a spec that names no file, which are the same every time."""
    with suppress(InputError):
        return parse_spec(spec)
    return None
