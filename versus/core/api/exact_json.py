"""The API's JSON, which keeps every digit of a decimal in both directions."""

from decimal import Decimal
from typing import Any

import simplejson
from rest_framework import exceptions, negotiation, parsers, renderers
from rest_framework.utils.encoders import JSONEncoder

_ENCODER = simplejson.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=JSONEncoder().default)


class ExactJSONRenderer(renderers.JSONRenderer):
    """Writes a Decimal as a JSON number with all its digits."""

    def render(self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None) -> bytes:
        if data is None:
            return b""
        return _ENCODER.encode(data).encode(errors="backslashreplace")


class Negotiation(negotiation.DefaultContentNegotiation):
    """Most callers accept anything, and parsing that costs as much as a query."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        if request._request.META.get("HTTP_ACCEPT", "*/*") in ("*/*", renderers[0].media_type):
            return renderers[0], renderers[0].media_type
        return super().select_renderer(request, renderers, format_suffix)


class ExactJSONParser(parsers.JSONParser):
    """Reads a fraction as a Decimal, and takes no more than the stated size."""

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            # `body`, unlike the stream, enforces DATA_UPLOAD_MAX_MEMORY_SIZE.
            return simplejson.loads(parser_context["request"]._request.body, parse_float=Decimal)
        except (ValueError, ArithmeticError, RecursionError) as error:
            raise exceptions.ParseError(f"The body is not valid JSON: {error}") from None
