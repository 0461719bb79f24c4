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
