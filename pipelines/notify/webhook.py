"""Alerts posted to an address, as JSON."""

import asyncio
from http import HTTPStatus

import aiohttp

from pipelines.notify import addresses
from pipelines.notify.messages import Notice, Readings
from pipelines.notify.outbox import Outbox, UndeliveredError

TIMEOUT = 10.0

_TRY_LATER = HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS


class Webhook:
    def __init__(self, address: str, camera: str) -> None:
        self._url = addresses.parse(address, "webhook", ("https", "http"))
        self.outbox = Outbox(f"{camera}: webhook", lambda notice: asyncio.run(self._post(notice)))

    def start(self) -> None:
        self.outbox.start()

    def tell(self, readings: Readings) -> None:
        """A webhook hears only of alerts."""

    def close(self, deadline: float) -> None:
        self.outbox.close(deadline)

    async def _post(self, notice: Notice) -> None:
        """A redirection is not followed: alerts go only where the settings say."""
        try:
            async with aiohttp.request(
                "POST",
                self._url,
                data=notice.json,
                headers={"Content-Type": "application/json"},
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(TIMEOUT),
            ) as response:
                status = response.status
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise UndeliveredError(addresses.describe(error.__cause__ or error)) from None
        if status >= 300:
            raise UndeliveredError(f"it answers {status}", status < 500 and status not in _TRY_LATER)
