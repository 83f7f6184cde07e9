import hashlib

import pytest

from waypost_schemas.agent import Account, Agent, agent_of, learner_key
from waypost_schemas.errors import Invalid


def test_a_mailbox_and_its_hash_are_one_learner():
    digest = hashlib.sha1(b"mailto:someone@example.org").hexdigest()
    key = learner_key(Agent(mbox="mailto:someone@example.org"))
    assert key == learner_key(Agent(mbox_sha1sum=digest.upper())) == learner_key(Agent(mbox="someone@example.org"))
    assert agent_of(key) == Agent(mbox_sha1sum=digest)


@pytest.mark.parametrize("agent", [Agent(Account("https://lms.example", "a b")), Agent(openid="https://id.example/a")])
def test_a_key_gives_its_agent_back(agent):
    assert agent_of(learner_key(agent)) == agent


def test_spellings_of_one_account():
    assert learner_key(Agent(Account("https://lms.example/", 4))) == learner_key(
        Agent(Account("https://lms.example", "4"))
    )


@pytest.mark.parametrize("agent", [Agent(), Agent(Account("", "4")), Agent(mbox_sha1sum="x"), Agent(openid="x" * 3000)])
def test_an_agent_that_names_nobody_is_refused(agent):
    with pytest.raises(Invalid):
        learner_key(agent)
