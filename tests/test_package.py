import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import soundfile


def test_the_wheel_holds_everything_and_works_outside_the_checkout(root, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in ("dfsmn_tts", "conf"):
        shutil.copytree(
            root / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
    wanted = {
        re.sub("^conf", "dfsmn_tts/conf", p.relative_to(source).as_posix())
        for p in source.rglob("*")
        if p.is_file()
    }
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(root / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source],
        check=True,
        capture_output=True,
    )
    (wheel,) = source.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert wanted <= set(archive.namelist())
        archive.extractall(site)
    assert wheel.stat().st_size <= 16e6
    program = (
        "import dfsmn_tts.conf, dfsmn_tts.cli; from dfsmn_tts.training.config import load_config;"
        "dfsmn_tts.cli.main(['say', 'Hello.', '-o', 'a.wav']);"
        "print(load_config(['model=gru']).model.name, dfsmn_tts.conf.__file__)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", program],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        text=True,
    )
    assert printed.startswith(f"gru {site}")
    assert soundfile.info(tmp_path / "a.wav").duration > 0.3


def test_the_dockerfiles_commands_install_a_server_that_starts(root, tmp_path):
    """Without Docker. The dependencies are this environment's, and the server stays on loopback."""
    steps = [
        line.split(" ", 1) for line in (root / "integrations/Dockerfile").read_text().splitlines()
    ]
    for *sources, target in (rest.split() for word, rest in steps if word == "COPY"):
        for name in sources:
            (shutil.copytree if (root / name).is_dir() else shutil.copy)(
                root / name, tmp_path / target
            )
    given = dict(steps)
    offline = ["--no-deps", "--no-build-isolation", "--quiet", "--target", "site"]
    subprocess.run(
        [sys.executable, "-m", *shlex.split(given["RUN"]), *offline], cwd=tmp_path, check=True
    )
    command = [*json.loads(given["ENTRYPOINT"]), *json.loads(given["CMD"])]
    unit = (root / "integrations/dfsmn-tts.service").read_text()
    assert sorted(re.findall("ExecStart=.*/(.*)", unit)[0].split()) == sorted(command)
    command = [
        tmp_path / "site/bin" / command[0],
        *command[1:],
        "--host",
        "127.0.0.1",
        "--port",
        "0",
    ]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        first = server.stderr.readline()
        server.terminate()
    assert first.startswith("listening on tcp://")
