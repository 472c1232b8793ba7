"""Install a package from conda-forge: python from_conda.py PACKAGE PREFIX CACHE

It runs in a process of its own, which is given py-rattler. The course does not install that.
"""

import asyncio
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def main(package: str, prefix: str, cache: str) -> None:
    """Find a build that suits this computer, and install it with what it needs."""
    gateway = Gateway(cache_dir=Path(cache, "conda-index"))
    found = await solve(
        ["conda-forge"], [package], gateway=gateway, virtual_packages=VirtualPackage.detect()
    )
    await install(found, prefix, Path(cache, "conda-packages"), show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
