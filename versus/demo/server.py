"""The bundled site, served on loopback."""

import json
import threading
from collections import Counter
from decimal import Decimal
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

_PAGES = Path(__file__).parent / "site"
BANK = "/banco.html"


def true_rates() -> dict[str, Decimal]:
    """What the bank's script puts on its page, for checking the reading against."""
    shown = json.loads((_PAGES / "tasas.json").read_text())
    return {code: Decimal(shown[code].replace(",", ".")) for code in ("usd", "eur")}


class _Handler(SimpleHTTPRequestHandler):
    server: "DemoSite"

    def do_GET(self) -> None:
        self.server.visits[self.path] += 1
        super().do_GET()

    def log_message(self, format: str, *args: Any) -> None:
        pass


class DemoSite(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=str(_PAGES)))
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.visits: Counter[str] = Counter()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()
