"""What a language model is shown of a page."""

import extraction
from tests.extraction.conftest import page, schema, table


def excerpt(body, prompt, **fields):
    return extraction.compress(page(body), prompt, schema=schema(**fields) if fields else None)


def test_the_subject_comes_first_and_then_rows_in_the_pages_order_each_cell_after_its_header():
    body = "<h1>Markets</h1><h2>Grain</h2>" + table("Crop|Price", "Wheat|541", "Oats|301", "Barley|412")
    subject, section, *rows = excerpt(body, "The price of barley.", price="number").splitlines()
    assert (subject, section) == ("# Markets | Example", "## Grain")
    assert rows == sorted(rows, key=lambda row: body.index(row.split()[1]))
    assert rows[-1].startswith("Crop: Barley | Price: 412")


def test_a_sentence_is_not_repeated_for_each_of_its_figures():
    sentence = "At noon the harbour had 14 ships moored, 6 waiting and 3 leaving, said the master's office."
    assert excerpt(f"<p>{sentence}</p>", "How many ships are waiting?") == f"# Example\n{sentence}"


def test_a_long_paragraph_is_cut_between_words():
    filler = "The quay was quiet throughout the morning. " * 40
    lines = excerpt(f"<p>{filler}There are 6 ships waiting. {filler}</p>", "Ships waiting.", n="integer")
    assert "There are 6 ships waiting." in lines and len(lines) < 250
    assert set(lines.splitlines()[-1].split()) <= set(f"{filler} There are 6 ships waiting.".split())


def test_a_small_budget_keeps_the_best_value_rather_than_a_shorter_rival():
    body = "<p>After a long meeting the board set the deposit rate at 4.25%, its chair said.</p><p>Fee: 3</p>"
    text = extraction.compress(page(body), "The deposit rate.", schema=schema(rate="number"), max_chars=40)
    assert text.endswith("4.25%") and len(text) <= 40


def test_a_page_with_no_value_still_has_its_subject():
    assert excerpt("<p>Welcome.</p>", "Get the rate.", rate="number") == "# Example"


def test_a_struck_price_is_marked():
    body = "<h1>Lamp</h1><p><s>$80.00</s> $64.00</p>"
    assert "~~$80.00~~ $64.00" in excerpt(body, "Get the price.", price="number")


def test_a_name_is_found_in_another_script():
    regions = ["Москва", "Томск", "Казань", "Самара", "Пермь", "Омск", "Тула", "Курск", "Сочи", "Уфа"] * 3
    rows = [f"{name}|{100 + at}" for at, name in enumerate(regions)]
    rows[17] = "Новосибирск|264"
    body = table("Город|Случаи", *rows)
    assert "Новосибирск | Случаи: 264" in excerpt(body, "Cases in Novosibirsk.", cases="integer")
