"""The computers that a bundle can be made for."""


def _manylinux(machine: str) -> list[str]:
    return [f"manylinux2014_{machine}", *(f"manylinux_2_{n}_{machine}" for n in range(5, 29))]


PYTHONS = ["3.11", "3.12", "3.13", "3.14"]
PLATFORMS = {  # our name: uv's name, and pip's tags
    "windows": ("x86_64-pc-windows-msvc", ["win_amd64"]),
    "windows-arm": ("aarch64-pc-windows-msvc", ["win_arm64"]),
    "macos-arm": ("aarch64-apple-darwin", ["macosx_13_0_arm64"]),
    "macos-intel": ("x86_64-apple-darwin", ["macosx_13_0_x86_64"]),
    "linux": ("x86_64-manylinux_2_28", _manylinux("x86_64")),
    "linux-arm": ("aarch64-manylinux_2_28", _manylinux("aarch64")),
}
