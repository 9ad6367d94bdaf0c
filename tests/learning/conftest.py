import pytest

from tests.support.product import serving

POLICIES = b"""# Warranty

The frame warranty lasts 37 months. Claims need the receipt.

# Delivery

Delivery to the mainland takes three working days.
"""


@pytest.fixture(scope="module")
def shop(models, tmp_path_factory):
    """One for a whole file, with an admin's and an agent's sign-in."""
    with serving(models, data=tmp_path_factory.mktemp("data")) as shop:
        accounts = shop.services.accounts
        admin = accounts.create_admin(accounts.new_setup_token(), "ada@example.com", "a long password")
        agent = accounts.join(accounts.invite("bo@example.com", "agent", "ada@example.com")[1], "a long password")
        shop.sign_ins, shop.policies = {"admin": admin, "agent": agent}, POLICIES
        shop.upload("policies.md", POLICIES)
        yield shop
