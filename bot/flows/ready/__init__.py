"""Order status, ready to use: by default it collects the details for a person, and with a shop connected it answers."""

from pathlib import Path
from typing import Literal

ORDER_STATUS = "order_status"
Platform = Literal["shopify", "woocommerce"]


def order_status(platform: Platform | None = None) -> str:
    """A platform's file holds only the steps."""
    source = (Path(__file__).parent / f"{ORDER_STATUS}.yaml").read_text("utf-8")
    if platform is None:
        return source
    return source.partition("\nsteps:")[0] + "\n" + (Path(__file__).parent / f"{platform}.yaml").read_text("utf-8")
