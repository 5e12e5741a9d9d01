"""A notice inside the site's usual frame, where the product should have been."""

from benchmarks.heldout.site import Site


def refusal(site: Site) -> str:
    site.ask("ask_item", a=site.name("product"))
    site.properties["price"] = {"type": "number"}
    tag = site.pick("tag", ["h1", "h2", "p"])
    reference = f"<p>ID 18.{site.values.randrange(16**8):x}</p>"
    return site.frame(site.name("brand"), f"<{tag}>{site.say('refusal')}</{tag}>{reference}", stories=0)
