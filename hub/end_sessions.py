"""A service of the hub, which signs out whoever has left the learners' group.

The hub itself looks at the group only when someone signs in.
"""

import grp
import os
import pwd
import sys
import time
from urllib.parse import quote

import httpx2

SECONDS_BETWEEN_LOOKS = 5


def is_member(name: str, group: str) -> bool:
    try:
        return grp.getgrnam(group).gr_gid in os.getgrouplist(name, pwd.getpwnam(name).pw_gid)
    except KeyError:  # the account or the group is gone
        return False


def signed_in(hub: httpx2.Client) -> list[str]:
    names: list[str] = []
    while page := hub.get("users", params={"offset": len(names)}).raise_for_status().json():
        names += [user["name"] for user in page]
    return names


def end_sessions(hub: httpx2.Client, group: str) -> None:
    for name in signed_in(hub):
        if not is_member(name, group):
            # This stops their server, and voids their cookies and tokens. Their files stay.
            hub.delete(f"users/{quote(name, safe='')}")


def main(group: str) -> None:
    token = {"Authorization": f"token {os.environ['JUPYTERHUB_API_TOKEN']}"}
    url = os.environ["JUPYTERHUB_API_URL"]
    with httpx2.Client(base_url=url, headers=token, trust_env=False, timeout=60) as hub:
        while True:
            time.sleep(SECONDS_BETWEEN_LOOKS)
            try:
                end_sessions(hub, group)
            except httpx2.HTTPError as error:  # a hub that is busy now is asked again
                print(f"end_sessions: {error}", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1])
