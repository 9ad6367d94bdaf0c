import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis import Redis

from dialogues.history import KEPT_UTTERANCES, LocalHistory, RedisHistory
from dialogues.utterance import Utterance


@pytest.fixture(params=["one process", "redis"])
def history(request):
    if request.param == "redis":
        return RedisHistory(Redis.from_url(request.getfixturevalue("redis_url")))
    return LocalHistory()


def test_only_the_latest_turns_of_the_right_version_are_given(history):
    said = [Utterance("bot", f"reply {at} 🚲", "answer") for at in range(30)]
    history.put("a", 3, said)
    assert history.get("a", 3) == said[-KEPT_UTTERANCES:]
    assert history.get("a", 4) is None
    assert history.get("b", 3) is None


def test_the_lock_lets_one_turn_in_at_a_time(history):
    steps = []

    def turn(number):
        with history.lock("a"):
            steps.append(number)
            time.sleep(0.01)
            steps.append(number)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(turn, range(6)))
    assert steps[::2] == steps[1::2]
    assert sorted(steps[::2]) == list(range(6))


def test_one_conversations_lock_does_not_hold_up_another(history):
    def other_turn():
        with history.lock("b"):
            return "done"

    with ThreadPoolExecutor(1) as pool, history.lock("a"):
        assert pool.submit(other_turn).result(5) == "done"
