import contextlib
import errno
import shutil
from pathlib import Path

import pytest
import torch

from dfsmn_tts.training import checkpoints

TINY = ("experiment=tiny", "jobs=1")


class Killed(Exception):
    pass


@pytest.mark.parametrize(
    "fault", [Killed(), OSError(errno.ENOSPC, "No space left on device")], ids=["kill", "full disk"]
)
def test_a_run_broken_in_every_stage_ends_with_the_same_voice(
    cli, corpus, trained, tmp_path, monkeypatch, fault
):
    # Each of these writes fails once: the second checkpoint, and otherwise the first that matches.
    pending = [
        "corpus.json",
        "text.jsonl",
        ".npy",
        "s10.npz",
        None,
        ".ckpt",
        "-vocoder-",
        "model.pt",
        "voice.dfsmn",
        "s23.wav",
        "RESULTS",
    ]
    replace = Path.replace

    def failing(self, target):
        if pending and (pending[0] or ".ckpt") in target.name and pending.pop(0):
            raise fault
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", failing)
    for _ in pending.copy():
        with contextlib.suppress(Killed):
            status, _, log = cli("train", corpus, "--out", tmp_path, *TINY)
            assert status == 0 or "No space left" in log.splitlines()[-1]
    assert not pending
    assert (tmp_path / "voice.dfsmn").read_bytes() == (trained / "voice.dfsmn").read_bytes()


def test_a_kill_in_mid_epoch_loses_only_the_steps_since_the_last_save(
    cli, corpus, trained, out, monkeypatch
):
    shutil.rmtree(out / "checkpoints")
    (out / "model.pt").unlink()
    save, saves = checkpoints.save, []

    def save_and_die(path, *rest):
        save(path, *rest)
        saves.append("vocoder" in path.name)
        if len(saves) in (2, 5) or saves.count(True) == 1:
            raise Killed

    monkeypatch.setattr(checkpoints, "SAVE_EVERY_S", 0)
    monkeypatch.setattr(checkpoints, "save", save_and_die)
    command = ["train", corpus, "--out", out, "--stage", 4, "--stop-stage", 5, *TINY]
    for _ in range(3):
        with pytest.raises(Killed):
            cli(*command)
    assert cli(*command, "workers=2")[0] == 0
    (first_half,) = (path for path in out.glob("checkpoints/*") if "vocoder" not in path.name)
    assert saves == [False] * torch.load(first_half)[1][-1]["last_epoch"] + [True] * 3
    assert (out / "voice.dfsmn").read_bytes() == (trained / "voice.dfsmn").read_bytes()
