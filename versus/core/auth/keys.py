"""Requests that carry an API key. Their `request.auth` is its row, and their user is anonymous."""

from django.contrib.auth.models import AnonymousUser
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from versus.core.auth.tokens import BearerAuthentication
from versus.core.models import ApiKey
from versus.core.redaction import KEY_PREFIX


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, ApiKey] | None:
        if (given := self._given(request)) is None:
            return None
        if key := ApiKey.presented(given):
            return AnonymousUser(), key
        raise AuthenticationFailed("The API key is unknown, or was revoked.")

    def authenticate_header(self, request: Request) -> str:
        return 'Bearer realm="api"'

    def _given(self, request: Request) -> str | None:
        kind, _, value = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        return value.strip() if kind.lower() == "bearer" and value.strip().startswith(KEY_PREFIX) else None


class QueryKeyAuthentication(KeyAuthentication):
    def _given(self, request: Request) -> str | None:
        return request.query_params.get("key")


#: The `authentication_classes` of a route for spreadsheets, which cannot send a header.
KEY_IN_QUERY_TOO = (KeyAuthentication, BearerAuthentication, QueryKeyAuthentication)
