from django.urls import path

from spiders import api

urlpatterns = [
    path("api/admin/spiders", api.Spiders.as_view()),
    path("api/admin/spiders/<str:name>/run", api.Start.as_view()),
    path("api/admin/spiders/<str:name>/runs", api.History.as_view()),
    path("api/admin/spiders/<str:name>/runs/<uuid:id>", api.Detail.as_view()),
    path("api/admin/spiders/<str:name>/runs/<uuid:id>/cancel", api.Cancel.as_view()),
]
