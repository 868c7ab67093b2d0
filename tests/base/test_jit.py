"""Compiled loops run where Numba has nowhere to keep its cache."""

from numba.core import caching

from fstlearn.base.jit import compiled, is_loaded


def test_a_loop_compiles_with_no_writable_folder(monkeypatch):
    def read_only(_):
        raise PermissionError

    def triangular(count):
        return sum(range(count + 1))

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", read_only)
    assert not is_loaded(triangular)
    assert compiled(triangular)(4) == 10
    assert compiled(triangular).signatures and is_loaded(triangular)
