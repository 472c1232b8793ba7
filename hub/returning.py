"""Bringing revised lessons to a learner who signs in again while their server still runs."""

import asyncio
import os
import pwd
import signal
from contextlib import suppress

SECONDS_TO_WAIT = 60


def at_sign_in(command: str, environment: dict[str, str]):
    """A `post_auth_hook` that runs the command as that learner, in their home."""

    async def hook(authenticator, handler, authentication):
        user = handler.find_user(authentication["name"])
        if user and user.running:  # else the command runs as their server starts
            await _run_as(pwd.getpwnam(user.name), command, environment)
        return authentication

    return hook


async def _run_as(account: pwd.struct_passwd, command: str, environment: dict[str, str]) -> None:
    with suppress(OSError):  # whatever is wrong with their home, they can sign in
        process = await asyncio.create_subprocess_shell(
            command,
            stdin=asyncio.subprocess.DEVNULL,
            cwd=account.pw_dir,
            env=environment | {"HOME": account.pw_dir},
            user=account.pw_uid,
            group=account.pw_gid,
            extra_groups=os.getgrouplist(account.pw_name, account.pw_gid),
            start_new_session=True,
        )
        try:
            await asyncio.wait_for(process.wait(), SECONDS_TO_WAIT)
        except TimeoutError:
            os.killpg(process.pid, signal.SIGKILL)
