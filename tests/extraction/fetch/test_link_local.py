import pytest

from extraction.fetch import address_policy, load
from extraction.page import FetchError, FetchOptions


@pytest.mark.parametrize("as_proxy", [False, True])
def test_link_local_addresses_can_be_ruled_out(site, monkeypatch, as_proxy):
    """Our own server stands in for such an address, so that nothing else is ever dialled or looked up."""
    monkeypatch.setattr(address_policy, "resolve", lambda host: [host] if host == "127.0.0.1" else [])
    monkeypatch.setattr(address_policy, "zone_of", lambda address: address_policy.Zone.RESERVED)
    site.pages["/"] = "<p>Keys"
    url, proxy = ("http://shop.test/", site.url("")) if as_proxy else (site.url(), None)
    with pytest.raises(FetchError, match="no job may reach"):
        load(url, FetchOptions(link_local=False, proxy=proxy), browser=False)
    assert not site.requests
    assert "Keys" in load(site.url(), browser=False).html
