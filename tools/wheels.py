"""Check that the plain install needs no compiler, on every declared Python and platform."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.specifiers import SpecifierSet

PROJECT = Path(__file__).parent.parent / "pyproject.toml"
PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
]


def resolves(version, platform):
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--only-binary=:all:"]
    command += [f"--python-version={version}", f"--python-platform={platform}", PROJECT]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    return subprocess.run(command, env=environment, stdout=subprocess.DEVNULL).returncode == 0


def main():
    declared = SpecifierSet(tomllib.loads(PROJECT.read_text())["project"]["requires-python"])
    versions = declared.filter(f"3.{minor}" for minor in range(30))
    lacking = [
        (v, platform) for v in versions for platform in PLATFORMS if not resolves(v, platform)
    ]
    sys.exit(f"No wheels for {lacking}" if lacking else 0)


if __name__ == "__main__":
    main()
