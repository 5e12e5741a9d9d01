import ast
import re
import tomllib
from pathlib import Path

import pytest

from versus.core.reasons import HOLE, LOCALES, translate

SPANISH = tomllib.loads((LOCALES / "es" / "reasons.toml").read_text("utf-8"))


@pytest.mark.parametrize(
    ("english", "spanish"),
    [
        (
            "usd: it may be '17.8' (USD · Rate. It is struck out; or not), or absent; "
            "eur: it is not on the page",
            "usd: puede ser '17.8' (USD · Rate. It is struck out; or not), o no estar en la página; "
            "eur: no está en la página",
        ),
        (
            "price: the row was `the row was x and is now y` and is now `Kettle`.",
            "price: la fila era `the row was x and is now y` y ahora es `Kettle`.",
        ),
        (
            "The last good file stays. usd is 20.5, above the maximum of 19. Something new. "
            "The job is paused.",
            "Se conserva el último archivo bueno. usd es 20.5, por encima del máximo de 19. Something new. "
            "La tarea está en pausa.",
        ),
        (
            "fee: '9.776' may be 9776 or 9.776: no other number and no language shows the decimal separator; "
            "set a locale",
            "fee: '9.776' puede ser 9776 o 9.776: ningún otro número ni idioma indica el separador decimal; "
            "indica una configuración regional",
        ),
        (
            'usd went from nothing to 18.2, above 18.\nrows, added: "It was interrupted", 5\nhttp://a.example/x',
            'usd pasó de nada a 18.2, por encima de 18.\nrows, nueva: "It was interrupted", 5\nhttp://a.example/x',
        ),
        ("job test: held", "tarea test: lectura retenida"),
    ],
)
def test_each_clause_is_translated_and_a_quotation_is_not(english, spanish):
    assert (translate(english, "es"), translate(english, "en")) == (spanish, english)


def test_every_entry_gives_its_own_translation():
    for english, spanish in SPANISH.items():
        holes = [f"v{number}" for number in range(len(HOLE.findall(english)))]
        filling = iter(holes)
        said = HOLE.sub(lambda _, filling=filling: next(filling), english)
        assert spanish.replace("{{date}}", "").count("{") == len(holes), english
        assert translate(f"{said}.", "es") == f"{spanish.format(*holes)}."


def test_the_code_still_says_what_is_translated():
    """After rewording a reason, reword its entry in reasons.toml."""
    root = Path(__file__).parents[3]
    files = [
        path for package in ("extraction", "scheduling", "versus") for path in (root / package).rglob("*.py")
    ]
    nodes = (node for path in files for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    said = " ".join(
        node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    phrases = {phrase for english in SPANISH for phrase in re.findall(r"[\w']+(?: [\w']+){3,}", english)}
    # These are put together from a choice of words.
    composed = (
        "not given",
        "it used to be",
        "has a decimal",
        "larger than the limit",
        "is in units",
        "it may be",
    )
    assert [one for one in phrases if one not in said and not any(part in one for part in composed)] == []
