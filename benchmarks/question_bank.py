"""A random question among a million, and the review queue as the bank grows a hundredfold, on PostgreSQL."""

from functools import partial
from typing import Any

from benchmarks.report import Ratio, Unavailable, cpu_milliseconds, scratch_database

_CATEGORIES = "(ARRAY['GEO', 'RRSS', 'FOOTBALL', 'CINEMA', 'MUSIC'])[1 + n / 2 % 5]"
_QUEUE = "/admin/questions/question/review/"
_FILTERS: dict[str, dict[str, str]] = {
    "no filter": {},
    "category": {"category": "GEO"},
    "category and type": {"category": "GEO", "type": "NUMERIC"},
}


def measure(scale: float) -> list[Ratio]:
    size = max(10_000, round(1_000_000 * scale))
    with scratch_database():
        from django.db import connection
        from django.test import Client

        from versus.core.models import User

        if connection.vendor != "postgresql":
            raise Unavailable("it needs PostgreSQL")
        client = Client(SERVER_NAME="localhost")
        client.force_login(User.objects.create_user("eva", role="MODERATOR"), "versus.core.roles.RoleBackend")
        pages = {
            "": _QUEUE,
            ", filtered": f"{_QUEUE}?category=GEO&type=BINARY",
            " of revisions": _QUEUE.replace("review", "revisions"),
        }

        _fill(size // 100)
        small = {name: _page_time(client, url) for name, url in pages.items()}
        _fill(size)
        ratios = [
            Ratio(
                f"The review queue{name}, {size:,} questions",
                _page_time(client, url),
                "CPU ms",
                "a hundredth of the size",
                small[name],
                at_most=2,
                note="the whole page, median of 21; 30% of the questions are pending, and 2% have a revision",
            )
            for name, url in pages.items()
        ]
        ratios += [_draws(size, name, filters) for name, filters in _FILTERS.items()]
        return [*ratios, _evenness()]


def _fill(size: int) -> None:
    """70% active and 30% pending, in five categories, half with options. Indexes are built afterwards."""
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute("TRUNCATE questions CASCADE; SET maintenance_work_mem = '256MB'")
        cursor.execute(
            "SELECT indexname, indexdef FROM pg_indexes WHERE tablename IN ('questions', 'question_options')"
            " AND indexname NOT IN (SELECT conname FROM pg_constraint)"
        )
        indexes = cursor.fetchall()
        for name, _ in indexes:
            cursor.execute(f"DROP INDEX {name}")
        cursor.execute(
            "INSERT INTO questions (id, text_hash, text, type, category, status, source_url, correct_value,"
            " unit, tolerance_percent, scraped_at, last_seen_at, run_id)"
            " SELECT gen_random_uuid(), lpad(n::text, 64, '0'),"
            " '¿Cuántos suscriptores tiene Canal ' || n || ' en YouTube?',"
            f" (ARRAY['NUMERIC', 'BINARY'])[1 + n % 2], {_CATEGORIES},"
            " CASE WHEN n / 10 % 10 < 7 THEN 'ACTIVE' ELSE 'PENDING_REVIEW' END, 'http://127.0.0.1/top', n,"
            " 'suscriptores', 5, now() + n * interval '1 ms', now(), md5((n / 1000)::text)::uuid"
            f" FROM generate_series(1, {size}) n"
        )
        cursor.execute(
            "INSERT INTO question_options (id, question_id, text, is_correct, position)"
            " SELECT gen_random_uuid(), id, 'Canal ' || n, n = 0, n"
            " FROM questions, generate_series(0, 1) n WHERE type = 'BINARY' ORDER BY id"
        )
        cursor.execute(
            "INSERT INTO question_revisions (id, question_id, state, item, fingerprint, proposed_at)"
            " SELECT gen_random_uuid(), id, 'PENDING', json_build_object('text', text, 'type', type,"
            " 'category', category, 'correct_value', correct_value + 1, 'unit', unit), '', scraped_at"
            " FROM questions WHERE type = 'NUMERIC' AND correct_value::int % 100 < 4"
        )
        for _, definition in indexes:
            cursor.execute(definition)
        cursor.execute("VACUUM ANALYZE")


def _page_time(client: Any, url: str) -> float:
    assert b"q-card" in client.get(url).content
    return cpu_milliseconds(partial(client.get, url), 21)


def _draws(size: int, name: str, filters: dict[str, str]) -> Ratio:
    from questions import dealing
    from questions.models import Question

    wish = dealing.Wish(filters.get("type", ""), [filters["category"]] if "category" in filters else [])
    assert dealing.deal(1, wish)
    shuffled = Question.objects.filter(status="ACTIVE", **filters).order_by("?")
    return Ratio(
        f"A random question among {size:,}, {name}",
        1000 / cpu_milliseconds(partial(dealing.deal, 1, wish), 1001),
        "draws/CPU s",
        "ORDER BY random()",
        1000 / cpu_milliseconds(shuffled.first, 5),
        at_least=100,
    )


def _evenness() -> Ratio:
    """A question's chance is the share of the ring taken by the WINDOW gaps before its id."""
    from django.db import connection

    from questions.sampling import WINDOW

    with connection.cursor() as cursor:
        cursor.execute("SELECT left(replace(id::text, '-', ''), 12) FROM questions WHERE status = 'ACTIVE'")
        points = sorted(int(digits, 16) for (digits,) in cursor.fetchall())
    chances = [
        (points[n] - points[n - WINDOW]) % 16**12 * len(points) / WINDOW / 16**12 for n in range(len(points))
    ]
    return Ratio(
        f"The likeliest of {len(points):,} active questions",
        max(chances),
        "times an even chance",
        "the least likely",
        min(chances),
        at_most=1.5,
        note="worked out from the stored ids, not sampled",
    )
