"""A shop on each backend, with Telegram and a flow that calls a workshop."""

from contextlib import ExitStack

import pytest

from tests.channels.harness import configured
from tests.channels.services import Telegram, standing_in
from tests.flows.harness import stand_in
from tests.privacy.traces import FLOW


@pytest.fixture
def busy_shop(start_shop, backend):
    with ExitStack() as stack:
        telegram, workshop = stack.enter_context(standing_in(Telegram)), stack.enter_context(stand_in())
        stack.enter_context(configured(telegram, echoing=False))
        shop = start_shop(**backend, allow_private_addresses=True, rasa_token="the-token-for-rasa-clients")
        shop.telegram, shop.workshop, telegram.shop_url = telegram, workshop, shop.url
        workshop.answer = lambda request: (200, {"proof": request.path.rpartition("/")[2]})
        shop.services.flows.connections.save("workshop", workshop.url, "")
        shop.services.flows.store.save({"engrave": FLOW})
        yield shop
