"""A run of training goes on from where the last one stopped."""

import os
from functools import partial

import click
import pytest

from training.cache import Cache


def test_only_the_work_that_failed_is_done_again(tmp_path):
    cache = Cache(tmp_path, processes=2)
    with pytest.raises(click.ClickException, match="run again"):
        cache.all_kept({"a": lambda: "first", "b": partial(os._exit, 9), "c": lambda: "first"})
    assert cache.all_kept(dict.fromkeys("abc", lambda: "second")) == ["first", "second", "first"]
