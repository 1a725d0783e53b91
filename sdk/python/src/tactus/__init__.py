"""Calls a Tactus service from a site's backend. The API's types are in `tactus.types`."""

from ._client import Client, TactusError
from ._guard import Guard, Visit
from ._webhook import WebhookError, Webhooks

__all__ = ["Client", "Guard", "TactusError", "Visit", "WebhookError", "Webhooks"]
