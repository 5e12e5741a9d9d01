"""First readings of made-up files in publishers' shapes: `python -m benchmarks.file_shapes [NAME]`."""

from collections import Counter

import click

from tests.support.file_shapes import SHAPES

PERIODS = 7


@click.command()
@click.argument("names", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    count: Counter[str] = Counter()
    for shape in (shape for shape in SHAPES if not names or shape.name in names):
        expected, result = shape.expected(PERIODS), shape.read(PERIODS)
        right = sum(result.data.get(name) == value for name, value in expected.items())
        is_ok, is_wrong = result.status == "ok", right < len(expected)
        count.update(files=1, fields=len(expected), right=right, published=is_ok, wrongly=is_ok and is_wrong)
        if is_wrong:
            click.echo(f"{shape.name}: {result.status}, {result.data} for {expected}. {result.reason}")
    click.echo(", ".join(f"{name} {int(number)}" for name, number in count.items()))


if __name__ == "__main__":
    main()
