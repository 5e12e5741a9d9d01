"""`versus up`: the whole system on one machine."""

import os

import click

from versus.cli.common import boot, introduce_admin
from versus.cli.stack import Stack, listen, until_stopped
from versus.core.config import config


@click.command()
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
def up(port: int, host: str) -> None:
    """Migrate, then run web, beat and workers until interrupted."""
    # Bound first, so that a taken port is one clear error before anything starts.
    with until_stopped(), listen(host, port) as listener:
        boot()
        introduce_admin()
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        if not config().https and not os.environ.get("VERSUS_PUBLIC_URL"):  # For the links in messages.
            os.environ["VERSUS_PUBLIC_URL"] = url.replace("//0.0.0.0:", "//127.0.0.1:").replace(
                "[::]", "[::1]"
            )
        with Stack(listener) as stack:
            settings = config()
            click.echo(f"State:     {settings.home}\nSchedule:  {settings.schedule}", err=True)
            click.echo(f"Admin:     {url}/admin/\nAPI:       {url}/api/docs", err=True)
            stack.run_forever()
    click.echo("Stopped.", err=True)
