"""The short names and the signs of currencies, from `data/currencies.toml`."""

from functools import cache

from extraction.text.page_words import data_file


@cache
def short_names() -> dict[tuple[str, ...], str]:
    """The code of each currency, by the words of its names and of their plurals."""
    return {
        tuple(f"{name}{ending}".split("_")): code
        for code, names in data_file("currencies")["names"].items()
        for name in names.split()
        for ending in ("", "s", "es")
    }


@cache
def codes_by_word() -> dict[str, str]:
    """The same for each sign, and for each single word that can be nothing else."""
    table = data_file("currencies")
    words = {name[0]: code for name, code in short_names().items() if len(name) == 1}
    words |= {sign: code for code, signs in table["signs"].items() for sign in signs.split()}
    return {word: code for word, code in words.items() if word not in table["other_words"].split()}
