"""Runs part of a test in a forked process."""

import multiprocessing
import os
from contextlib import contextmanager

import pytest

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")


@contextmanager
def forked(function, *arguments):
    """The child runs beside the block, and must end well."""
    child = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    child.start()
    try:
        yield
        child.join(60)
        assert child.exitcode == 0
    finally:
        child.kill()


def in_child(function, *arguments):
    with forked(function, *arguments):
        pass
