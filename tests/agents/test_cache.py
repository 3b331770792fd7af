import pwd

import numpy as np
import pytest

from agents.learning.cache import cache_folder, cached_weights, checkpoint_of


def no_such_user(uid):
    raise KeyError(uid)


@pytest.mark.parametrize("fault", ["cannot be written", "no home"])
def test_without_a_cache_folder_training_goes_on_in_a_temporary_one(fault, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A file where a folder should be stops even root.
    (blocked := tmp_path / "file").touch()
    monkeypatch.setenv("ARC_SOCIETY_CACHE", str(blocked) if fault == "cannot be written" else "")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pwd, "getpwuid", no_such_user)

    checkpoint_of(fault).write_text("half way")
    assert checkpoint_of(fault).read_text() == "half way"
    assert cache_folder("study/cells").is_dir()
    assert cached_weights(fault, lambda: {"w": np.ones(2)})["w"].tolist() == [1, 1]
    assert list(tmp_path.iterdir()) == [blocked]
