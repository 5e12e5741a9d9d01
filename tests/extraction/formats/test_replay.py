"""A recipe finds the latest row of a file that has grown."""

import pytest

from tests.support.file_shapes import SHAPES


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.name)
def test_periods_are_added(shape):
    later = shape.read(11, shape.taught(7))
    assert (later.status, later.method, later.data) == ("ok", "recipe", shape.expected(11)), later.reason
