import pytest

from bot.demo.action_server import action_server
from bot.services import Services
from bot.settings import Settings
from tests.flows.harness import stand_in


@pytest.fixture(scope="package")
def actions():
    with action_server("tests.flows.shop_actions") as server:
        server.wait()
        yield server


@pytest.fixture(scope="module")
def new_services(models, tmp_path_factory):
    return lambda **settings: Services(Settings(data=tmp_path_factory.mktemp("flows"), **settings), models)


@pytest.fixture
def remote():
    with stand_in() as server:
        yield server
