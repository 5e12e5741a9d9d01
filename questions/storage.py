"""The few things that are done past the ORM, for speed or exclusion, on PostgreSQL and on SQLite."""

import hashlib
import os
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, OperationalError, connection, connections, transaction

_WRITE_LOCK = 0x7665727375730001  # "versus", 1: a PostgreSQL advisory lock.
_SQLITE_PARAMETERS = 900
_TURN_SECONDS = 0.1
_PAUSE_SECONDS = 0.12
_VERSION_4 = bytes(byte & 0x0F | 0x40 for byte in range(256))
_VARIANT = bytes(byte & 0x3F | 0x80 for byte in range(256))


class _Turn(threading.local):
    held = 0.0  # For how long this thread has kept SQLite's one lock since its last pause.
    left_at = 0.0
    cursor: Any = None  # The players', while this thread has it.


_turn = _Turn()
_PLAYERS_TURN = threading.Lock()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction in which nobody else changes questions.

    Writers take turns, a batch each. What one reads stays true until it commits, so counts are
    exact and two writers cannot deadlock. SQLite's IMMEDIATE transactions already work that way.
    """
    if connection.vendor == "postgresql" or connection.in_atomic_block:
        with _locked(_WRITE_LOCK):
            yield
        return
    # SQLite has no queue: whoever waits tries again ten times a second, and would never find a gap.
    idle = time.monotonic() - _turn.left_at
    if idle >= _PAUSE_SECONDS or _turn.held >= _TURN_SECONDS:
        time.sleep(max(_PAUSE_SECONDS - idle, 0))
        _turn.held = 0
    start = time.monotonic()
    try:
        with transaction.atomic():
            yield
    finally:
        _turn.left_at = time.monotonic()
        _turn.held += _turn.left_at - start


def exclusive(name: str) -> AbstractContextManager[None]:
    """A transaction that waits only for others of this name, as far as the database allows."""
    return _locked(int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True))


@contextmanager
def _locked(key: int) -> Iterator[None]:
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [key])
        yield


@contextmanager
def playing() -> Iterator[None]:
    """For a player's short calls of `query`, whose writes a power cut may lose.

    On SQLite, threads take turns at one connection that does not wait for the disk. With one each, every
    write would empty the others' caches, and writers that met would sleep before they tried again.
    """
    own = connections[DEFAULT_DB_ALIAS]
    if own.vendor != "sqlite" or own.in_atomic_block:
        yield
        return
    if not _PLAYERS_TURN.acquire(timeout=own.settings_dict["OPTIONS"]["timeout"]):
        raise OperationalError("database is locked")
    try:
        _turn.cursor = _players_cursor()
        with own.wrap_database_errors:
            yield
    finally:
        _turn.cursor = None
        _PLAYERS_TURN.release()


@cache
def _players_cursor() -> Any:
    shared = connections.create_connection(DEFAULT_DB_ALIAS)
    shared.ensure_connection()
    return shared.create_cursor().execute("PRAGMA synchronous = NORMAL")


def query(sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[tuple[Any, ...]]:
    if _turn.cursor:
        return _turn.cursor.execute(sql, parameters).fetchall()
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall()) if cursor.description else []


def for_each(sql: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)


def insert(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert rows of plain values (UUIDs in hexadecimal, times from `timestamp`); by COPY on PostgreSQL."""
    names = ", ".join(map(connection.ops.quote_name, columns))
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({marks(columns)})", list(rows))


def for_keys(sql: str, keys: Sequence[str], *first: Any) -> list[tuple[Any, ...]]:
    """Run `sql` and give its rows. `{ids}` or `{hashes}` in it stands for "is one of these keys"."""
    rows: list[tuple[Any, ...]] = []
    with connection.cursor() as cursor:
        for condition, parameters in _memberships(keys):
            cursor.execute(
                sql.format(ids=condition.format("uuid"), hashes=condition.format("text")),
                [*first, *parameters],
            )
            rows += cursor.fetchall() if cursor.description else []
    return rows


def timestamp(moment: datetime) -> str:
    """A time as Django stores it in SQLite, and as its connections to PostgreSQL read it: in UTC."""
    return str(moment.astimezone(UTC).replace(tzinfo=None))


def hex_id(pk: UUID | str) -> str:
    """An id as a raw query gave it, on either database."""
    return pk if isinstance(pk, str) else pk.hex


def uuid(pk: UUID | str) -> UUID:
    return UUID(pk) if isinstance(pk, str) else pk


def marks(values: Collection[Any]) -> str:
    return ", ".join(["%s"] * len(values))


def random_ids(count: int) -> list[str]:
    """Version 4 UUIDs in hexadecimal, many at a time."""
    raw = bytearray(os.urandom(16 * count))
    raw[6::16] = raw[6::16].translate(_VERSION_4)
    raw[8::16] = raw[8::16].translate(_VARIANT)
    return raw.hex(" ", 16).split()


def _memberships(keys: Sequence[str]) -> Iterator[tuple[str, Sequence[str]]]:
    if connection.vendor != "postgresql":
        for start in range(0, len(keys), _SQLITE_PARAMETERS):
            part = keys[start : start + _SQLITE_PARAMETERS]
            yield f"IN ({marks(part)})", part
    elif keys:
        # Behind a subquery, the planner neither weighs each key nor gives up the index for a scan.
        yield "= ANY((SELECT string_to_array(%s, ',')::{0}[])::{0}[])", [",".join(keys)]
