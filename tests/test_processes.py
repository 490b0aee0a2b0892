"""Threads, processes, pickles, the cache and Ctrl-C."""

import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from points import manifold

import symgeo as sg
from symgeo.runtime import threads

P, Q = np.random.default_rng(0).uniform(0.5, 10, (2, 200_000, 2))
KL = "import symgeo as sg; print(sg.load('gamma').kl([2, 1], [3, 0.5]))"
VALUE = pytest.approx(1.3498043871413135)
STORED = Path(__file__).with_name("stored")


def start(code, cache, **options):
    environment = {**os.environ, "SYMGEO_CACHE": str(cache)}
    command = [sys.executable, "-c", code]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True, **options)


def run(code, cache, **options):
    process = start(code, cache, **options)
    output = process.communicate()[0]
    assert process.returncode == 0
    return output


def test_the_thread_count_changes_no_bit():
    gamma, before, results = manifold("gamma"), sg.get_num_threads(), []
    try:
        for count in (1, 2, 5):
            sg.set_num_threads(count)
            results.append(np.concatenate([gamma.kl(P, Q), gamma.fisher_rao(P[:500], Q[:500])]))
    finally:
        sg.set_num_threads(before)
    assert all(np.array_equal(results[0], other) for other in results)
    with pytest.raises(ValueError, match="at least 1"):
        sg.set_num_threads(0)


def test_calls_from_many_threads():
    fresh, near = sg.load("inverse_gamma"), P * (1 + 1e-7)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda k: fresh.jeffreys(P, near if k % 2 else Q), range(16)))
    assert all(np.array_equal(x, results[k % 2]) for k, x in enumerate(results))
    assert np.array_equal(results[0], fresh.jeffreys(P, Q))


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_users_manifold_in_another_process(method):
    own = manifold("nakagami")
    expected = own.kl(P, Q)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert np.array_equal(pool.apply_async(own.kl, (P, Q)).get(120), expected)


def test_pickles_keep_their_constants():
    for m in (manifold("binomial"), sg.load("truncated_normal", lower=0, upper=np.inf)):
        back, p = pickle.loads(pickle.dumps(m)), [0.25, 0.5]
        assert back.constants == m.constants
        assert np.array_equal(back.metric(p), m.metric(p))


def test_what_the_first_format_stored_still_opens():
    """These files are never regenerated: they stand for what users have kept."""
    value = pytest.approx(3 * sg.load("gamma").kl([2, 1], [3, 0.5]))
    assert sg.load(STORED / "format1.txt", count=3).kl([2, 1], [3, 0.5]) == value
    stored, family = pickle.loads((STORED / "format1.pickle").read_bytes())
    assert stored.kl([2, 1], [3, 0.5]) == family.compile(count=3).kl([2, 1], [3, 0.5]) == value


def test_the_cache_is_shared_and_survives_damage(tmp_path):
    racers = [start(KL, tmp_path) for _ in range(3)]
    assert [float(racer.communicate()[0]) for racer in racers] == [VALUE] * 3
    for suffix in (".nbc", ".nbi", ".py"):
        files = list(tmp_path.rglob(f"*{suffix}"))
        assert files
        for file in files:
            file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
        assert float(run(KL, tmp_path)) == VALUE
    check = "; sg.hilbert.Simplex, sg.gaussian; import sys"
    check += "; assert not {'sympy', 'mpmath'} & sys.modules.keys()"
    assert float(run(KL + check, tmp_path)) == VALUE


def test_a_read_only_installation_and_an_upgrade(tmp_path):
    package = tmp_path / "site" / "symgeo"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(sg.__file__).parent, package, ignore=ignore)
    for name in ("specs", "generated"):
        source = Path(__import__(f"symgeo.{name}", fromlist=["_"]).__file__).parent
        shutil.copytree(source, package / name, ignore=ignore, dirs_exist_ok=True)
    code, before = f"import sys; sys.dont_write_bytecode = True; {KL}", set(package.rglob("*"))
    (tmp_path / "file").touch()  # Not even root can make a cache under a file.
    assert float(run(code, tmp_path / "file" / "cache", cwd=package.parent)) == VALUE
    assert float(run(code, tmp_path / "cache", cwd=package.parent)) == VALUE
    assert set(package.rglob("*")) == before
    special = package / "native" / "special" / "__init__.py"
    special.write_text(special.read_text() + "FUNCTIONS['lgamma'] = lambda x: 0.0 * x\n")
    upgraded = float(run(code, tmp_path / "cache", cwd=package.parent))
    assert upgraded + np.log(2) == VALUE


def test_ctrl_c_stops_the_remaining_blocks(monkeypatch, request):
    """The interrupt arrives in the calling thread, between two of its blocks."""
    gamma, parallel, done, planned = manifold("gamma"), threads.parallel, [], []

    def interrupted(work, tasks):
        def counted(task):
            done.append(task)
            if len(done) == 4:
                signal.raise_signal(signal.SIGINT)
            return work(task)

        planned.append(len(tasks))
        return parallel(counted, tasks)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # Background jobs ignore it.
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    gamma.fisher_rao(P[:8], Q[:8])
    monkeypatch.setattr(threads, "parallel", interrupted)
    with pytest.raises(KeyboardInterrupt):
        gamma.fisher_rao(P, Q)
    assert len(done) < planned[0] / 4
