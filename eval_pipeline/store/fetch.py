"""Installs conda-forge packages: python -m eval_pipeline.store.fetch PREFIX PACKAGE..."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def fetch(prefix: Path, packages: list[str]) -> None:
    cache = prefix.parent / "downloads"
    gateway = rattler.Gateway(cache_dir=cache)
    records = await rattler.solve(["conda-forge"], packages, gateway, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, cache_dir=cache, show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(Path(sys.argv[1]), sys.argv[2:]))
    os._exit(0)  # the installer's threads can crash an interpreter that is shutting down
