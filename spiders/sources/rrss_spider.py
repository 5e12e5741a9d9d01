"""SocialBlade's lists of the biggest accounts on YouTube, TikTok and Twitch."""

from spiders.ranking import Measure, RankingSpider
from spiders.sources.socialblade import ranking

FOLLOWERS = Measure(
    column=("followers", "seguidores"),
    unit="seguidores",
    numeric="¿Cuántos seguidores tiene {name} en {platform}?",
    binary="¿Quién tiene más seguidores en {platform}: {a} o {b}?",
)
SUBSCRIBERS = Measure(
    column=("subscribers", "subs", "suscriptores"),
    unit="suscriptores",
    numeric="¿Cuántos suscriptores tiene {name} en {platform}?",
    binary="¿Qué canal tiene más suscriptores en {platform}: {a} o {b}?",
)
VIEWS = Measure(
    column=("views", "video views", "visualizaciones"),
    unit="visualizaciones",
    numeric="¿Cuántas visualizaciones acumula {name} en {platform}?",
    binary="¿Qué canal acumula más visualizaciones en {platform}: {a} o {b}?",
    tolerance_percent=20,
    optional=True,
)
VIDEOS = Measure(
    column=("videos", "uploads"),
    unit="vídeos",
    numeric="¿Cuántos vídeos ha publicado {name} en {platform}?",
    binary="¿Quién ha publicado más vídeos en {platform}: {a} o {b}?",
    tolerance_percent=20,
    optional=True,
)
LIKES = Measure(
    column=("likes", "me gusta"),
    unit="me gusta",
    numeric="¿Cuántos «me gusta» acumula {name} en {platform}?",
    binary="¿Quién acumula más «me gusta» en {platform}: {a} o {b}?",
    tolerance_percent=20,
    optional=True,
)


class RrssSpider(RankingSpider):
    name = "rrss"
    category = "RRSS"
    start_urls = [
        "https://socialblade.com/youtube/lists/top/100/subscribers/all/ES",
        "https://socialblade.com/tiktok/lists/top/100/followers",
        "https://socialblade.com/twitch/lists/top/100/followers",
    ]
    rankings = [
        ranking("YouTube", SUBSCRIBERS, VIEWS, VIDEOS),
        ranking("TikTok", FOLLOWERS, LIKES, VIDEOS),
        ranking("Twitch", FOLLOWERS),
    ]
