"""A learner's identity: an xAPI agent outside, a key inside."""

import hashlib
import re

from msgspec import Struct

from waypost_schemas.errors import Invalid
from waypost_schemas.limits import MAX_IRI_LENGTH

_SHA1 = re.compile("[0-9a-f]{40}")


class Account(Struct, frozen=True, gc=False):
    homePage: str
    name: str | int


class Agent(Struct, frozen=True, omit_defaults=True, gc=False):
    """An xAPI agent. It needs one of these identifiers; its name is ignored."""

    account: Account | None = None
    openid: str | None = None
    mbox: str | None = None
    mbox_sha1sum: str | None = None


def learner_key(agent: Agent) -> str:
    """The one spelling of an agent that Waypost keeps. A mailbox is kept in its SHA-1 form only."""
    if account := agent.account:
        home = account.homePage.rstrip("/").replace(" ", "%20")
        if not home or account.name == "":
            raise Invalid("an account needs a homePage and a name")
        key = f"account {home} {account.name}"
    elif agent.openid:
        key = f"openid {agent.openid}"
    elif agent.mbox:
        address = agent.mbox[7:] if agent.mbox[:7].lower() == "mailto:" else agent.mbox
        key = "sha1 " + hashlib.sha1(f"mailto:{address}".encode(), usedforsecurity=False).hexdigest()
    elif agent.mbox_sha1sum:
        if not _SHA1.fullmatch(digest := agent.mbox_sha1sum.lower()):
            raise Invalid("mbox_sha1sum must be 40 hexadecimal digits")
        key = f"sha1 {digest}"
    else:
        raise Invalid("an agent needs one of account, openid, mbox and mbox_sha1sum")
    if len(key) > MAX_IRI_LENGTH or "\0" in key:
        raise Invalid(f"an agent's identifier may hold at most {MAX_IRI_LENGTH} characters, and no NUL")
    return key


def agent_of(key: str) -> Agent:
    kind, _, rest = key.partition(" ")
    if kind == "account":
        home, _, name = rest.partition(" ")
        return Agent(account=Account(home, name))
    return Agent(openid=rest) if kind == "openid" else Agent(mbox_sha1sum=rest)
