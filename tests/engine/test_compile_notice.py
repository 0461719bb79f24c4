import numba
import pytest
from numba.core import event

from gazeway.engine import simulation
from gazeway.engine.compile_notice import NOTICE, announce_compiling


def double(x):
    return 2 * x


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing compiles")
def test_the_notice_comes_once_and_not_from_the_cache(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    for expected in (f"{NOTICE}\n", ""):
        compiled = numba.njit(cache=True)(double)
        announce_compiling(compiled)
        assert (compiled(1), compiled(2), numba.njit(double)(3)) == (2, 4, 6)
        assert capsys.readouterr() == ("", expected)


def test_the_engine_has_the_notice(capsys):
    with event.trigger_event("numba:compile", data={"dispatcher": simulation.advance}):
        assert capsys.readouterr().err == f"{NOTICE}\n"


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing compiles")
def test_of_workers_that_compile_at_once_one_says_so(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("multiprocessing.parent_process", lambda: "a parent")
    first, second = (numba.njit(cache=True)(double) for _ in range(2))
    announce_compiling(first)
    announce_compiling(second)
    with event.trigger_event("numba:compile", data={"dispatcher": first}):
        assert second(1) == 2
    assert capsys.readouterr().err == f"{NOTICE}\n"
    assert second(1.5) == 3
    assert capsys.readouterr().err == f"{NOTICE}\n"
