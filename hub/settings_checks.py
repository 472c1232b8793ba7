"""Finding a wrong setting when the hub starts, and not when the first learner signs in."""

import grp
import os
import ssl
import subprocess
import sys
from pathlib import Path

from toollab.connecting.connect import go_live
from toollab.connecting.settings import read_settings
from toollab.course.own_lessons import check_fit_to_hand_out, own_files
from toollab.course.translation.catalogue import catalogue
from toollab.errors import CommandError, ModelError

FIRST_UNREADABLE = 'for path; do test -r "$path" || { echo "$path"; exit; }; done'


def check_certificate(certificate: str, key: str) -> None:
    if not (certificate and key):
        sys.exit("To serve beyond this machine, set TOOLLAB_HUB_CERT and TOOLLAB_HUB_KEY.")
    if missing := [path for path in (certificate, key) if not Path(path).is_file()]:
        sys.exit(f"There is no file {missing[0]}. Check TOOLLAB_HUB_CERT and TOOLLAB_HUB_KEY.")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        sys.exit(
            f"TOOLLAB_HUB_KEY ({key}) is not the key of TOOLLAB_HUB_CERT ({certificate}). "
            f"Both must be PEM files, and the key must have no password. {error}"
        )


def check_language(code: str) -> None:
    try:
        catalogue(code)
    except CommandError as error:
        sys.exit(f"TOOLLAB_HUB_LANGUAGE: {error}")


def check_lessons(folder: Path, group: str) -> None:
    try:
        check_fit_to_hand_out(folder)
    except (CommandError, OSError) as error:
        sys.exit(f"TOOLLAB_HUB_LESSONS: {error}")
    files = own_files(folder).values()
    if closed := _closed_to_learners(sorted({*files, *(path.parent for path in files)}), group):
        sys.exit(
            f"TOOLLAB_HUB_LESSONS: learners cannot read {closed}. Keep the folder outside any "
            f"private home, such as in /srv, and run: chmod -R a+rX {folder}"
        )


def _closed_to_learners(paths: list[Path], group: str) -> str:
    """Root can read anything, so an account with no more rights than a learner's tries."""
    groups = [one.gr_gid for one in grp.getgrall() if one.gr_name == group]
    learner = {"user": "nobody", "group": 65534, "extra_groups": groups} if not os.geteuid() else {}
    command = ["/bin/sh", "-c", FIRST_UNREADABLE, "sh", *paths]
    return subprocess.check_output(command, text=True, cwd="/", **learner).strip()


def check_model(state: Path) -> None:
    """Nothing is sent. `state` has no .env, so these are the environment's settings."""
    try:
        settings = read_settings(state)
        if not settings.replays or settings.provider != "recorded":
            go_live(settings.provider, settings, api_key="each-learners-own")
    except ModelError as error:
        sys.exit(f"Check TOOLLAB_PROVIDER and the other settings of the shared model. {error}")
