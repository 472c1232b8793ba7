"""A download that goes on from where it stopped. huggingface_hub's own starts again."""

import hashlib
from collections import ChainMap
from pathlib import Path

import httpx2

from toollab.files import move_over
from toollab.ollama.server import Progress, Report

SHA256_DIGITS = 64


def size_and_tag(url: str) -> tuple[int, str]:
    """Of a file on Hugging Face. Those of a large one come with the redirect to its store."""
    headers = {"Accept-Encoding": "identity"}
    last = httpx2.head(url, headers=headers, follow_redirects=True, timeout=120).raise_for_status()
    said = ChainMap(*(response.headers for response in (*reversed(last.history), last)))
    tag = said.get("x-linked-etag") or last.headers.get("etag", url)
    size = said.get("x-linked-size") or last.headers["content-length"]
    return int(size), tag.removeprefix("W/").strip('"')


def download(url: str, size: int, etag: str, target: Path, doing: str, report: Report) -> None:
    """Fetch a file, going on from any part that has arrived, and check it."""
    part = target.with_name(f"{hashlib.sha256(etag.encode()).hexdigest()}.part")
    part.touch()
    if part.stat().st_size < size:
        _append_the_rest(url, size, part, doing, report)
    if part.stat().st_size < size:
        raise OSError(f"{target.name} broke off")
    if part.stat().st_size > size or not _matches(part, etag):
        part.unlink()
        raise OSError(f"{target.name} arrived damaged")
    move_over(part, target)


def _append_the_rest(url: str, size: int, part: Path, doing: str, report: Report) -> None:
    headers = {"Range": f"bytes={part.stat().st_size}-", "Accept-Encoding": "identity"}
    with httpx2.stream("GET", url, headers=headers, follow_redirects=True, timeout=120) as response:
        response.raise_for_status()
        is_the_rest = response.status_code == httpx2.codes.PARTIAL_CONTENT
        with part.open("ab" if is_the_rest else "wb") as file:
            for piece in response.iter_bytes():
                file.write(piece)
                report(Progress(doing, file.tell(), size))
                if file.tell() > size:
                    return


def _matches(part: Path, etag: str) -> bool:
    if len(etag) != SHA256_DIGITS:  # only a large file's tag is the hash of its content
        return True
    with part.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == etag
