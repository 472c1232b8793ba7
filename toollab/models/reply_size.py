"""The limit on a reply's size, which holds on a computer and in a browser."""

from collections.abc import Callable, Iterator
from typing import Any

import httpx2

from toollab.errors import RefusedError

MAX_REPLY_BYTES = 64_000_000


def limit_the_body(response: httpx2.Response, before_each_read: Callable[[], object]) -> None:
    """Make reading it stop at the limit. Bytes are counted once they are decompressed."""
    unpacked = response.iter_bytes

    def within_limits(*arguments: Any, **options: Any) -> Iterator[bytes]:
        size = 0
        before_each_read()
        for piece in unpacked(*arguments, **options):
            size += len(piece)
            if size > MAX_REPLY_BYTES:
                response.close()
                raise RefusedError(f"The reply is past the limit of {MAX_REPLY_BYTES:,} bytes.")
            yield piece
            before_each_read()

    response.iter_bytes = within_limits  # type: ignore[method-assign]
