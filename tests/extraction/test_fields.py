"""From a prompt or a schema to fields."""

import pytest

from extraction.query.infer_schema import infer_fields
from extraction.schema import SchemaError, check_schema, fields_of, schema_of
from tests.extraction.conftest import schema


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Extrae las tasas oficiales de venta del Dólar (USD) y Euro (EUR)...", "usd:number eur:number"),
        (
            "Compra y venta del dólar y del euro",
            "usd_compra:number usd_venta:number eur_compra:number eur_venta:number",
        ),
        ("Get the title, the price and the release date.", "title:string price:number release_date:date"),
        (
            "Find the Acme X2 and tell me its weight and whether it is in stock",
            "weight:number in_stock:boolean",
        ),
        ("Le nombre de pages et l'auteur", "nombre_pages:number auteur:string"),
        ("Price, in dollars, and price", "price:number price_2:number"),
        ("List every team with its points", "team:array"),
        ("From this notice, get the price and the date, nothing else.", "price:number date:date"),
        ('For "Ames, Inc. v. Lee", get the decision date.', "decision_date:date"),
        ("Who is the author? How much is it?", "author:string value:any"),
    ],
)
def test_a_prompt_names_its_fields(prompt, expected):
    assert " ".join(f"{field.name}:{field.kind}" for field in infer_fields(prompt)) == expected


@pytest.mark.parametrize("prompt", ["", " ... ", "Extract the"])
def test_a_prompt_that_asks_for_nothing_is_refused(prompt):
    with pytest.raises(SchemaError, match="does not say what"):
        infer_fields(prompt)


@pytest.mark.parametrize(
    ("bad", "why"),
    [
        ([], "expected an object"),
        ({"type": "object"}, "at least one field"),
        ({"type": "array", "items": {}}, "put the list under a key"),
        ({"properties": {"a": "number"}}, 'field "a"'),
        (schema(a="float"), "not 'float'"),
        (schema(a={"$ref": "https://example.com/a"}), "not in this schema"),
        (schema(a={"$ref": "#"}), "nested more than"),
        (schema(a={"items": {"items": {}}}), "list inside a list"),
        (schema(a={"type": "number", "minimum": "1"}), "minimum"),
        (schema(a={"type": "string", "pattern": "("}), "regular expression"),
    ],
)
def test_a_bad_schema_is_refused_with_its_place(bad, why):
    with pytest.raises(SchemaError, match=why):
        check_schema(bad)


def test_a_nullable_field_is_not_required_and_fields_survive_a_round_trip():
    optional = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    fields = fields_of(
        {**schema(a=optional, b={"type": ["number", "null"]}, c="date"), "required": ["a", "b", "c"]}
    )
    assert schema_of(fields) == {**schema(a="integer", b="number", c="date"), "required": ["c"]}
